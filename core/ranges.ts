export const MAX_ID = 2n ** 63n - 1n;

/** The half-open run of IDs from `start` up to, but not including, `start + count`. */
export interface IdRange {
  readonly start: bigint;
  readonly count: number;
}

/** Some IDs: a range, or a list of IDs that do not follow one another. A draw of one ID gives a range. */
export type Ids = IdRange | BigInt64Array;

export function isList(ids: Ids): ids is BigInt64Array {
  return ids instanceof BigInt64Array;
}

export function lastOf(range: IdRange): bigint {
  return range.start + BigInt(range.count - 1);
}

export function greaterOf(a: bigint, b: bigint): bigint {
  return a > b ? a : b;
}

export function countOf(parts: readonly Ids[]): number {
  let count = 0;
  for (const part of parts) count += sizeOf(part);
  return count;
}

/** Every ID of the parts, in order. */
export function idsOf(parts: readonly Ids[]): BigInt64Array {
  const ids = new BigInt64Array(countOf(parts));
  let filled = 0;
  for (const part of parts) {
    if (isList(part)) ids.set(part, filled);
    else spellOut(part, ids, filled);
    filled += sizeOf(part);
  }
  return ids;
}

function spellOut({ start, count }: IdRange, ids: BigInt64Array, from: number): void {
  // asIntN and `| 0` let V8 count in machine registers, which is several times as fast as plain bigint addition.
  for (let at = 0, end = count | 0; at < end; at++) ids[from + at] = BigInt.asIntN(64, start + BigInt(at));
}

function sizeOf(ids: Ids): number {
  return isList(ids) ? ids.length : ids.count;
}

/** Cuts the parts into slices of `size` IDs, and a last one of the rest. */
export function slicesOf(parts: readonly IdRange[], size: number): Generator<IdRange[]>;
export function slicesOf(parts: readonly Ids[], size: number): Generator<Ids[]>;
export function* slicesOf(parts: readonly Ids[], size: number): Generator<Ids[]> {
  let slice: Ids[] = [];
  let room = size;
  for (const part of parts) {
    for (let at = 0, end = sizeOf(part); at < end; ) {
      const count = Math.min(room, end - at);
      slice.push(isList(part) ? part.subarray(at, at + count) : { start: part.start + BigInt(at), count });
      at += count;
      room -= count;
      if (room > 0) continue;
      yield slice;
      [slice, room] = [[], size];
    }
  }
  if (slice.length > 0) yield slice;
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
