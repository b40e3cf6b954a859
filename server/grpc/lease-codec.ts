import { endianness } from 'node:os';
import type { LeaseResponse } from '../../core/generated/leafmint/v1/LeaseResponse.js';
import { countOf, type IdRange, type Ids, idsOf, isList } from '../../core/ranges.js';

/** The most scrambled IDs in a lease that is not packed, since each is then a range of its own and slow to write. */
export const MAX_UNPACKED_IDS = 1_000;

/** A lease's IDs, packed if the caller reads that and they are many that do not follow one another. */
export function leasedIds(parts: Ids[], acceptPacked: boolean): Pick<LeaseResponse, 'ranges' | 'packedIds'> {
  if (acceptPacked && (parts.some(isList) || (parts.length > 1 && countOf(parts) === parts.length))) {
    const bytes = Buffer.from(idsOf(parts).buffer);
    return { packedIds: endianness() === 'BE' ? bytes.swap64() : bytes };
  }
  return { ranges: parts.flatMap(rangesOf).map(({ start, count }) => ({ start: String(start), count })) };
}

function rangesOf(ids: Ids): IdRange[] {
  return isList(ids) ? Array.from(ids, (start) => ({ start, count: 1 })) : [ids];
}
