import { LeafmintError } from '../../core/errors.js';
import { printable } from '../cli/printable.js';
import type { StoreFlags } from '../cli/store-flags.js';
import type { CounterStore } from '../ids/segment/counter-store.js';
import { pagesOfKeys } from '../ids/segment/key-admin.js';
import { defectOf } from '../ids/segment/key-rules.js';
import { raiseMark } from '../ids/segment/witnessed-ledger.js';
import { FORGOTTEN_REACH_MS, STOPPED_REACH_MS } from '../ids/snowflake/reservation.js';
import type { Tree } from '../stores/zookeeper/tree.js';
import { ZooKeeperWitness } from '../stores/zookeeper/witness.js';
import { openStores, type Stores } from './open-stores.js';
import { readStoreSettings } from './store-settings.js';

/** Makes stores that have forgotten reservations safe to use again, by holding Snowflake back until those are over. */
export async function reseed(flags: StoreFlags & { allStopped?: boolean }): Promise<void> {
  const settings = readStoreSettings(flags);
  const { allStopped = false } = flags;
  if (settings.counters?.kind === 'embedded' && !allStopped) {
    throw new LeafmintError(
      'INVALID_ARGUMENT',
      "give the servers' store flags: --mysql, --redis or --zookeeper; or for the embedded store, --all-stopped",
    );
  }
  const stores = await openStores(settings);
  try {
    const { primary, fleet, tree, workers } = stores;
    await checkChange(stores, allStopped);
    const holdBackMs = allStopped ? STOPPED_REACH_MS : FORGOTTEN_REACH_MS;
    const record = await tree?.reseed(holdBackMs, async () => primary && copyMarks(primary.counters, tree), allStopped);
    const notBeforeMs = record?.notBeforeMs ?? ((await workers?.slots.now()) ?? Date.now()) + holdBackMs;
    await fleet?.reseed(notBeforeMs);
    const unwitnessed = tree ? '' : 'If the counters were restored, run `leafmint keys advance` on every key first. ';
    const segments = primary ? `Segment IDs resume now. ${unwitnessed}` : '';
    const snowflake = workers ? `Snowflake IDs resume at ${new Date(notBeforeMs).toISOString()}.` : '';
    console.log(`Re-seeded. ${segments}${snowflake}`.trim());
  } finally {
    await stores.close();
  }
}

async function checkChange({ fleet }: Stores, allStopped: boolean): Promise<void> {
  const layout = await fleet?.layoutDifference();
  if (layout) throw new LeafmintError('FAILED_PRECONDITION', layout);
  if (allStopped || !(await fleet?.setUpDifference())) return;
  throw new LeafmintError(
    'FAILED_PRECONDITION',
    "these flags differ from the fleet's in --zookeeper or --worker-id: to change it, stop every node and add --all-stopped",
  );
}

/** Gives every key a mark again, so that a later rollback of the counter store is still healed. */
async function copyMarks(counters: CounterStore, tree: Tree): Promise<void> {
  const witness = new ZooKeeperWitness(tree.nodes, async () => {});
  for await (const page of pagesOfKeys(counters)) {
    const sound = page.filter((key) => !defectOf(key));
    await Promise.all(sound.map((key) => raiseMark(witness, key, key.assigned).catch(skipRefusedKey)));
  }
}

function skipRefusedKey(error: LeafmintError): void {
  if (error.code !== 'FAILED_PRECONDITION') throw error;
  console.error(`leafmint: ${printable(error.message)}`);
}
