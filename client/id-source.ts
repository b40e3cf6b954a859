import { systemClock } from '../core/clock.js';
import { LeafmintError } from '../core/errors.js';
import { type IdRange, idsOf } from '../core/ranges.js';
import { checkCount, MAX_LEASE } from '../core/requests.js';
import type { WaitOptions } from '../core/waiters.js';
import type { IdCache } from './id-cache.js';
import { checkWaitOptions } from './wait-options.js';

/**
 * The IDs of one key, or Snowflake IDs.
 *
 * It takes a run of consecutive IDs from its cache and counts through it. The IDs in hand are `start + offset` up
 * to, but not including, `start + end`: adding a small integer is several times faster than counting in a bigint.
 */
export class IdSource {
  private start = 0n;
  private offset = 0;
  private end = 0;
  private startNumber = 0;
  /** Before this offset a number needs no check: it can neither round nor go stale. */
  private uncheckedEnd = 0;
  private staleAtMs = Infinity;
  private readonly perishable: boolean;

  constructor(private readonly cache: IdCache) {
    this.perishable = cache.perishable;
    cache.onClose = () => this.dropRun();
  }

  /** An ID from local stock, or undefined when that is empty. It never waits; a strict key has no stock. */
  tryNext(): bigint | undefined {
    return this.hasNext() ? this.start + BigInt(this.offset++) : undefined;
  }

  /** As tryNext(), as a number. Above 2^53 - 1 it throws OUT_OF_RANGE, and keeps the ID for tryNext() or next(). */
  tryNextNumber(): number | undefined {
    return this.offset < this.uncheckedEnd ? this.startNumber + this.offset++ : this.checkedNumber();
  }

  /** An ID. It waits only when the stock is empty. */
  next(options?: WaitOptions): Promise<bigint> {
    if (options === undefined && this.hasNext()) return Promise.resolve(this.start + BigInt(this.offset++));
    return this.waitForNext(options);
  }

  /** As next(), in decimal: the form that survives JSON. */
  async nextString(options?: WaitOptions): Promise<string> {
    return String(await this.next(options));
  }

  /** As next(), as a number. Above 2^53 - 1 it fails with OUT_OF_RANGE. */
  async nextNumber(options?: WaitOptions): Promise<number> {
    if (options !== undefined) checkWaitOptions(options);
    const ready = this.tryNextNumber();
    if (ready !== undefined) return ready;
    const id = await this.waitForNext(options);
    if (id > Number.MAX_SAFE_INTEGER) throw wouldRound(id);
    return Number(id);
  }

  /** Exactly `count` IDs, from 1 to 100,000,000. */
  async take(count: number, options?: WaitOptions): Promise<BigInt64Array> {
    checkCount(count, MAX_LEASE);
    if (options !== undefined) checkWaitOptions(options);
    if (this.hasNext() && count <= this.end - this.offset) return idsOf([this.cut(count)]);
    // The rest of the run goes first, so that IDs keep their order and a key's last ones are not stranded here.
    this.cache.putBack({ ...this.cut(this.end - this.offset), staleAtMs: this.staleAtMs });
    return idsOf(await this.cache.take(count, options));
  }

  private async waitForNext(options: WaitOptions | undefined): Promise<bigint> {
    if (options !== undefined) checkWaitOptions(options);
    return this.tryNext() ?? ((await this.cache.take(1, options))[0] as IdRange).start;
  }

  private checkedNumber(): number | undefined {
    if (!this.hasNext()) return undefined;
    if (!Number.isSafeInteger(this.startNumber + this.offset)) throw wouldRound(this.start + BigInt(this.offset));
    return this.startNumber + this.offset++;
  }

  // The clock is read on every call, since a timer would not fire while the caller keeps the event loop busy.
  private hasNext(): boolean {
    if (this.offset < this.end && (!this.perishable || systemClock.monotonicMs() < this.staleAtMs)) return true;
    return this.takeRun();
  }

  private takeRun(): boolean {
    this.dropRun();
    const run = this.cache.tryTakeRun();
    if (!run) return false;
    this.start = run.start;
    // `| 0` keeps these fields small integers, which the hot path handles faster than doubles.
    this.end = run.count | 0;
    this.staleAtMs = run.staleAtMs;
    this.startNumber = Number(run.start);

    if (!this.perishable && Number.isSafeInteger(this.startNumber + this.end)) this.uncheckedEnd = this.end;
    return true;
  }

  private dropRun(): void {
    this.offset = 0;
    this.end = 0;
    this.uncheckedEnd = 0;
  }

  private cut(count: number): IdRange {
    const start = this.start + BigInt(this.offset);
    this.offset = (this.offset + count) | 0;
    return { start, count };
  }
}

function wouldRound(id: bigint): LeafmintError {
  return new LeafmintError('OUT_OF_RANGE', `the ID ${id} would round as a number; use next() or nextString()`);
}
