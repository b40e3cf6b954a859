import { systemClock } from '../../core/clock.js';
import { GeneratorClock } from '../ids/snowflake/generator-clock.js';
import { FORGOTTEN_REACH_MS, type StoreGuard } from '../ids/snowflake/reservation.js';
import type { SlotStore } from '../ids/snowflake/slot-store.js';
import type { Stores } from './open-stores.js';
import type { WorkerSettings } from './store-settings.js';

/** What stands between a node and a store of worker IDs that has forgotten reservations. */
export function workerGuard(
  { primary, fleet, tree }: Stores,
  kind: WorkerSettings['kind'],
  slots: SlotStore,
): StoreGuard {
  const slotTree = kind === 'zookeeper' ? tree : undefined;
  let joined = false;

  // Only now is the layout recorded, so that a start which fails earlier leaves nothing behind.
  const join = async (): Promise<void> => {
    // A fixed worker ID has no store clock of its own, and one start far ahead would use its future up.
    const database = kind === 'fixed' ? primary?.slots : undefined;
    if (database) await new GeneratorClock(systemClock, () => {}).follow(() => database.now());
    await fleet?.join();
    joined = true;
  };

  return {
    async notBefore() {
      const treeNotBeforeMs = (await slotTree?.verify())?.notBeforeMs ?? 0;
      if (!joined) await join();
      // The slots and the hold-back are in one store here, so this adds no dependency. Its failure shows in the renewal.
      if (kind === 'mysql') await fleet?.check().catch(() => {});
      return Math.max(treeNotBeforeMs, fleet?.notBefore() ?? 0);
    },
    async reportForgetting() {
      if (slotTree) await slotTree.reportLoss();
      else await fleet?.holdBack((await slots.now()) + FORGOTTEN_REACH_MS);
    },
  };
}
