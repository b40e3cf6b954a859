import type { IdRange } from '../../../core/ranges.js';
import type { KeyRecord } from './counter-store.js';

/** The stores behind the counters, together with the guard against a counter that goes back. */
export interface Ledger {
  /** Reserves exactly `count` values for this process alone. Undefined means: read the key again, it has changed. */
  reserve(key: KeyRecord, count: number): Promise<IdRange | undefined>;
  /** Makes sure that no value up to `to` is reserved from now on. */
  raise(key: KeyRecord, to: bigint): Promise<void>;
  /** Fails if a key with this name was in use before, in a form whose IDs this one could repeat. */
  checkForm(key: KeyRecord): Promise<void>;
}
