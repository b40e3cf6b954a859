import { endianness } from 'node:os';

/** Where each half of an ID stands in its pair of words. */
export const [HIGH_WORD, LOW_WORD] = endianness() === 'LE' ? [1, 0] : [0, 1];

/** The same memory as pairs of 32-bit words, which unlike bigints are read with no allocation. */
export function wordsOf(ids: BigInt64Array): Uint32Array {
  return new Uint32Array(ids.buffer, ids.byteOffset, 2 * ids.length);
}
