import type { Clock } from '../../../core/clock.js';
import { LeafmintError } from '../../../core/errors.js';
import type { Report } from '../events.js';

/** A wall clock further than this from the store's is wrong. */
export const MAX_SKEW_MS = 60_000;
/** Less than this is rounding between the two clocks. */
const SMALLEST_STEP_MS = 3;

/**
 * The time that Snowflake IDs carry. It runs on the monotonic clock, so it never steps back, and it follows the
 * wall clock forward only while the store's clock bears that out. Uniqueness does not rest on it.
 */
export class GeneratorClock {
  private offsetMs = Number.NaN;
  private lastWallOffsetMs = Number.NaN;

  constructor(
    private readonly clock: Clock,
    private readonly report: Report,
  ) {}

  /** NaN until the first `follow` has succeeded. */
  nowMs(): number {
    return this.clock.monotonicMs() + this.offsetMs;
  }

  /** Compares the wall clock with the store's, follows it if they agree, and returns the store's time. */
  async follow(readStoreMs: () => Promise<number>): Promise<number> {
    const askedMs = this.clock.monotonicMs();
    const storeMs = await readStoreMs();
    // In this order, a pause between the two readings can only make the offset too low, which is harmless.
    const wallMs = this.clock.wallMs();
    const answeredMs = this.clock.monotonicMs();
    const wallOffsetMs = wallMs - answeredMs;
    // The store read its clock first, so a slow answer can make ours seem further ahead, but never less.
    const skewMs = wallMs - storeMs;
    const trusted = Math.abs(skewMs) <= MAX_SKEW_MS;

    if (Number.isNaN(this.offsetMs)) {
      const onlySlow = skewMs > MAX_SKEW_MS && skewMs - (answeredMs - askedMs) <= MAX_SKEW_MS;
      if (onlySlow) throw new LeafmintError('UNAVAILABLE', "the store's time came too late to check this host's clock");
      if (!trusted) throw wrongClock(skewMs, "the store's clock");
      this.offsetMs = wallOffsetMs;
    }
    const followed = trusted && wallOffsetMs > this.offsetMs;
    if (followed) this.offsetMs = wallOffsetMs;

    const stepMs = Math.round(wallOffsetMs - this.lastWallOffsetMs);
    if (Math.abs(stepMs) >= SMALLEST_STEP_MS) this.report({ type: 'clock-step', stepMs, followed });
    this.lastWallOffsetMs = wallOffsetMs;
    return storeMs;
  }

  /** Moves forward to a time that an earlier process is known to have reached. */
  catchUp(timeMs: number): void {
    const behindMs = timeMs - this.nowMs();
    if (behindMs > MAX_SKEW_MS) {
      throw wrongClock(-behindMs, 'the time that this worker ID has used', 'correct it, or take another worker ID');
    }
    if (behindMs > 0) this.offsetMs += behindMs;
  }
}

function wrongClock(skewMs: number, reference: string, remedy = 'correct it'): LeafmintError {
  const distance = `${Math.round(Math.abs(skewMs) / 1000)} s ${skewMs > 0 ? 'ahead of' : 'behind'}`;
  return new LeafmintError('FAILED_PRECONDITION', `this host's clock is ${distance} ${reference}: ${remedy}`);
}
