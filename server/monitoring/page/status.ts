// The shape of `/status.json`. IDs and counts of IDs are decimal strings; a time that has no end is null.

export type KeyKind = 'plain' | 'strict' | 'scrambled';
export type KeyState = 'refused' | 'stalled' | 'used_up' | 'low' | 'ok' | 'disabled';

export interface Status {
  host: string;
  phase: 'starting' | 'serving' | 'draining';
  nowMs: number;
  uptimeSeconds: number;
  /** The modes that are on. */
  modes: ModeStatus[];
  /** Failed calls since the start, by status. */
  errors: Record<string, number>;
  clockSteps: number;
  rollbacksHealed: number;
  keys?: KeysStatus;
  snowflake?: SnowflakeStatus;
}

export interface Traffic {
  issued: string;
  perSecond: number;
  /** Recent rates, oldest first. */
  plot: number[];
}

export interface ModeStatus extends Traffic {
  mode: 'segment' | 'snowflake';
  store: string;
  canIssue: boolean;
  /** Why the store cannot be used. */
  failure?: string;
}

export interface KeysStatus {
  counts: Record<KeyState, number>;
  /** Null until every key has been read once. */
  surveyAgeSeconds: number | null;
  surveyFailure?: string;
  /** The few that most need attention, whatever the filter. */
  troubled: KeyStatus[];
  /** The key that runs out first. */
  soonest?: KeyStatus;
  /** The key whose stock would end first. */
  leanest?: KeyStatus;
  /** How many keys match the filter. */
  matches: number;
  /** How many of those can be paged through. */
  listed: number;
  offset: number;
  pageSize: number;
  page: KeyStatus[];
}

export interface KeyStatus extends Traffic {
  name: string;
  description: string;
  kind: KeyKind;
  state: KeyState;
  refusal?: string;
  assigned: string;
  last: string;
  used: number;
  /** The current buffer first. Absent if this node has not served the key. */
  buffers?: { size: string; left: string }[];
  stockSeconds: number | null;
  runoutSeconds: number | null;
}

export interface SnowflakeStatus {
  headroomSeconds: number;
  layoutSeconds: number;
  /** Why no ID can be issued. */
  obstacle?: string;
  /** How many worker IDs the layout has. */
  capacity: number;
  /** This node's first, then the live ones. */
  workers: { id: number; name: string; alive: boolean; reservedUntilMs: number; current: boolean }[];
  workersFailure?: string;
}
