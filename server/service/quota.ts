import type { Clock } from '../../core/clock.js';

const PERIODS_MS = { second: 1_000, minute: 60_000, hour: 3_600_000, day: 86_400_000 };
const SPELLINGS = /^(?:s|sec|second|m|min|minute|h|hr|hour|d|day)$/;

/** So many IDs in a period. */
export interface Quota {
  ids: number;
  per: keyof typeof PERIODS_MS;
}

/** Undefined unless the text is like `100000/day`. */
export function parseQuota(text: string): Quota | undefined {
  const [, digits, unit = ''] = /^(\d[\d_]*)\/(\w+)$/.exec(text.toLowerCase()) ?? [];
  const ids = Number(digits?.replaceAll('_', ''));
  if (!(ids >= 1 && Number.isSafeInteger(ids) && SPELLINGS.test(unit))) return undefined;
  return { ids, per: Object.keys(PERIODS_MS).find((period) => period[0] === unit[0]) as Quota['per'] };
}

export function textOfQuota({ ids, per }: Quota): string {
  return `${ids}/${per}`;
}

/** A token bucket: it holds one period's IDs, and fills again evenly over that period. */
export class Bucket {
  /** What is missing is kept, rather than what is left, so that a change of the quota forgives nothing. */
  private owed = 0;
  private reckonedMs: number;

  constructor(
    public quota: Quota,
    private readonly clock: Pick<Clock, 'monotonicMs'>,
  ) {
    this.reckonedMs = clock.monotonicMs();
  }

  get left(): number {
    const { ids, per } = this.quota;
    const nowMs = this.clock.monotonicMs();
    this.owed = Math.max(0, Math.min(ids, this.owed) - ((nowMs - this.reckonedMs) * ids) / PERIODS_MS[per]);
    this.reckonedMs = nowMs;
    return Math.floor(ids - this.owed);
  }

  /** A negative count gives IDs back. */
  take(count: number): void {
    this.owed += count;
  }
}
