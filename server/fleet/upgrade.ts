import { sleep } from '../../core/clock.js';
import { copyMarks, fill, mendKeys, mendWorkers, type Progress } from './fill.js';
import { type Fleet, TRUST_MS } from './fleet.js';
import { FORMAT_1_MARKS, recordImports, stampFormat, withFormat1Marks } from './format-1.js';
import { KeyPairs } from './key-pairs.js';
import { KEYS_FOLDER, Marks } from './marks.js';
import { recordOlderKeys, regionOfFleet } from './regions.js';
import { readFolder } from './registers.js';
import { slotStoresOf } from './workers.js';

/**
 * Ends a mixed fleet: shuts format-1 servers out, and copies what they reserved to where this release looks.
 * It may be cut short and run again. False if there was nothing to do.
 */
export async function upgrade(fleet: Fleet, progress?: Progress, waitMs = TRUST_MS): Promise<boolean> {
  const { stores, clock } = fleet;
  const [first, witness] = stores;
  const { format1 } = fleet.record ?? (await fleet.check());
  if (!format1?.mixed) return false;
  for (const store of stores) await stampFormat(store);
  await sleep(clock, waitMs); // They look at the stores every 3 s.
  await fleet.check();

  if (first.counters) {
    const marks =
      witness &&
      new Marks(
        withFormat1Marks(witness.registers, () => fleet.record),
        clock,
      );
    const pairs = new KeyPairs(first.counters, marks);
    await recordImports(first, pairs);
    await mendKeys(pairs, progress);
    // Format 1's marks stop counting below, and the first store may be restored right then.
    if (witness && marks) await copyMarks(marks, new Marks(witness.registers, clock), () => {});
    if (regionOfFleet(await fleet.check())) await recordOlderKeys(pairs);
  }
  // A mark whose key the first store has lost is all that keeps that key's IDs from being given again.
  for (const [name, { value }] of witness && format1.tree ? await readFolder(witness.registers, FORMAT_1_MARKS) : []) {
    await witness?.registers.swap(`${KEYS_FOLDER}/${name}`, undefined, value);
  }
  await mendWorkers(slotStoresOf(fleet));
  await fleet.revise(() => ({ notBeforeMs: fleet.notBeforeMs, format1: { ...format1, mixed: false } }));
  await fill(stores, clock);
  return true;
}
