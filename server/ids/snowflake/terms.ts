import { MAX_SKEW_MS } from './generator-clock.js';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/** No ID is stamped further ahead of the generator's clock than this. */
export const MAX_LEAD_MS = 100;
/** How far ahead of the store's clock a server that has stopped may have stamped IDs: its skew, and its lead. */
export const STOPPED_REACH_MS = MAX_SKEW_MS + 2_000;

/** How far ahead a server reserves time: `firstMs` at its start, then four times its uptime more, up to `longestMs`. */
export interface Terms {
  readonly renewEveryMs: number;
  readonly firstMs: number;
  readonly longestMs: number;
  /** The server has one worker ID and no other, so it waits for an earlier process's reservation to end. */
  readonly fixed: boolean;
}

export const FIXED_TERMS: Terms = { renewEveryMs: 1_000, firstMs: 3_000, longestMs: 3_000, fixed: true };

/** A long reservation rides out a long outage, but a crash ties its worker ID up. So it grows with the spare ones. */
export function termsFor(spareWorkers: number): Terms {
  return {
    renewEveryMs: 3_000,
    firstMs: Math.min(Math.max(spareWorkers * 500, 30_000), 5 * MINUTE_MS),
    longestMs: Math.min(Math.max(spareWorkers * MINUTE_MS, HOUR_MS), 6 * HOUR_MS),
    fixed: false,
  };
}

export function horizonMs({ firstMs, longestMs }: Terms, uptimeMs: number): number {
  return Math.min(firstMs + 4 * uptimeMs, longestMs);
}
