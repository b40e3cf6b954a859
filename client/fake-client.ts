import type { Run } from '../core/double-buffer.js';
import { type ErrorCode, LeafmintError } from '../core/errors.js';
import { idsOf, MAX_ID } from '../core/ranges.js';
import { checkKeyName, quote } from '../core/requests.js';
import { closedError } from './channel.js';
import type { IdClient } from './client.js';
import { type SourceName, type SourceStats, Tally } from './events.js';
import { IdSource, type IdSupply } from './id-source.js';
import type { LeasedRange } from './leased-range.js';

/** Too large for a number, as real Snowflake IDs are, so that code which rounds them fails its tests. */
const FIRST_SNOWFLAKE_ID = 2n ** 60n + 1n;

export interface FakeKey {
  /** The first ID; 1 by default. */
  start?: bigint | number;
  /** Stands in for a formatted key's template. */
  format?: (id: bigint) => string;
}

/** A client for unit tests, with no server. Every key exists and counts up in memory, so two fakes repeat each other. */
export class FakeClient implements IdClient {
  private readonly sources = new Map<string, IdSource>();
  private readonly keys: Map<string, FakeKey>;
  private failure: LeafmintError | undefined;
  private closedWith: LeafmintError | undefined;

  constructor({ keys = {} }: { keys?: Record<string, FakeKey> } = {}) {
    this.keys = new Map(Object.entries(keys));
  }

  segment(key: string): IdSource {
    checkKeyName(key);
    return this.source({ mode: 'segment', key }, this.keys.get(key) ?? {});
  }

  snowflake(): IdSource {
    return this.source({ mode: 'snowflake', key: '' }, { start: FIRST_SNOWFLAKE_ID });
  }

  /** Makes every draw fail with this code, until it is called with none. */
  failWith(code?: ErrorCode): void {
    this.failure = code && new LeafmintError(code, `the fake client was told to fail with ${code}`);
  }

  stats(): SourceStats[] {
    return Array.from(this.sources.values(), (source) => source.stats());
  }

  dropStock(): void {
    // Each ID is made as it is drawn, so there is none.
  }

  async close(): Promise<void> {
    this.closedWith ??= closedError();
  }

  private source(name: SourceName, key: FakeKey): IdSource {
    const source =
      this.sources.get(name.key) ?? new IdSource(new Counter(name, key, () => this.closedWith ?? this.failure));
    this.sources.set(name.key, source);
    return source;
  }
}

class Counter implements IdSupply {
  onDrop: undefined;
  readonly stats: SourceStats;
  private next: bigint;

  constructor(
    name: SourceName,
    private readonly key: FakeKey,
    private readonly failure: () => LeafmintError | undefined,
  ) {
    this.stats = { ...name, stock: 0, ...new Tally(name).counts };
    this.next = BigInt(key.start ?? 1);
  }

  tryTakeRun(): Run<LeasedRange> | undefined {
    return this.has(1) ? { range: this.cut(1), staleAtMs: Infinity } : undefined;
  }

  whyEmpty(): LeafmintError {
    return this.failure() ?? new LeafmintError('OUT_OF_RANGE', `key ${quote(this.stats.key)} has too few IDs left`);
  }

  putBack({ range }: Run<LeasedRange>): void {
    this.next -= BigInt(range.count);
  }

  async take(count: number): Promise<LeasedRange[]> {
    if (!this.has(count)) throw this.whyEmpty();
    return [this.cut(count)];
  }

  async warm(least: number): Promise<void> {
    if (!this.has(least)) throw this.whyEmpty();
  }

  private has(count: number): boolean {
    return !this.failure() && this.next + BigInt(count - 1) <= MAX_ID;
  }

  private cut(count: number): LeasedRange {
    const range = { start: this.next, count, list: undefined };
    this.next += BigInt(count);
    const { format } = this.key;
    if (!format) return range;
    const ids = idsOf([range]);
    return { start: 0n, count, list: { ids, texts: Array.from(ids, (id) => format(id)) } };
  }
}
