import { type DateClock, MAX_LEAP_MS } from '../format/date-clock.js';
import type { Format } from '../format/format.js';
import type { Periods } from '../format/periods.js';
import type { KeyRecord } from './key.js';
import { keyRefused } from './key-rules.js';

/**
 * The period whose IDs a dated key gives now: the clock's, or the next if a server that is a little ahead has
 * already turned the counter. A counter never goes back, so neither does the date.
 */
export class CurrentPeriod {
  /** Where its numbers start. */
  base = 0n;
  private fromMs = Number.NaN;
  private untilMs = Number.NaN;

  constructor(
    private readonly format: Format,
    private readonly periods: Periods,
    private readonly clock: DateClock,
  ) {}

  /** False too while the time is in doubt. */
  get lasts(): boolean {
    const nowMs = this.clock.nowMs();
    return nowMs < this.untilMs && nowMs >= this.fromMs;
  }

  /** For how much longer this ID carries the right date. */
  keepMs(id: bigint): number {
    const untilMs = this.periods.startMs(this.format.periodOf(id) + 1);
    return Math.max(0, Math.floor(untilMs - this.clock.nowMs()) || 0);
  }

  describe(): string {
    const name = this.periods.nameOf(this.format.periodOf(this.base));
    return `for ${name}: it starts again at ${new Date(this.untilMs).toISOString()}`;
  }

  /** Moves to the period that the time and the counter call for. */
  follow({ name, assigned }: KeyRecord, nowMs: number): void {
    const { format, periods } = this;
    const byClock = periods.current(nowMs);
    const period = Math.max(byClock, format.periodOf(assigned < format.last ? assigned : format.last));
    const fromMs = periods.startMs(period) - MAX_LEAP_MS;
    if (nowMs < fromMs) {
      const dates = `has reached ${periods.nameOf(period)}, but it is ${periods.nameOf(byClock)} by this server's clock`;
      throw keyRefused(name, `${dates}: a date that has passed is never used again`);
    }
    this.base = BigInt(period) * format.capacity;
    this.fromMs = fromMs;
    this.untilMs = periods.startMs(period + 1);
  }
}
