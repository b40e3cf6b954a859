import { LeafmintError } from '../../../core/errors.js';
import { quote } from '../../../core/requests.js';

export const RESETS = ['daily', 'monthly', 'yearly'] as const;
export type Reset = (typeof RESETS)[number];

export const FIRST_YEAR = 1970;
export const LAST_YEAR = 9999;

const DAY_MS = 86_400_000;
/** What people call one period. */
export const UNITS = { daily: 'day', monthly: 'month', yearly: 'year' };

/** A day of the Gregorian calendar. Months count from 1. */
export interface CivilDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

/**
 * The days, months or years of one time zone, counted from 1970. A period's number depends on its date alone, so no
 * change to the zone's rules can give two dates one number.
 */
export class Periods {
  private readonly zone: Intl.DateTimeFormat;
  /** Many keys ask for the same few. */
  private readonly starts = new Map<number, number>();
  private latest = 0;

  constructor(
    readonly reset: Reset,
    timeZone: string,
    /** The month in which a year starts. Such a year is named after the one that it starts in. */
    private readonly firstMonth = 1,
  ) {
    this.zone = zoneOf(timeZone);
  }

  /** The period that a moment falls in. */
  at(timeMs: number): number {
    const parts = this.zone.formatToParts(timeMs);
    const field = (name: string): number => Number(parts.find(({ type }) => type === name)?.value);
    return this.of({ year: field('year'), month: field('month'), day: field('day') });
  }

  /** The same as `at`, but quick while the period stays the same. */
  current(nowMs: number): number {
    if (nowMs < this.startMs(this.latest) || nowMs >= this.startMs(this.latest + 1)) this.latest = this.at(nowMs);
    return this.latest;
  }

  /** The period that a date falls in. */
  of({ year, month, day }: CivilDate): number {
    if (this.reset === 'daily') return Date.UTC(year, month - 1, day) / DAY_MS;
    const months = (year - FIRST_YEAR) * 12 + month - 1;
    return this.reset === 'monthly' ? months : Math.floor((months - this.firstMonth + 1) / 12);
  }

  firstOf(year: number): number {
    return this.of({ year, month: this.firstMonth, day: 1 });
  }

  /** A period's first day. */
  dateOf(period: number): CivilDate {
    const date = new Date(this.startInUtcMs(period));
    return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
  }

  /** As in 2027-01-04, 2027-01 or 2027. */
  nameOf(period: number): string {
    const length = { daily: 10, monthly: 7, yearly: 4 }[this.reset];
    return new Date(this.startInUtcMs(period)).toISOString().slice(0, length);
  }

  /** The first moment of a period. It is searched for, since some zones skip midnight. */
  startMs(period: number): number {
    const known = this.starts.get(period);
    if (known !== undefined) return known;
    let [before, within] = [this.startInUtcMs(period) - DAY_MS, this.startInUtcMs(period) + DAY_MS];
    while (within - before > 1) {
      const middle = Math.floor((before + within) / 2);
      if (this.at(middle) < period) before = middle;
      else within = middle;
    }
    if (this.starts.size >= 8) this.starts.clear();
    this.starts.set(period, within);
    return within;
  }

  private startInUtcMs(period: number): number {
    if (this.reset === 'daily') return period * DAY_MS;
    return Date.UTC(FIRST_YEAR, this.reset === 'monthly' ? period : period * 12 + this.firstMonth - 1);
  }
}

/** A zone's name in its proper letter case. An alias stays, since releases of Node differ on which name is the main one. */
export function zoneName(typed: string): string {
  const main = zoneOf(typed).resolvedOptions().timeZone;
  return main.toLowerCase() === typed.toLowerCase() ? main : typed;
}

function zoneOf(timeZone: string): Intl.DateTimeFormat {
  try {
    // Only later releases of Node take an offset, and every server of a fleet must know the zone.
    if (/^[a-z]/i.test(timeZone)) {
      return new Intl.DateTimeFormat('en-US', { timeZone, year: 'numeric', month: 'numeric', day: 'numeric' });
    }
  } catch {}
  const message = `there is no time zone ${quote(timeZone)}: give an IANA name, such as Asia/Shanghai or UTC`;
  throw new LeafmintError('INVALID_ARGUMENT', message);
}
