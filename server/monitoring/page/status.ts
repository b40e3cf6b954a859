// The shape of `/status.json`. IDs and counts of IDs are decimal strings; a time that has no end is null.

import type { KeyKind } from '../../ids/segment/key.js';
import type { KeyState } from '../../ids/segment/key-state.js';

export const SERVER_STATES = ['well', 'unwell', 'starting', 'draining', 'vanished', 'unknown'] as const;
export type ServerState = (typeof SERVER_STATES)[number];

export interface Status {
  host: string;
  phase: 'starting' | 'serving' | 'draining';
  nowMs: number;
  uptimeSeconds: number;
  /** What needs attention on this server, and among the keys. */
  problems: Problem[];
  /** The commands in this status need an admin token. */
  needsToken: boolean;
  fleet: FleetStatus;
  /** The busiest first. Empty if the server has no tokens. */
  tokens: TokenStatus[];
  /** The modes that are on. */
  modes: ModeStatus[];
  /** Failed calls since the start, by status. */
  errors: Record<string, number>;
  clockSteps: number;
  rollbacksHealed: number;
  mendFailuresTotal: number;
  keys?: KeysStatus;
  snowflake?: SnowflakeStatus;
}

export interface Problem {
  /** It stays the same for as long as the problem lasts. */
  id: string;
  tone: 'warn' | 'bad';
  text: string;
  /** What to run. */
  command?: string;
  /** The key or the server that it is about. */
  key?: string;
  server?: string;
}

export interface FleetStatus {
  /** Empty until this server has reached its stores. */
  id: string;
  awaitsUpgrade: boolean;
  /** This server first. Those that were stopped cleanly are left out. */
  servers: ServerStatus[];
  /** Why that list may be partial. */
  failure?: string;
  /** Empty if the whole fleet is well. */
  problems: Problem[];
}

export interface ServerStatus {
  name: string;
  state: ServerState;
  version: string;
  /** Of its gRPC port. */
  address: string;
  /** Of its page. Empty if it has none. */
  url: string;
  current: boolean;
  /** Why it is unwell. */
  problems: string[];
  uptimeSeconds: number;
  /** The time since it last described itself. */
  silentSeconds: number;
  /** IDs a second. */
  rate: number;
}

/** What the tokens of one name have done on this server. */
export interface TokenStatus {
  name: string;
  issued: string;
  refusedTotal: number;
  /** Its busiest keys. Snowflake IDs are under `@snowflake`. */
  keys: { name: string; issued: string }[];
  /** Each is named by its scope. `used` is a share. */
  quotas: { name: string; limit: string; used: number }[];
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
  /** The key that the query names, if there is one. */
  chosen?: KeyStatus & { problem?: Problem };
  /** How to create a first key. */
  createCommand: string;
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
  kind: KeyKind['type'];
  state: KeyState;
  refusal?: string;
  /** Why this server cannot reserve it. */
  failure?: string;
  assigned: string;
  last: string;
  used: number;
  /** IDs a second and IDs in stock, on all servers. */
  fleetRate: number;
  fleetStock: string;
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
