/** Regions take turns at blocks of this many IDs. It is a storage format: every region must count alike, for ever. */
export const BLOCK = 1_000;

const BIG_BLOCK = BigInt(BLOCK);

/** One of `count` fleets that share an ID space. The value v is that of region `floor(v / BLOCK) % count`. */
export interface Region {
  readonly index: number;
  readonly count: number;
  /** Only for a key that was made regional: no region had gone past this ID by then. */
  readonly above?: bigint | undefined;
}

/**
 * Whether a key keeps to a region's blocks. `whole` was asked not to, and `older` is from before keys could.
 * A row made by hand is `unstated`, and follows its fleet.
 */
export type KeyRegion = Region | 'whole' | 'older' | 'unstated';

export function isRegion(region: KeyRegion | undefined): region is Region {
  return typeof region === 'object';
}

export function sameShare(a: Region | undefined, b: Region | undefined): boolean {
  return a?.index === b?.index && a?.count === b?.count;
}

/** Which of the regions has this value. */
export function ownerOf(value: bigint, { count }: Region): number {
  return Number((value / BIG_BLOCK) % BigInt(count));
}

/** A region's values from 0 up, and the rank of each among them. With no region, every value is its own rank. */
export class Share {
  /** Any run of this many values holds exactly `BLOCK` of the region's. */
  readonly cycle: bigint;
  private readonly offset: bigint;

  constructor(readonly region: Region | undefined) {
    this.cycle = region ? BigInt(region.count) * BIG_BLOCK : BIG_BLOCK;
    this.offset = region ? BigInt(region.index) * BIG_BLOCK : 0n;
  }

  /** How many of its values lie below this one. */
  rankOf(value: bigint): bigint {
    if (!this.region) return value;
    const into = (value % this.cycle) - this.offset;
    return (value / this.cycle) * BIG_BLOCK + (into < 0n ? 0n : into < BIG_BLOCK ? into : BIG_BLOCK);
  }

  valueAt(rank: bigint): bigint {
    return this.region ? (rank / BIG_BLOCK) * this.cycle + this.offset + (rank % BIG_BLOCK) : rank;
  }

  has(value: bigint): boolean {
    return this.valueAt(this.rankOf(value)) === value;
  }
}
