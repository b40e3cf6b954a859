const YEAR_SECONDS = 365.25 * 86_400;
const UNITS = [
  ['year', YEAR_SECONDS],
  ['day', 86_400],
  ['hour', 3_600],
  ['minute', 60],
] as const;

export const MODE_NAMES = { segment: 'Segment', snowflake: 'Snowflake' } as const;

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** Rounded down, so that it never promises more time than there is. */
export function duration(seconds: number): string {
  if (seconds >= 1_000 * YEAR_SECONDS) return '1,000+ years';
  const [unit, length] = UNITS.find(([, each]) => seconds >= 2 * each) ?? ['second', 1];
  return counted(Math.floor(Math.max(0, seconds) / length), unit);
}

export function counted(count: number, noun: string): string {
  return `${exact(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function exact(integer: string | number): string {
  return BigInt(integer).toLocaleString('en');
}

export function rate(perSecond: number): string {
  return perSecond > 0 && perSecond < 0.01
    ? '<0.01'
    : COMPACT.format(perSecond < 1 ? +perSecond.toFixed(2) : perSecond);
}

/** Rounded down, so that only a key with nothing left shows 100%. */
export function percent(share: number): string {
  return share > 0 && share < 0.001 ? '<0.1%' : `${Math.floor(share * 1_000) / 10}%`;
}
