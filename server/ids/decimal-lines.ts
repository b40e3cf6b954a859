import { type IdRange, lastOf } from '../../core/ranges.js';

const ZERO = 0x30;
const NINE = 0x39;

/** The IDs in decimal, each followed by a line feed. */
export function decimalLines(ranges: readonly IdRange[]): Buffer {
  let capacity = 0;
  for (const range of ranges) capacity += range.count * (lastOf(range).toString().length + 1);
  const text = Buffer.allocUnsafe(capacity);
  let end = 0;
  for (const { start, count } of ranges) {
    let width = text.write(`${start}\n`, end, 'latin1');
    end += width;
    // Each line is the one before plus one, which is many times faster than formatting a bigint.
    for (let offset = 1; offset < count; offset++) {
      for (let at = end; at < end + width; at++) text[at] = text[at - width] as number;
      let digit = end + width - 2;
      while (digit >= end && text[digit] === NINE) text[digit--] = ZERO;
      if (digit >= end) text[digit] = (text[digit] as number) + 1;
      else width = text.write(`${start + BigInt(offset)}\n`, end, 'latin1');
      end += width;
    }
  }
  return text.subarray(0, end);
}
