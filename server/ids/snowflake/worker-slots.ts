import { type ErrorCode, LeafmintError } from '../../../core/errors.js';
import type { WorkerRange } from './choose-slot.js';
import type { Terms } from './terms.js';

// All times are milliseconds since 1970.

/** The times, from `fromMs` up to but not including `untilMs`, that are this process's alone for one worker ID. */
export interface Grant {
  readonly worker: number;
  readonly fromMs: number;
  readonly untilMs: number;
}

/** A worker ID that has been used, as one process sees it. */
export interface Slot {
  readonly id: number;
  /** The address of the last holder, for people to read and for a restarted server to find its slot again. */
  readonly name: string;
  readonly untilMs: number;
  /** The earliest time that this process could be given. */
  readonly freeFromMs: number;
  /** A store names this process as the holder. */
  readonly ours: boolean;
  /** The holder seems to be running. This only avoids contention: safety never rests on it. */
  readonly alive: boolean;
}

export interface Rules {
  readonly range: WorkerRange;
  /** Reservations that the stores have forgotten may reach up to this time. */
  readonly notBeforeMs: number;
  terms(spareWorkers: number): Terms;
}

/** A request for time. */
export interface Claim {
  /** A token that no other process has, or ever had. */
  readonly holder: string;
  readonly name: string;
  /** What this process was granted last. */
  readonly held: Grant | undefined;
  /** The grant is to start from `notBeforeMs` to `startByMs`, and to reach at least `wantedMs`. */
  readonly notBeforeMs: number;
  readonly startByMs: number;
  readonly wantedMs: number;
  /** The store's time. */
  readonly renewedMs: number;
  /** The monotonic time. */
  readonly startedMs: number;
}

/** Worker IDs, and the time reserved for each. */
export interface WorkerSlots {
  /** Fails unless the stores answer, and are the fleet's. */
  rules(): Promise<Rules>;
  /** The store's own clock. */
  now(): Promise<number>;
  list(holder: string): Promise<Slot[]>;
  /** Undefined if the worker ID is not free by then. */
  reserve(id: number, claim: Claim): Promise<Grant | undefined>;
  /** Frees the time from `usedUntilMs` on. */
  giveBack(id: number, holder: string, usedUntilMs: number): Promise<void>;
}

/** No store keeps other servers from this process's grant any more, so it must not be used. */
export class ReservationsLost extends LeafmintError {
  constructor(message: string, code: ErrorCode = 'FAILED_PRECONDITION') {
    super(code, message);
  }
}
