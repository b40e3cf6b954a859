import { type IdRange, lastOf } from '../../core/ranges.js';

export const LEAST_DRAWS = 20;

/** A call that got IDs. */
export interface Draw {
  readonly process: string;
  /** '' for Snowflake. */
  readonly key: string;
  readonly ranges: IdRange[];
  /** How many draws had returned when this one began. */
  readonly drawsBefore: number;
  /** When it returned, by the true time and by its Snowflake generator's clock. */
  readonly atMs: number;
  readonly generatorMs: number;
  /** Where that generator's grant began. */
  readonly grantedFromMs: number;
}

export type Kind =
  | 'repeat'
  | 'shared time'
  | 'not mended'
  | 'lost setting'
  | 'not scrambled'
  | 'slip accepted'
  | 'out of bounds'
  | 'out of order'
  | 'gap'
  | 'ahead of time'
  | 'wrong count'
  | 'internal error'
  | 'no progress'
  | 'too little traffic';

/** A broken promise. */
export class Violation extends Error {
  constructor(
    readonly kind: Kind,
    detail: string,
  ) {
    super(`${kind}: ${detail}`);
  }
}

/** Each range of the key but the lowest, with the last ID of the range below it. */
function* neighbours(draws: Draw[], key: string): Generator<{ start: bigint; lastBelow: bigint; who: string }> {
  const ranges = draws
    .filter((draw) => draw.key === key)
    .flatMap(({ ranges, process }) => ranges.map((range) => ({ range, process })))
    .sort((a, b) => (a.range.start < b.range.start ? -1 : 1));
  let below: (typeof ranges)[number] | undefined;
  for (const next of ranges) {
    if (below)
      yield { start: next.range.start, lastBelow: lastOf(below.range), who: `${below.process}, ${next.process}` };
    below = next;
  }
}

export function checkNoRepeat(draws: Draw[], key: string): void {
  for (const { start, lastBelow, who } of neighbours(draws, key)) {
    if (start <= lastBelow) throw new Violation('repeat', `${key} ${start} went out twice (${who})`);
  }
}

export function checkNoGap(draws: Draw[], key: string): void {
  for (const { start, lastBelow } of neighbours(draws, key)) {
    if (start > lastBelow + 1n) throw new Violation('gap', `${key} went from ${lastBelow} to ${start}`);
  }
}

/** Both ends are included. */
export function checkBounds(draws: Draw[], key: string, first: bigint, last: bigint): void {
  for (const range of draws.flatMap((draw) => (draw.key === key ? draw.ranges : []))) {
    if (range.start < first || lastOf(range) > last) {
      throw new Violation('out of bounds', `${range.count} of ${key} from ${range.start} leave ${first} to ${last}`);
    }
  }
}

/** Among the draws that `counts`, IDs rise within each, and lie above those of all that returned before it began. */
export function checkOrder(draws: Draw[], counts: (draw: Draw) => boolean): void {
  const highestAfter = [-1n];
  let highest = -1n;
  for (const draw of draws) {
    let before = highestAfter[draw.drawsBefore] as bigint;
    for (const range of counts(draw) ? draw.ranges : []) {
      if (range.start <= before)
        throw new Violation('out of order', `${draw.process} gave ${range.start} after ${before}`);
      before = lastOf(range);
      if (before > highest) highest = before;
    }
    highestAfter.push(highest);
  }
}

/** A run that gave out next to nothing would pass every other check. */
export function checkTraffic(draws: Draw[]): void {
  if (draws.length < LEAST_DRAWS) throw new Violation('too little traffic', `only ${draws.length} calls got IDs`);
}
