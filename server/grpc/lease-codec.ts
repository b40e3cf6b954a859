import { endianness } from 'node:os';
import type { LeaseResponse } from '../../core/generated/leafmint/v1/LeaseResponse.js';
import { countOf, type IdRange, idsOf } from '../../core/ranges.js';

/** The most scrambled IDs in a lease that is not packed, since each is then a range of its own and slow to write. */
export const MAX_UNPACKED_IDS = 1_000;

/** A lease's IDs, packed if the caller reads that and most of them do not follow one another. */
export function leasedIds(ranges: IdRange[], acceptPacked: boolean): Pick<LeaseResponse, 'ranges' | 'packedIds'> {
  if (!acceptPacked || countOf(ranges) >= 2 * ranges.length - 1) {
    return { ranges: ranges.map(({ start, count }) => ({ start: String(start), count })) };
  }
  const bytes = Buffer.from(idsOf(ranges).buffer);
  return { packedIds: endianness() === 'BE' ? bytes.swap64() : bytes };
}
