import { HIGH_WORD, LOW_WORD, wordsOf } from './words.js';

// Decimal lines of IDs that do not follow one another. Each is split into millions and the rest, which are both exact
// as numbers: that is several times as fast as formatting a bigint.

const MILLION = 1_000_000;
const WORD_MILLIONS = Math.floor(2 ** 32 / MILLION);
const WORD_REST = 2 ** 32 % MILLION;
const ZERO = 0x30;
const LINE_FEED = 0x0a;

export function lengthOfList(ids: BigInt64Array): number {
  const words = wordsOf(ids);
  let length = ids.length;
  for (let word = 0; word < words.length; word += 2) {
    const low = words[word + LOW_WORD] as number;
    length += widthOf(millionsIn(words[word + HIGH_WORD] as number, low), low);
  }
  return length;
}

/** Returns where the lines end. */
export function writeList(text: Buffer, at: number, ids: BigInt64Array): number {
  const words = wordsOf(ids);
  let start = at;
  for (let word = 0; word < words.length; word += 2) {
    const high = words[word + HIGH_WORD] as number;
    const low = words[word + LOW_WORD] as number;
    const millions = millionsIn(high, low);
    const trillions = Math.floor(millions / MILLION);
    const end = start + widthOf(millions, low);
    writeDigits(text, start, end - 12, trillions);
    writeDigits(text, Math.max(start, end - 12), end - 6, millions - trillions * MILLION);
    writeDigits(
      text,
      Math.max(start, end - 6),
      end,
      high * WORD_REST + low - (millions - high * WORD_MILLIONS) * MILLION,
    );
    text[end] = LINE_FEED;
    start = end + 1;
  }
  return start;
}

function millionsIn(high: number, low: number): number {
  return high * WORD_MILLIONS + Math.floor((high * WORD_REST + low) / MILLION);
}

/** An ID with no millions is its low word. */
function widthOf(millions: number, low: number): number {
  let width = millions > 0 ? 7 : 1;
  for (let bound = 10, value = millions || low; value >= bound; bound *= 10) width++;
  return width;
}

function writeDigits(text: Buffer, start: number, end: number, value: number): void {
  for (let at = end - 1, rest = value | 0; at >= start; at--) {
    const tens = (rest / 10) | 0;
    text[at] = ZERO + rest - 10 * tens;
    rest = tens;
  }
}
