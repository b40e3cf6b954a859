/**
 * Estimates how many IDs were used in the last window of time, from two counts: this window's and the one before.
 * The estimate is never above what was really used in all, and after one window of steady use at least 3/4 of it.
 */
export class Demand {
  private previous = 0;
  private current = 0;
  private currentSinceMs = -Infinity;

  constructor(public windowMs: number) {}

  /** A negative count takes back IDs that turned out to be unused. */
  add(count: number, nowMs: number): void {
    this.roll(nowMs);
    this.current = Math.max(0, this.current + count);
  }

  recent(nowMs: number): number {
    this.roll(nowMs);
    return this.current + this.previous * (1 - (nowMs - this.currentSinceMs) / this.windowMs);
  }

  private roll(nowMs: number): void {
    const windows = (nowMs - this.currentSinceMs) / this.windowMs;
    if (windows < 1) return;
    this.previous = windows < 2 ? this.current : 0;
    this.currentSinceMs = windows < 2 ? this.currentSinceMs + this.windowMs : nowMs;
    this.current = 0;
  }
}
