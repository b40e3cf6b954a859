/** The secret permutation of a scrambled key. It is fixed at creation and never leaves the server. */
export interface ScrambleSettings {
  /** 32 bytes in hex. */
  readonly secret: string;
  readonly first: bigint;
  readonly last: bigint;
}

/** How a key gives out its counter's values. It is fixed at creation. */
export type KeyKind =
  { readonly type: 'plain' } | { readonly type: 'strict' } | ({ readonly type: 'scrambled' } & ScrambleSettings);

/** What a key needs besides its counter. A row made by hand has `DEFAULT_SETTINGS`. */
export interface KeySettings {
  readonly step: number;
  /** 0 is no bound. */
  readonly maxStep: number;
  readonly description: string;
  readonly disabled: boolean;
  /** A node saw the counter go back. Only advancing the key clears this. */
  readonly halted: boolean;
  /** No ID at or below this may be issued, even from stock. */
  readonly floor: bigint;
  readonly kind: KeyKind;
}

export const DEFAULT_SETTINGS: KeySettings = {
  step: 1_000,
  maxStep: 0,
  description: '',
  disabled: false,
  halted: false,
  floor: 0n,
  kind: { type: 'plain' },
};

/** A key as it is stored. An edit by hand can leave any value here, so `defectOf` checks it before use. */
export interface KeyRecord extends KeySettings {
  readonly name: string;
  /** The highest value reserved so far. */
  readonly assigned: bigint;
  /** The highest value that may be issued; at most 2^63 - 1. */
  readonly max: bigint;
  /** Set when the stored form does not fit this type at all: a NULL, two rows with one name. */
  readonly defect?: string;
}

export type KeyChanges = Partial<
  Pick<KeyRecord, 'max' | 'step' | 'maxStep' | 'description' | 'disabled' | 'halted' | 'floor'>
>;

/**
 * Named counters. Names are matched exactly, and numbers are exact to 2^63 - 1.
 *
 * A write returns only once it is durable. Every call settles within a few seconds and fails with a
 * `LeafmintError`; a write that fails may still have happened, or may happen later, and is never sent twice.
 */
export interface CounterStore {
  /** The keys among `names` (up to 1,000) that exist, in any order. */
  read(names: readonly string[]): Promise<KeyRecord[]>;
  /** Up to `limit` keys that follow `after` in the store's own order; `after` is '' for the first page. */
  list(after: string, limit: number): Promise<KeyRecord[]>;
  /** Stores the counter and its settings in one transaction. False if the key exists. */
  create(key: KeyRecord): Promise<boolean>;
  /** Writes only the fields that `changes` holds. False if there is no such key. */
  update(name: string, changes: KeyChanges): Promise<boolean>;
  /**
   * Adds `count` to the counter in one atomic step, and returns the first of the values that this reserves.
   * Changes nothing and returns undefined if they do not all fit under `max`, or the counter is missing or negative.
   */
  claim(name: string, count: number): Promise<bigint | undefined>;
  /** Raises the counter to `to` if it is lower, whatever `max` is. Does nothing if there is no such key. */
  raise(name: string, to: bigint): Promise<void>;
  /**
   * A value that changes whenever a key's `max` or settings do, and not on `claim` or `raise`.
   * It doubles as the health check, so it fails when the store could not safely take a claim.
   */
  revision(): Promise<string>;
}
