import type { Clock } from '../../../core/clock.js';
import { LeafmintError } from '../../../core/errors.js';
import { MAX_SKEW_MS } from '../snowflake/generator-clock.js';

/** A step of the clocks up to this is taken for a correction. It is more than a mistake about summer time makes. */
export const MAX_LEAP_MS = 2 * 3_600_000;

/**
 * The time by which dated keys turn. Uniqueness does not rest on it, but a date that it has reached is used up.
 *
 * There are three clocks: this host's, the store's, and the monotonic one that carries on from the last good reading.
 * Any two outvote the third. But the first two may be one and the same, so they are not followed in a great leap ahead.
 */
export class DateClock {
  private offsetMs = Number.NaN;
  /** The furthest ahead of the uptime that this clock has been. */
  private furthestMs = Number.NaN;
  private comparing: Promise<number> | undefined;
  private inUse = false;

  constructor(
    private readonly clock: Clock,
    private readonly readStoreMs: () => Promise<number>,
    /** Unlike the monotonic clock, this runs on while the host sleeps. */
    private readonly uptimeMs: () => number = () => clock.monotonicMs(),
  ) {}

  /** NaN before the first `confirm`, and while the time is in doubt. */
  nowMs(): number {
    return this.inUse ? this.clock.monotonicMs() + this.offsetMs : Number.NaN;
  }

  /** Compares the clocks and returns the time, or fails with the reason why it is in doubt. */
  async confirm(): Promise<number> {
    const nowMs = await this.compareOnce();
    this.inUse = true;
    return nowMs;
  }

  /** To be called now and then. Until some key needs the date, it takes just one reading, against which a leap shows. */
  keepUp(): void {
    // Whoever needs the date next gets the error.
    if (this.inUse || Number.isNaN(this.furthestMs)) this.compareOnce().catch(() => {});
  }

  private compareOnce(): Promise<number> {
    this.comparing ??= this.compare().finally(() => {
      this.comparing = undefined;
    });
    return this.comparing;
  }

  private async compare(): Promise<number> {
    const storeMs = await this.readStoreMs();
    const wallMs = this.clock.wallMs();
    const near = (aMs: number, bMs: number): boolean => Math.abs(aMs - bMs) <= MAX_SKEW_MS;
    if (!near(wallMs, storeMs)) {
      const carriedMs = this.clock.monotonicMs() + this.offsetMs;
      if (near(carriedMs, storeMs) || near(carriedMs, wallMs)) return carriedMs;
      const distance = `${Math.round(Math.abs(wallMs - storeMs) / 1000)} s`;
      throw this.doubt(`this host's clock is ${distance} from the store's: correct the one that is wrong`);
    }
    const aheadMs = wallMs - this.uptimeMs();
    if (aheadMs - this.furthestMs > MAX_LEAP_MS) {
      const shown = new Date(wallMs).toISOString();
      throw this.doubt(`the clock has leapt to ${shown}: correct it or, if that is the time, restart this server`);
    }
    if (!(this.furthestMs >= aheadMs)) this.furthestMs = aheadMs;
    this.offsetMs = wallMs - this.clock.monotonicMs();
    return wallMs;
  }

  private doubt(reason: string): LeafmintError {
    this.offsetMs = Number.NaN;
    return new LeafmintError('FAILED_PRECONDITION', `the date is in doubt, since ${reason}`);
  }
}
