import { systemClock } from '../core/clock.js';
import type { Run } from '../core/double-buffer.js';
import { LeafmintError } from '../core/errors.js';
import { checkCount, MAX_LEASE } from '../core/requests.js';
import type { WaitOptions } from '../core/waiters.js';
import type { SourceStats } from './events.js';
import { type IdList, idsIn, type LeasedRange, textsIn } from './leased-range.js';
import { checkWaitOptions } from './wait-options.js';

/** Strings take many times the room of numbers, and have to fit in the heap. */
const MAX_STRINGS = 10_000_000;

/** What a source draws from: the servers, or in a user's unit test a counter. */
export interface IdSupply {
  /** Tells the holder of a run to drop it. */
  onDrop: (() => void) | undefined;
  readonly stats: SourceStats;
  tryTakeRun(): Run<LeasedRange> | undefined;
  /** Why there was no run. */
  whyEmpty(): LeafmintError;
  putBack(run: Run<LeasedRange>): void;
  /** Exactly `count` IDs. */
  take(count: number, options?: WaitOptions): Promise<LeasedRange[]>;
  warm(least: number, options?: WaitOptions): Promise<void>;
}

/**
 * The IDs of one key, or Snowflake IDs.
 *
 * It takes a run of IDs from its supply and counts through it, from `offset` up to, but not including, `end`. An ID
 * is `start + offset`, since adding a small integer is several times faster than counting in a bigint. In a run that
 * has a list, `offset` is the place in that list.
 */
export class IdSource {
  private start = 0n;
  private list: IdList | undefined;
  private offset = 0;
  private end = 0;
  private startNumber = 0;
  /** Before this offset an ID needs no check: it is in no list, and cannot go stale. */
  private plainEnd = 0;
  /** Before this one it cannot round as a number either. */
  private numberEnd = 0;
  private staleAtMs = Infinity;

  constructor(private readonly supply: IdSupply) {
    supply.onDrop = () => this.dropRun();
  }

  /** An ID from local stock, or undefined when that is empty. It never waits; a strict key has no stock. */
  tryNext(): bigint | undefined {
    if (this.offset < this.plainEnd) return this.start + BigInt(this.offset++);
    return this.hasNext() ? this.idAt(this.offset++) : undefined;
  }

  /** As tryNext(), as a number. Above 2^53 - 1 it throws OUT_OF_RANGE, and keeps the ID for tryNext() or next(). */
  tryNextNumber(): number | undefined {
    return this.offset < this.numberEnd ? this.startNumber + this.offset++ : this.checkedNumber();
  }

  /** As tryNext(), as text: a formatted key's format, and for any other the decimal. */
  tryNextString(): string | undefined {
    if (!this.hasNext()) return undefined;
    const offset = this.offset++;
    return this.list?.texts?.at(offset) ?? String(this.idAt(offset));
  }

  /** An ID from local stock, for a caller that cannot wait. It throws when there is none, so warm() first. */
  nextSync(): bigint {
    return this.tryNext() ?? this.failEmpty();
  }

  /** As nextSync(), as a number. */
  nextNumberSync(): number {
    return this.tryNextNumber() ?? this.failEmpty();
  }

  /** As nextSync(), as text. */
  nextStringSync(): string {
    return this.tryNextString() ?? this.failEmpty();
  }

  /** An ID. It waits only when the stock is empty. */
  next(options?: WaitOptions): Promise<bigint> {
    const ready = options === undefined ? this.tryNext() : undefined;
    return ready === undefined ? this.waitForNext(options) : Promise.resolve(ready);
  }

  /** As next(), as text, which survives JSON: a formatted key's format, and for any other the decimal. */
  async nextString(options?: WaitOptions): Promise<string> {
    if (options !== undefined) checkWaitOptions(options);
    return this.tryNextString() ?? (textsIn(await this.supply.take(1, options))[0] as string);
  }

  /** As next(), as a number. Above 2^53 - 1 it fails with OUT_OF_RANGE. */
  async nextNumber(options?: WaitOptions): Promise<number> {
    if (options !== undefined) checkWaitOptions(options);
    return this.tryNextNumber() ?? exactNumber(await this.waitForNext(options));
  }

  /** Exactly `count` IDs, from 1 to 100,000,000. */
  async take(count: number, options?: WaitOptions): Promise<BigInt64Array> {
    checkCount(count, MAX_LEASE);
    return idsIn(this.cutIfInHand(count, options) ?? (await this.supply.take(count, options)));
  }

  /** Exactly `count` IDs as text, from 1 to 10,000,000. */
  async takeStrings(count: number, options?: WaitOptions): Promise<string[]> {
    checkCount(count, MAX_STRINGS);
    return textsIn(this.cutIfInHand(count, options) ?? (await this.supply.take(count, options)));
  }

  /** Waits until `least` IDs are in stock, and from then on keeps that many there, replacing any that go stale. */
  async warm(least: number, options?: WaitOptions): Promise<void> {
    checkCount(least, MAX_LEASE);
    if (options !== undefined) checkWaitOptions(options);
    await this.supply.warm(least, options);
  }

  /** This source's figures, for metrics. */
  stats(): SourceStats {
    const { stats } = this.supply;
    return { ...stats, stock: stats.stock + (this.isFresh() ? this.end - this.offset : 0) };
  }

  private async waitForNext(options: WaitOptions | undefined): Promise<bigint> {
    if (options !== undefined) checkWaitOptions(options);
    const ready = this.tryNext();
    if (ready !== undefined) return ready;
    const { start, list } = (await this.supply.take(1, options))[0] as LeasedRange;
    return list?.ids[Number(start)] ?? start;
  }

  private failEmpty(): never {
    throw this.supply.whyEmpty();
  }

  private idAt(offset: number): bigint {
    return this.list ? (this.list.ids[offset] as bigint) : this.start + BigInt(offset);
  }

  private checkedNumber(): number | undefined {
    if (!this.hasNext()) return undefined;
    const id = exactNumber(this.idAt(this.offset));
    this.offset++;
    return id;
  }

  private hasNext(): boolean {
    return (this.offset < this.end && this.isFresh()) || this.takeRun();
  }

  // The clock is read on every call, since a timer would not fire while the caller keeps the event loop busy.
  private isFresh(): boolean {
    return this.staleAtMs === Infinity || systemClock.monotonicMs() < this.staleAtMs;
  }

  private takeRun(): boolean {
    this.dropRun();
    const run = this.supply.tryTakeRun();
    if (!run) return false;
    const { start, count, list } = run.range;
    this.list = list;
    this.start = list ? 0n : start;
    // `| 0` keeps these fields small integers, which the hot path handles faster than doubles.
    this.offset = list ? Number(start) | 0 : 0;
    this.end = (this.offset + count) | 0;
    this.staleAtMs = run.staleAtMs;
    this.startNumber = Number(start);
    if (!list && run.staleAtMs === Infinity) this.plainEnd = this.end;
    if (Number.isSafeInteger(this.startNumber + this.end)) this.numberEnd = this.plainEnd;
    return true;
  }

  private dropRun(): void {
    this.offset = 0;
    this.end = 0;
    this.plainEnd = 0;
    this.numberEnd = 0;
  }

  /** If the run is too short it goes back, so that IDs keep their order and a key's last ones are not stranded here. */
  private cutIfInHand(count: number, options: WaitOptions | undefined): LeasedRange[] | undefined {
    if (options !== undefined) checkWaitOptions(options);
    if (!this.hasNext()) return undefined;
    if (count <= this.end - this.offset) return [this.cut(count)];
    this.supply.putBack({ range: this.cut(this.end - this.offset), staleAtMs: this.staleAtMs });
    return undefined;
  }

  private cut(count: number): LeasedRange {
    const start = this.start + BigInt(this.offset);
    this.offset = (this.offset + count) | 0;
    return { start, count, list: this.list };
  }
}

function exactNumber(id: bigint): number {
  if (id <= Number.MAX_SAFE_INTEGER) return Number(id);
  throw new LeafmintError('OUT_OF_RANGE', `the ID ${id} would round as a number; use next() or nextString()`);
}
