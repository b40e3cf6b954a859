import type { KeyChanges, KeyRecord } from '../ids/segment/key.js';
import type { Registers } from './registers.js';

/** No call to a store takes longer than this, queueing and connecting included. */
export const STORE_DEADLINE_MS = 3_000;

/** Named counters, each with its settings. Names are matched exactly, and numbers are exact to 2^63 - 1. */
export interface Counters {
  /** The keys among `names` (up to 1,000) that exist, in any order. */
  read(names: readonly string[]): Promise<KeyRecord[]>;
  /** Up to `limit` keys that follow `after` in the store's own order; `after` is '' for the first page. */
  list(after: string, limit: number): Promise<KeyRecord[]>;
  /** Stores the counter and its settings in one step. False if the key exists. It fails if part of one is left. */
  create(key: KeyRecord): Promise<boolean>;
  /** Stores those of the keys (up to 1,000) that have no counter. Whatever is left of one, such as a secret, stays. */
  recreate(keys: readonly KeyRecord[]): Promise<void>;
  /** Writes the fields that `changes` holds in one step. False if the key is gone, or no longer has this revision. */
  update(seen: Pick<KeyRecord, 'name' | 'revision'>, changes: KeyChanges): Promise<boolean>;
  /**
   * Adds `count` to the counter in one atomic step, and returns the first of the values that this reserves.
   * Changes nothing and returns undefined if they do not all fit under `max` and `last`, or the counter is missing
   * or negative.
   * A count of 0 is a probe: it reserves nothing, but needs the same rights and locks, whether or not the key exists.
   */
  claim(name: string, count: number, last?: bigint): Promise<bigint | undefined>;
  /** Raises the counter to `to` if it is lower, whatever `max` is. Does nothing if there is no such key. */
  raise(name: string, to: bigint): Promise<void>;
  /**
   * A value that `update` and `recreate` change, and `claim` and `raise` do not. Its cost does not grow with the keys.
   * It doubles as the health check, so it fails when the store could not safely take a claim.
   */
  changeToken(): Promise<string>;
}

/** A setting under which a store can lose a write that it has confirmed. */
export interface Hazard {
  /** What was found, naming the setting. */
  readonly problem: string;
  readonly remedy: string;
  /** One power cut can crash two stores at once, whereas each fails over on its own. */
  readonly strikesIn: 'crash' | 'failover';
}

/**
 * One of a fleet's stores. It connects on first use, and creates nothing before `prepare`.
 *
 * A write returns only once the store has committed it. Every call settles within `STORE_DEADLINE_MS`, and fails with
 * a `LeafmintError`. A write that fails may still have happened, or may happen later, and is never sent twice.
 */
export interface Store {
  /** What and where it is, for people to read. It holds no secret. */
  readonly label: string;
  /** Its URL, with no credentials. */
  readonly place: string;
  /** It is a file of this host. */
  readonly local: boolean;
  readonly registers: Registers;
  /** Only a fleet's first store has them, and ZooKeeper never does. */
  readonly counters?: Counters | undefined;
  /** The worker slots that format 1 kept outside the registers. */
  readonly format1Slots?: Registers | undefined;
  /** For a file: a number that most copies of it do not share. */
  inode?(): bigint;
  /** Creates the tables, nodes or files that are missing, and refuses those that are unfit. */
  prepare(): Promise<void>;
  /** The store's own clock, in milliseconds since 1970. */
  now(): Promise<number>;
  /** Equal for two stores that one restore would take back together. A directory's is its path, with a final slash. */
  serverId(): Promise<string>;
  hazards(): Promise<Hazard[]>;
  /** Returns promptly, even when the store does not answer. */
  close(): Promise<void>;
}

/** The first holds the counters. The second is the witness. */
export type Stores = readonly [first: Store] | readonly [first: Store, witness: Store];
