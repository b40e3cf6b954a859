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

/** The modes that are on. */
export function healthOfModes({ allocators: { segments, snowflake } }: Service): ModeHealth[] {
  const modes: (ModeHealth | undefined)[] = [
    segments && { mode: 'segment', canIssue: segments.canIssue, failure: segments.health.failure },
    snowflake && { mode: 'snowflake', canIssue: snowflake.canIssue, failure: snowflake.reservation.health.failure },
  ];
  return modes.filter((mode) => mode !== undefined);
}

/** How long until the layout's timestamp bits are used up. */
export function layoutSecondsOf({ layout }: Snowflake): number {
  return Math.max(0, layout.startOf(layout.ticks) - Date.now()) / 1_000;
}
