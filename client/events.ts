import type { LeafmintError } from '../core/errors.js';
import type { Mode } from '../core/requests.js';

/** Names a source. The key of Snowflake IDs is empty. */
export interface SourceName {
  mode: Mode;
  key: string;
}

export type SourceEvent =
  /** A server gave a lease of `count` IDs. */
  | { type: 'lease'; address: string; count: number; tookMs: number }
  /** A call found no stock, and has now ended, with `error` if it failed. */
  | { type: 'wait'; tookMs: number; error: LeafmintError | undefined }
  /** One try on one server failed. Callers notice only if the other servers fail too. */
  | { type: 'failure'; address: string; error: LeafmintError };

export type ClientEvent = SourceName & SourceEvent;

/** All but `stock` count up from the client's start. */
export interface SourceStats extends SourceName {
  /** IDs that can be drawn now without a wait. */
  stock: number;
  leases: number;
  /** IDs in those leases. */
  leased: number;
  /** Calls that found no stock and waited. */
  waits: number;
  /** Tries on a server that failed. */
  failures: number;
}

/** Counts one source's events, and passes them on to the user's listener. */
export class Tally {
  readonly counts = { leases: 0, leased: 0, waits: 0, failures: 0 };

  constructor(
    readonly name: SourceName,
    private readonly listener?: (event: ClientEvent) => void,
  ) {}

  record(event: SourceEvent): void {
    if (event.type === 'wait') this.counts.waits++;
    if (event.type === 'failure') this.counts.failures++;
    if (event.type === 'lease') {
      this.counts.leases++;
      this.counts.leased += event.count;
    }
    try {
      this.listener?.({ ...this.name, ...event });
    } catch (error) {
      // A fault in someone's metrics must not cost them their IDs.
      process.emitWarning(`Leafmint's onEvent listener threw ${error}`);
    }
  }
}
