import { countOf, type IdRange, idsOf } from '../core/ranges.js';

/** The IDs of a lease that are given one by one, because they do not follow one another or have a text. */
export interface IdList {
  readonly ids: BigInt64Array;
  readonly texts: Pick<readonly string[], 'at' | 'length'> | undefined;
}

/** A lease's texts, cut out only when they are drawn. Millions of strings in stock would keep the collector busy. */
export class Lines {
  readonly length: number;
  /** Where each line starts, and where one more would. */
  private readonly starts: Uint32Array;

  constructor(private readonly text: string) {
    const starts = [0];
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
    this.starts = new Uint32Array(starts);
    this.length = starts.length - 1;
  }

  at(place: number): string {
    return this.text.slice(this.starts[place], (this.starts[place + 1] as number) - 1);
  }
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
    const listed = range.list?.texts;
    const first = Number(range.start);
    if (listed) for (let at = first; at < first + range.count; at++) texts[filled++] = listed.at(at) as string;
    else for (const id of idsIn([range])) texts[filled++] = String(id);
  }
  return texts;
}
