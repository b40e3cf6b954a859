import type { IdRange } from '../../../core/ranges.js';
import type { KeyChanges, KeyRecord } from './key.js';
import type { KeyRegion, Region } from './region.js';

/** The keys as a fleet's stores hold them. A call that fails may still have taken effect, which at worst leaves a gap. */
export interface KeyStore {
  /** The region that the fleet is, once a key has been read. Undefined if its keys cannot be regional. */
  readonly region: Region | undefined;
  /** What a key that is created now gets, unless it asks for every ID. */
  regionForNewKey(): Promise<KeyRegion>;
  /** The time by the stores' clock. */
  now(): Promise<number>;
  /** Fails unless the stores answer, and are the fleet's. */
  check(): Promise<void>;
  /** A value that changes whenever Leafmint changes a key. It fails when the store could not take a reservation. */
  changeToken(): Promise<string>;
  /** The keys among `names` (up to 1,000) that exist, in any order. */
  read(names: readonly string[]): Promise<KeyRecord[]>;
  /** The same, after raising whichever store has older settings or has gone back. */
  mend(names: readonly string[]): Promise<KeyRecord[]>;
  /** Up to `limit` keys that follow `after` in the store's own order; `after` is '' for the first page. */
  list(after: string, limit: number): Promise<KeyRecord[]>;
  /** False if the key exists. */
  create(key: KeyRecord): Promise<boolean>;
  /** Makes the changes that `change` gives for the key as it stands. Undefined if there is no such key. */
  update(name: string, change: (key: KeyRecord) => KeyChanges): Promise<KeyRecord | undefined>;
  /** Makes sure that no value up to `to` is reserved from now on. */
  raise(name: string, to: bigint): Promise<void>;
  /** Fails where a reservation of the key would, but reserves nothing. With '', where one of any key would. */
  probe(name: string): Promise<void>;
  /**
   * Reserves exactly `count` values for this process alone, none of them above `last`.
   * Undefined means: read the key again, it has changed.
   */
  reserve(key: KeyRecord, count: number, last?: bigint): Promise<IdRange | undefined>;
}
