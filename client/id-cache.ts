import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { systemClock } from '../core/clock.js';
import { type BufferPolicy, DoubleBuffer, type Run } from '../core/double-buffer.js';
import type { LeafmintError } from '../core/errors.js';
import type { IdRange } from '../core/ranges.js';
import type { Refiller } from '../core/refiller.js';
import { MAX_LEASE, type Mode } from '../core/requests.js';
import type { WaitOptions } from '../core/waiters.js';
import type { Leases } from './leases.js';
import { sharedAnswer, strictBatches, WAIT_LIMITS } from './shared-calls.js';

const POLICIES: Record<Mode, BufferPolicy & { smallestLease: number }> = {
  segment: { ...WAIT_LIMITS, coverMs: 10_000, maxGrowth: 4, smallestLease: 32 },
  snowflake: { ...WAIT_LIMITS, coverMs: 250, maxGrowth: 4, smallestLease: 1, shelfLifeMs: 1_000 },
};

/** Where one source's IDs come from: a stock, or for a strict key shared leases. The servers say which. */
export class IdCache {
  /** Whether its IDs have a shelf life. */
  readonly perishable: boolean;
  /** Tells the holder of a run to drop it. */
  onClose: (() => void) | undefined;
  private readonly opening = sharedAnswer(() => this.open());
  private stock: DoubleBuffer | undefined;
  private strict: Refiller<number, IdRange[]> | undefined;

  constructor(
    private readonly leases: Leases,
    private readonly defaultTimeoutMs: number,
  ) {
    this.perishable = POLICIES[leases.mode].shelfLifeMs !== undefined;
  }

  tryTakeRun(): Run | undefined {
    if (!this.stock && !this.strict) this.opening.start();
    return this.stock?.tryTakeRun();
  }

  putBack(run: Run): void {
    this.stock?.putBack(run);
  }

  /** Exactly `count` IDs. */
  async take(count: number, { timeoutMs, signal }: WaitOptions = {}): Promise<IdRange[]> {
    const limitMs = timeoutMs ?? this.defaultTimeoutMs;
    let deadlineMs = systemClock.monotonicMs() + limitMs;
    const options = { timeoutMs: limitMs, signal };
    const ranges: IdRange[] = [];
    for (let missing = count; ; ) {
      const part = await this.takeSome(missing, options);
      for (const range of part) {
        ranges.push(range);
        missing -= range.count;
      }
      if (missing === 0) return ranges;
      // The default timeout is for an outage, not for a large request that is making progress.
      if (timeoutMs === undefined && part.length > 0) deadlineMs = systemClock.monotonicMs() + limitMs;
      options.timeoutMs = Math.max(0, Math.ceil(deadlineMs - systemClock.monotonicMs()));
    }
  }

  /** Drops the stock, and fails every waiting and later call. */
  close(error: LeafmintError): void {
    for (const part of [this.opening, this.stock, this.strict]) part?.close(error);
    this.onClose?.();
  }

  private takeSome(most: number, options: WaitOptions): Promise<IdRange[]> {
    // Segment IDs leave the stock all at once or not at all. Perishable ones would go stale while they gathered there.
    if (this.stock) return this.stock.take(this.perishable ? 1 : most, most, options);
    if (this.strict) return this.strict.wait(most, options);
    return this.opening.wait(undefined, options).then(() => []);
  }

  private async open(): Promise<void> {
    const { strict } = await this.leases.describe();
    if (this.opening.closed) return;
    if (strict) {
      this.strict = strictBatches((count) => this.leases.lease(count, true));
      return;
    }
    const policy = POLICIES[this.leases.mode];
    this.stock = new DoubleBuffer(systemClock, policy, async (wanted) => {
      // A loop of awaited calls starves the event loop. A lease begun inside it would run out of time unsent.
      await yieldToEventLoop();
      return this.leases.lease(Math.min(MAX_LEASE, Math.max(policy.smallestLease, wanted)), false);
    });
    // With nobody waiting, a tryNext() asked and will look again. Asking the empty stock starts its first lease.
    if (this.opening.waiters.size === 0) this.stock.tryTakeRun();
  }
}
