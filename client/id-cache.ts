import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { systemClock } from '../core/clock.js';
import { type BufferPolicy, DoubleBuffer, type Run } from '../core/double-buffer.js';
import { LeafmintError } from '../core/errors.js';
import type { Refiller } from '../core/refiller.js';
import type { WaitOptions } from '../core/waiters.js';
import type { SourceStats } from './events.js';
import type { IdSupply } from './id-source.js';
import type { LeasedRange } from './leased-range.js';
import type { Leases } from './leases.js';
import { sharedAnswer, strictBatches, WAIT_LIMITS } from './shared-calls.js';

/** Ten seconds of stock. */
const POLICY: BufferPolicy = { ...WAIT_LIMITS, windowMs: 2_500, windowsInStock: 4 };
const SMALLEST_LEASE = 32;
/** IDs that may be kept for less than this would go stale while a large request gathered them in the stock. */
const LONGEST_GATHERING_MS = 60_000;
const KEEP_WARM_EVERY_MS = 200;

/** Where one source's IDs come from: a stock, or for a strict key shared leases. The servers say which. */
export class IdCache implements IdSupply {
  onDrop: (() => void) | undefined;
  private readonly opening = sharedAnswer(() => this.open());
  private stock: DoubleBuffer<LeasedRange> | undefined;
  private strict: Refiller<number, LeasedRange[]> | undefined;
  /** Someone has asked for stock since it was last dropped. */
  private asked = false;
  private leastStock = 0;
  private keepingWarm: NodeJS.Timeout | undefined;

  constructor(
    readonly leases: Leases,
    private readonly defaultTimeoutMs: number,
  ) {
    leases.onConflict = (error) => this.close(error);
  }

  get stats(): SourceStats {
    const { name, counts } = this.leases.tally;
    this.stock?.dropStale();
    return { ...name, stock: this.stock?.size ?? 0, ...counts };
  }

  tryTakeRun(): Run<LeasedRange> | undefined {
    if (!this.stock) this.topUp();
    return this.stock?.tryTakeRun();
  }

  whyEmpty(): LeafmintError {
    const failure = this.opening.failure ?? this.stock?.failure;
    if (failure) return failure;
    if (this.strict) return new LeafmintError('FAILED_PRECONDITION', 'a strict key has no stock, so await its IDs');
    return new LeafmintError('UNAVAILABLE', 'no ID is in stock: first await warm() with as many as are drawn at once');
  }

  putBack(run: Run<LeasedRange>): void {
    this.stock?.putBack(run);
  }

  async take(count: number, { timeoutMs, signal }: WaitOptions = {}): Promise<LeasedRange[]> {
    const ready = this.stock?.tryTake(count, count);
    if (ready) return ready;
    const startedMs = systemClock.monotonicMs();
    const limitMs = timeoutMs ?? this.defaultTimeoutMs;
    let deadlineMs = startedMs + limitMs;
    const options = { timeoutMs: limitMs, signal };
    const ranges: LeasedRange[] = [];
    let error: LeafmintError | undefined;
    try {
      for (let missing = count; ; ) {
        const part = await this.takeSome(missing, options);
        for (const range of part) {
          ranges.push(range);
          missing -= range.count;
        }
        if (missing === 0) return ranges;
        // The default timeout is for an outage, not for a large request that is making progress.
        if (timeoutMs === undefined && part.length > 0) deadlineMs = systemClock.monotonicMs() + limitMs;
        options.timeoutMs = msUntil(deadlineMs);
      }
    } catch (caught) {
      error = LeafmintError.from(caught);
      throw error;
    } finally {
      this.leases.tally.record({ type: 'wait', tookMs: systemClock.monotonicMs() - startedMs, error });
    }
  }

  async warm(least: number, { timeoutMs = this.defaultTimeoutMs, signal }: WaitOptions = {}): Promise<void> {
    const deadlineMs = systemClock.monotonicMs() + timeoutMs;
    this.leastStock = least;
    this.stock?.keepAtLeast(least);
    if (!this.opening.closed) this.keepingWarm ??= setInterval(() => this.topUp(), KEEP_WARM_EVERY_MS).unref();
    if (!this.stock && !this.strict) await this.opening.wait(undefined, { timeoutMs, signal });
    if (this.stock) return void (await this.stock.take(least, 0, { timeoutMs: msUntil(deadlineMs), signal }));
    this.dropStock();
    throw this.whyEmpty();
  }

  dropStock(): void {
    clearInterval(this.keepingWarm);
    this.keepingWarm = undefined;
    this.leastStock = 0;
    this.asked = false;
    this.stock?.clear();
    this.onDrop?.();
  }

  /** Drops the stock, and fails every waiting and later call. */
  close(error: LeafmintError): void {
    for (const part of [this.opening, this.stock, this.strict]) part?.close(error);
    this.dropStock();
  }

  private topUp(): void {
    this.asked = true;
    if (this.stock) this.stock.topUp();
    else if (!this.strict) this.opening.start();
  }

  private takeSome(most: number, options: WaitOptions): Promise<LeasedRange[]> {
    const { stock, strict } = this;
    if (strict) return strict.wait(most, options);
    if (!stock) return this.opening.wait(undefined, options).then(() => []);
    // IDs that last leave the stock all at once or not at all. Only the first lease tells whether they do.
    if (stock.keepMs === undefined && most > 1) return stock.take(1, 0, options);
    return stock.take((stock.keepMs ?? 0) < LONGEST_GATHERING_MS ? 1 : most, most, options);
  }

  private async open(): Promise<void> {
    const { strict } = await this.leases.describe();
    if (this.opening.closed) return;
    if (strict) {
      this.strict = strictBatches(async (count) => (await this.leases.lease(count, true)).ranges);
      return;
    }
    this.stock = new DoubleBuffer(systemClock, POLICY, {
      // A loop of awaited calls starves the event loop. A lease begun inside it would run out of time unsent.
      fetch: (wanted) => yieldToEventLoop().then(() => this.leases.lease(wanted, false)),
      smallestFetch: () => SMALLEST_LEASE,
      mostAhead: () => Infinity,
    });
    this.stock.keepAtLeast(this.leastStock);
    // With nobody waiting, a tryNext() asked and will look again.
    if (this.asked && this.opening.waiters.size === 0) this.stock.topUp();
  }
}

function msUntil(deadlineMs: number): number {
  return Math.max(0, Math.ceil(deadlineMs - systemClock.monotonicMs()));
}
