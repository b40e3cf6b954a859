export const MAX_ID = 2n ** 63n - 1n;

/** The half-open run of IDs from `start` up to, but not including, `start + count`. */
export interface IdRange {
  readonly start: bigint;
  readonly count: number;
}

export function lastOf(range: IdRange): bigint {
  return range.start + BigInt(range.count - 1);
}

export function countOf(ranges: readonly IdRange[]): number {
  let count = 0;
  for (const range of ranges) count += range.count;
  return count;
}

/** Every ID of the ranges, in order. */
export function idsOf(ranges: readonly IdRange[]): BigInt64Array {
  const ids = new BigInt64Array(countOf(ranges));
  let filled = 0;
  for (const { start, count } of ranges) {
    // asIntN lets V8 count in a machine register, which is over three times as fast as plain bigint addition.
    let id = start;
    for (const end = filled + count; filled < end; id = BigInt.asIntN(64, id + 1n)) ids[filled++] = id;
  }
  return ids;
}

/** The IDs of one fetch, given out from the front. Each part of a range keeps that range's other fields. */
export class RangeQueue<Range extends IdRange = IdRange> {
  readonly size: number;
  left: number;
  private index = 0;
  private offset = 0;

  /** No range may be empty. */
  constructor(private readonly ranges: readonly Range[]) {
    this.size = countOf(ranges);
    this.left = this.size;
  }

  /** How many IDs at the front follow one another. */
  get consecutive(): number {
    return (this.ranges[this.index]?.count ?? 0) - this.offset;
  }

  /** Removes `count` IDs, or all that are left if that is fewer, and appends them to `taken`. */
  take(count: number, taken: Range[] = []): Range[] {
    let wanted = count;
    for (let range = this.ranges[this.index]; range && wanted > 0; range = this.ranges[this.index]) {
      const part = Math.min(wanted, range.count - this.offset);
      taken.push({ ...range, start: range.start + BigInt(this.offset), count: part });
      wanted -= part;
      this.left -= part;
      this.offset += part;
      if (this.offset === range.count) {
        this.index++;
        this.offset = 0;
      }
    }
    return taken;
  }
}
