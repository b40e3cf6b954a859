import { type Ids, isList } from '../../core/ranges.js';
import { lengthOfList, writeList } from './decimal-list.js';

export const MAX_LINE_BYTES = 20;

const ZERO = 0x30;
/** IDs come in runs of up to this many that differ in their last three digits only. */
const RUN = 1_000;

/** The IDs in decimal, each followed by a line feed. They are written to the start of `room`. */
export function decimalLines(parts: readonly Ids[], room: Buffer = Buffer.allocUnsafe(lengthOfLines(parts))): Buffer {
  let end = 0;
  for (const part of parts) {
    if (isList(part)) {
      end = writeList(room, end, part);
      continue;
    }
    const { start, count } = part;
    for (let written = 0; written < count; ) {
      const digits = `${written === 0 ? start : start + BigInt(written)}`;
      const width = room.write(`${digits}\n`, end, 'latin1');
      const run = count - written === 1 || digits.length < 3 ? 1 : countOn(room, end, width, count - written);
      end += run * width;
      written += run;
    }
  }
  return room.subarray(0, end);
}

export function lengthOfLines(parts: readonly Ids[]): number {
  let length = 0;
  for (const part of parts) {
    if (isList(part)) {
      length += lengthOfList(part);
      continue;
    }
    const { start, count } = part;
    for (let counted = 0, digits = `${start}`.length; counted < count; digits++) {
      const fitting = count === 1 ? 1 : Math.min(count, Number(10n ** BigInt(digits) - start));
      length += (fitting - counted) * (digits + 1);
      counted = fitting;
    }
  }
  return length;
}

/**
 * Copies the line at `at` for the rest of its run, and sets the last digits of each copy: many times faster than
 * formatting bigints. Returns how many lines there now are.
 */
function countOn(text: Buffer, at: number, width: number, most: number): number {
  const hundreds = at + width - 4;
  const first = Number(text.toString('latin1', hundreds, hundreds + 3));
  const run = Math.min(most, RUN - first);
  text.fill(text.subarray(at, at + width), at + width, at + run * width);
  for (let value = first + 1, digit = hundreds + width; value < first + run; value++, digit += width) {
    text[digit] = ZERO + ((value / 100) | 0);
    text[digit + 1] = ZERO + (((value / 10) | 0) % 10);
    text[digit + 2] = ZERO + (value % 10);
  }
  return run;
}
