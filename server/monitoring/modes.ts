import type { LeafmintError } from '../../core/errors.js';
import type { Mode } from '../../core/requests.js';
import type { Snowflake } from '../ids/snowflake/snowflake.js';
import type { Service } from '../service/service.js';

export interface ModeHealth {
  mode: Mode;
  canIssue: boolean;
  /** Why the mode's stores cannot be used, if they cannot. */
  failure: LeafmintError | undefined;
}

/** The modes that are on. Until the stores have answered, none can issue, and Snowflake has no allocator. */
export function healthOfModes({ allocators: { segments, snowflake, awaiting }, storeLabels }: Service): ModeHealth[] {
  const healthOf = (mode: Mode, canIssue = false, failure = awaiting): ModeHealth[] =>
    storeLabels[mode] ? [{ mode, canIssue: canIssue && !awaiting, failure }] : [];
  return [
    ...healthOf('segment', segments?.canIssue, segments?.health.failure),
    ...healthOf('snowflake', snowflake?.canIssue, snowflake?.reservation.health.failure),
  ];
}

/** How long until the layout's timestamp bits are used up. */
export function layoutSecondsOf({ layout }: Snowflake): number {
  return Math.max(0, layout.startOf(layout.ticks) - Date.now()) / 1_000;
}
