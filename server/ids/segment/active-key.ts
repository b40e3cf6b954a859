import type { Clock } from '../../../core/clock.js';
import { LeafmintError } from '../../../core/errors.js';
import { countOf, type IdRange, type Ids, lastOf } from '../../../core/ranges.js';
import { quote } from '../../../core/requests.js';
import type { WaitOptions } from '../../../core/waiters.js';
import type { Allocator, LeaseOptions } from '../allocator.js';
import type { Report } from '../events.js';
import type { KeyRecord } from './key.js';
import type { KeyReader } from './key-reader.js';
import { formOf, keyNotFound, keyRefused, leftOf, refusalOf, withinBounds } from './key-rules.js';
import type { KeyStore } from './key-store.js';
import type { WriteHealth } from './write-health.js';

const MAX_TRIES = 10;

export interface KeyContext {
  readonly clock: Clock;
  readonly reader: KeyReader;
  readonly keys: KeyStore;
  readonly report: Report;
  readonly writes: WriteHealth;
}

/** How one kind of key gives out the ranges that its `ActiveKey` reserves. */
export interface KeyAllocator extends Allocator {
  /** How full each buffer is, the current one first. */
  readonly levels: { size: number; left: number }[];
  /** Gets ready to answer at once, without using up an ID. */
  warm(): Promise<unknown>;
  /** The stored key was changed. */
  changed(): void;
  close(error: LeafmintError): void;
}

/** A key that this node serves: its latest stored state, and the one way in which ranges of it are reserved. */
export class ActiveKey implements Allocator {
  readonly allocator: KeyAllocator;
  /** How many IDs this node has given out. */
  issued = 0;
  /** Why nothing may be issued now, not even from stock. */
  refusal: LeafmintError | undefined;
  /** The refusal, if any, is an operator's choice. */
  disabled = false;
  /** Its bounds are newer than the last poll, so an edit that undoes them could leave the change token as it was. */
  unsettled = true;
  /** The latest that was read, even of settings that were refused. */
  private revision = 0;

  constructor(
    public record: KeyRecord,
    private readonly context: KeyContext,
    makeAllocator: (key: ActiveKey) => KeyAllocator,
  ) {
    this.allocator = makeAllocator(this);
  }

  /** Why its latest reservation failed, if the stores were the cause. */
  get failure(): LeafmintError | undefined {
    return this.context.writes.failureOf(this.record.name);
  }

  tryTake(count: number): Ids[] | undefined {
    const ranges = this.refusal ? undefined : this.allocator.tryTake(count);
    if (ranges) this.issued += count;
    return ranges;
  }

  async take(count: number, options: WaitOptions): Promise<Ids[]> {
    if (this.refusal) throw this.refusal;
    return this.count(await this.allocator.take(count, options));
  }

  async lease(most: number, options: LeaseOptions): Promise<Ids[]> {
    if (this.refusal) throw this.refusal;
    return this.count(await this.allocator.lease(most, options));
  }

  /** Reads the key again, and takes on whatever has changed. */
  async refresh(): Promise<void> {
    const before = this.record;
    let record = await this.context.reader.read(before.name);
    // A restore must not undo a change that this node has seen, not even for the time until it is mended.
    if (record && record.revision < this.revision) [record] = await this.context.keys.mend([before.name]);
    this.revision = record?.revision ?? this.revision;
    this.disabled = record?.disabled ?? false;
    const wasRefused = this.refusal !== undefined;
    this.refusal = record ? (refusalOf(record) ?? changeOfKind(before, record)) : keyNotFound(before.name);
    if (!record || this.refusal) return;
    const boundsMoved = record.max !== this.record.max || record.floor !== this.record.floor;
    this.record = record;
    this.unsettled ||= boundsMoved;
    if (wasRefused || boundsMoved) this.allocator.changed();
  }

  /**
   * Reserves as many values as `plan` asks for, given how many are left; none, if it asks for none.
   * A failure loses whatever the stores may have reserved: that is a gap, never a repeat.
   */
  async reserve(plan: (left: number) => number): Promise<IdRange[]> {
    const { clock, keys, report, writes } = this.context;
    const { name } = this.record;
    const startedMs = clock.monotonicMs();
    try {
      for (let tries = 0; tries < MAX_TRIES; tries++) {
        if (this.refusal) throw this.refusal;
        const count = plan(leftOf(this.record));
        if (count === 0) return [];
        const range = await writes.track(name, keys.reserve(this.record, count));
        if (range) {
          this.record = { ...this.record, assigned: lastOf(range) };
          report({ type: 'refilled', key: name, count, tookMs: clock.monotonicMs() - startedMs });
          return withinBounds(this.record, [range]);
        }
        await this.refresh();
      }
      throw new LeafmintError('UNAVAILABLE', `the store kept refusing to advance key ${quote(name)}`);
    } catch (error) {
      report({ type: 'refill-failed', key: name, error: LeafmintError.from(error) });
      throw error;
    }
  }

  private count(ranges: Ids[]): Ids[] {
    this.issued += countOf(ranges);
    return ranges;
  }
}

function changeOfKind(before: KeyRecord, after: KeyRecord): LeafmintError | undefined {
  if (before.kind.type === after.kind.type && formOf(before) === formOf(after)) return undefined;
  return keyRefused(
    after.name,
    'has had its strict or scramble settings changed, which must never happen: restore them',
  );
}
