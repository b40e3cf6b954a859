import type { IdRange } from '../../client/core/ranges.js';

// Writes the replies that hold IDs straight from their ranges, several times faster than from an array of IDs.

const FIELD_1_VARINT = 0x08;
const FIELD_1_PACKED = 0x0a;
const MORE = 0x80;
const LOW_BITS = 0x7f;
const MAX_VARINT_BYTES = 9;
/** Room for a tag and a length. */
const HEAD_BYTES = 6;

/** A message whose field 1 is one `int64`. */
export function encodeId(ranges: readonly IdRange[]): Buffer {
  const bytes = Buffer.allocUnsafe(1 + MAX_VARINT_BYTES);
  bytes[0] = FIELD_1_VARINT;
  return bytes.subarray(0, writeVarint(bytes, 1, (ranges[0] as IdRange).start));
}

/** A message whose field 1 is a packed `repeated int64`. */
export function encodeIds(ranges: readonly IdRange[]): Buffer {
  let capacity = HEAD_BYTES;
  for (const range of ranges) capacity += range.count * MAX_VARINT_BYTES;
  const bytes = Buffer.allocUnsafe(capacity);
  let end = HEAD_BYTES;
  for (const range of ranges) end = writeRange(bytes, end, range);

  const length = end - HEAD_BYTES;
  const start = HEAD_BYTES - 1 - Math.ceil((32 - Math.clz32(length)) / 7);
  bytes[start] = FIELD_1_PACKED;
  writeVarint(bytes, start + 1, BigInt(length));
  return bytes.subarray(start, end);
}

/** IDs come in runs of up to 128 that differ in their first byte only, so each run is one varint, repeated. */
function writeRange(bytes: Buffer, at: number, { start, count }: IdRange): number {
  let end = at;
  for (let written = 0; written < count; ) {
    const first = end;
    end = writeVarint(bytes, first, start + BigInt(written));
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

function writeVarint(bytes: Buffer, at: number, value: bigint): number {
  let low = Number(value & 0xfff_ffffn);
  let high = Number(value >> 28n);
  let end = at;
  while (high > 0 || low > LOW_BITS) {
    bytes[end++] = (low & LOW_BITS) | MORE;
    low = (low >>> 7) | ((high & LOW_BITS) << 21);
    high = Math.floor(high / 128);
  }
  bytes[end] = low;
  return end + 1;
}
