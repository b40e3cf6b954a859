import { countOf, type IdRange, idsOf } from '../core/ranges.js';

/** The IDs of a lease that are given one by one, because they do not follow one another or have a text. */
export interface IdList {
  readonly ids: BigInt64Array;
  readonly texts: readonly string[] | undefined;
}

/** Without a list, a range of IDs. With one, a range of places in that list. */
export interface LeasedRange extends IdRange {
  readonly list: IdList | undefined;
}

export function idsIn(ranges: readonly LeasedRange[]): BigInt64Array {
  const ids = idsOf(ranges);
  let filled = 0;
  for (const { start, count, list } of ranges) {
    if (list) ids.set(list.ids.subarray(Number(start), Number(start) + count), filled);
    filled += count;
  }
  return ids;
}

/** A formatted key's texts, and for any other key the decimals. */
export function textsIn(ranges: readonly LeasedRange[]): string[] {
  const texts = new Array<string>(countOf(ranges));
  let filled = 0;
  for (const range of ranges) {
    const listed = range.list?.texts?.slice(Number(range.start), Number(range.start) + range.count);
    for (const text of listed ?? idsIn([range])) texts[filled++] = String(text);
  }
  return texts;
}
