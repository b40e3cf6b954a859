import type { Ids } from '../../core/ranges.js';
import type { WaitLimits } from '../../core/refiller.js';
import type { WaitOptions } from '../../core/waiters.js';

/** For one key, or for Snowflake. */
export const WAIT_LIMITS: WaitLimits = { graceMs: 1_000, maxWaiters: 10_000 };

export interface LeaseOptions extends WaitOptions {
  /** Every ID goes to a caller that is already waiting. */
  immediate: boolean;
}

/** Where one series of IDs comes from: a key of some kind, or the Snowflake generator. */
export interface Allocator {
  /** Exactly `count` IDs if they can be had at once. It never throws: `take` says what is wrong. */
  tryTake(count: number): Ids[] | undefined;
  /** Exactly `count` IDs. */
  take(count: number, options: WaitOptions): Promise<Ids[]>;
  /** From one to `most` IDs. */
  lease(most: number, options: LeaseOptions): Promise<Ids[]>;
}
