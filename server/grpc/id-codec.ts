import { type IdRange, type Ids, isList } from '../../core/ranges.js';
import { HIGH_WORD, LOW_WORD, wordsOf } from '../ids/words.js';

// Writes the replies that hold IDs straight from their ranges, several times faster than from an array of IDs.

const FIELD_1_VARINT = 0x08;
const FIELD_1_PACKED = 0x0a;
const MAX_HEADER_BYTES = 6;
const MAX_VARINT_BYTES = 9;
const MORE = 0x80;
const LOW_BITS = 0x7f;
/** The values from which a varint takes 2 bytes, 3 bytes, and so on to 9. */
const WIDER_FROM = [7n, 14n, 21n, 28n, 35n, 42n, 49n, 56n].map((bits) => 1n << bits);

/** Splits an ID into halves, since bigint arithmetic allocates at every step. */
const halves = new DataView(new ArrayBuffer(8));

/** A message whose field 1 is one `int64`. */
export function encodeId(ranges: readonly Ids[]): Buffer {
  const range = ranges[0] as IdRange;
  const bytes = Buffer.allocUnsafe(1 + sizeOf(range));
  bytes[0] = FIELD_1_VARINT;
  writeRange(bytes, 1, range);
  return bytes;
}

/** A message whose field 1 is a packed `repeated int64`. */
export function encodeIds(parts: readonly Ids[]): Buffer {
  // Measuring a list would take as long as writing it. So the IDs are written first, and the header before them.
  let room = MAX_HEADER_BYTES;
  for (const part of parts) room += isList(part) ? part.length * MAX_VARINT_BYTES : sizeOf(part);
  const bytes = Buffer.allocUnsafe(room);
  let end = MAX_HEADER_BYTES;
  for (const part of parts) end = isList(part) ? writeList(bytes, end, part) : writeRange(bytes, end, part);
  const length = end - MAX_HEADER_BYTES;
  const start = MAX_HEADER_BYTES - 1 - Math.ceil((32 - Math.clz32(length | 1)) / 7);
  bytes[start] = FIELD_1_PACKED;
  writeVarint(bytes, start + 1, 0, length);
  return bytes.subarray(start, end);
}

function writeList(bytes: Buffer, at: number, ids: BigInt64Array): number {
  const words = wordsOf(ids);
  let end = at;
  for (let word = 0; word < words.length; word += 2) {
    end = writeVarint(bytes, end, words[word + HIGH_WORD] as number, words[word + LOW_WORD] as number);
  }
  return end;
}

/** In bytes, as varints. */
function sizeOf({ start, count }: IdRange): number {
  let size = count;
  for (const threshold of WIDER_FROM) {
    const below = start >= threshold ? 0 : Number(threshold - start);
    if (below >= count) break;
    size += count - below;
  }
  return size;
}

/** IDs come in runs of up to 128 that differ in their first byte only, so each run is one varint, repeated. */
function writeRange(bytes: Buffer, at: number, { start, count }: IdRange): number {
  let end = at;
  for (let written = 0; written < count; ) {
    const first = end;
    halves.setBigUint64(0, written === 0 ? start : start + BigInt(written));
    end = writeVarint(bytes, first, halves.getUint32(0), halves.getUint32(4));
    const width = end - first;
    const lowByte = bytes[first] as number;
    const run = Math.min(count - written, MORE - (lowByte & LOW_BITS));
    for (let filled = width; filled < run * width; filled *= 2) {
      bytes.copyWithin(first + filled, first, first + Math.min(filled, run * width - filled));
    }
    for (let offset = 1; offset < run; offset++) bytes[first + offset * width] = lowByte + offset;
    end = first + run * width;
    written += run;
  }
  return end;
}

function writeVarint(bytes: Buffer, at: number, highHalf: number, lowHalf: number): number {
  let high = highHalf;
  let low = lowHalf;
  let end = at;
  while (high > 0 || low > LOW_BITS) {
    bytes[end++] = (low & LOW_BITS) | MORE;
    low = ((low >>> 7) | (high << 25)) >>> 0;
    high >>>= 7;
  }
  bytes[end] = low;
  return end + 1;
}
