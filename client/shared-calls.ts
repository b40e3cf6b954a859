import { systemClock } from '../core/clock.js';
import { RangeQueue } from '../core/ranges.js';
import { Refiller, type WaitLimits } from '../core/refiller.js';
import { MAX_BATCH } from '../core/requests.js';
import type { Waiter } from '../core/waiters.js';
import type { LeasedRange } from './leased-range.js';

/** A caller waits through an outage for as long as its own timeout allows. */
export const WAIT_LIMITS: WaitLimits = { graceMs: Infinity, maxWaiters: 1_000_000 };

/** Repeats `attempt` through passing faults while anyone waits, and gives its answer to all of them. */
export function sharedAnswer<Answer>(attempt: () => Promise<Answer>): Refiller<void, Answer> {
  const refiller: Refiller<void, Answer> = new Refiller(systemClock, WAIT_LIMITS, async () => {
    const answer = await attempt();
    for (const waiter of refiller.waiters) waiter.resolve(answer);
  });
  return refiller;
}

/**
 * Serves a strict key: waiting calls share one lease, and each gets from one ID up to the number it asked for.
 *
 * The batch is sealed before its lease is sent, and what is left over is dropped. So every ID is drawn after its
 * call began, and is greater than any that was returned before then.
 */
export function strictBatches(lease: (count: number) => Promise<LeasedRange[]>): Refiller<number, LeasedRange[]> {
  const refiller: Refiller<number, LeasedRange[]> = new Refiller(systemClock, WAIT_LIMITS, async () => {
    const batch: Waiter<number, LeasedRange[]>[] = [];
    let count = 0;
    for (const waiter of refiller.waiters) {
      if (count >= MAX_BATCH) break;
      batch.push(waiter);
      count += waiter.ask;
    }
    if (count === 0) return;
    const ids = new RangeQueue(await lease(Math.min(count, MAX_BATCH)));
    for (const waiter of batch) if (ids.left > 0) waiter.resolve(ids.take(waiter.ask));
  });
  return refiller;
}
