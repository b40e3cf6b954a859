import type { Region } from '../ids/segment/region.js';
import type { KeyPairs } from './key-pairs.js';
import type { FleetSettings } from './record.js';

/** Undefined for a fleet that has the whole ID space. */
export function regionOfFleet({ layout, datacenter }: FleetSettings): Region | undefined {
  return layout.datacenterBits > 0 ? { index: datacenter, count: 2 ** layout.datacenterBits } : undefined;
}

/** Sets the keys of format 1 apart from rows that are made by hand later, which are regional. */
export async function recordOlderKeys(pairs: KeyPairs): Promise<void> {
  for await (const page of pairs.pages()) {
    for (const { row } of page) {
      if (row?.region === 'unstated') await pairs.counters.update(row, { region: 'older', revision: row.revision + 1 });
    }
  }
}
