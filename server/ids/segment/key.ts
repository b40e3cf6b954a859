import type { FormatSpec } from '../format/format.js';
import type { KeyRegion } from './region.js';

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
  /** Rises with every change, so that the stores can tell which of them has the later settings. */
  readonly revision: number;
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
  /** What its IDs look like as text. It is fixed at creation. */
  readonly format: FormatSpec | null;
  /** Once it is a region, it stays one. */
  readonly region: KeyRegion;
  /** Who changed it last, as server/audit writes that. No ID depends on it, so the witness has no copy. */
  readonly lastChange?: string | undefined;
  /** What `formOf` gave when the key was first seen. A key whose kind no longer gives that is refused. */
  readonly form?: string | undefined;
  /** For a key that an import made: the IDs above this belong to the system that it came from. */
  readonly importedMax?: bigint | undefined;
  /** The counter that it came from, and where that is. Format 1 did not record it. */
  readonly importedFrom?: string | undefined;
}

export const DEFAULT_SETTINGS: KeySettings = {
  revision: 0,
  step: 1_000,
  maxStep: 0,
  description: '',
  disabled: false,
  halted: false,
  floor: 0n,
  kind: { type: 'plain' },
  format: null,
  region: 'unstated',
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

export type KeyChanges = Partial<KeySettings & Pick<KeyRecord, 'max'>>;
