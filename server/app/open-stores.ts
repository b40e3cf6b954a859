import { Fleet } from '../fleet/fleet.js';
import type { SlotStore } from '../ids/snowflake/slot-store.js';
import { localTreeFact, TREE_FACT } from '../stores/names.js';
import type { Store } from '../stores/store.js';
import type { Tree } from '../stores/zookeeper/tree.js';
import type { CounterSettings, StoreSettings } from './store-settings.js';

// Each driver is loaded only if it is used, which keeps the start quick and the process small.

export interface Stores {
  /** Holds the counters. Absent when segments are off. */
  primary: Store | undefined;
  /** What the nodes on `primary` have agreed on. */
  fleet: Fleet | undefined;
  tree: Tree | undefined;
  /** Absent when Snowflake is off. */
  workers: { slots: SlotStore; label: string } | undefined;
  close(): Promise<void>;
}

/** Fails if the counter store cannot be opened. ZooKeeper is not reached until it is first used. */
export async function openStores(settings: StoreSettings): Promise<Stores> {
  const { counters, zookeeper, workers, layout } = settings;
  const primary = counters && (await openCounters(counters, settings));
  const needsLocal = counters?.kind !== 'embedded' && (!primary || workers?.kind === 'fixed');
  const local = needsLocal ? await openCounters({ kind: 'embedded' }, settings) : undefined;
  const tree = zookeeper && (await openTree(zookeeper, settings, (primary ?? local) as Store));

  const slotHome = workers?.kind === 'fixed' ? (local ?? primary) : primary;
  const snowflake = workers && {
    layout: layout.toString(),
    source: counters?.kind === 'embedded' ? ('embedded' as const) : workers.kind,
  };
  const file = counters?.kind === 'embedded' ? primary?.id : undefined;
  return {
    primary,
    fleet: primary && new Fleet(primary.facts, { witnessed: tree !== undefined, snowflake, file }),
    tree,
    workers:
      workers?.kind === 'zookeeper' && tree
        ? await workersIn(tree)
        : workers && slotHome?.slots && { slots: slotHome.slots, label: slotHome.label },
    async close() {
      await Promise.all([primary?.close(), local?.close()]);
      tree?.nodes.close();
    },
  };
}

export function labelOf(tree: Tree): string {
  return `ZooKeeper at ${tree.nodes.address.label}`;
}

async function openCounters(counters: CounterSettings, { dataDir, zookeeper }: StoreSettings): Promise<Store> {
  switch (counters.kind) {
    case 'mysql':
      return (await import('../stores/mysql/open.js')).openMysql(counters);
    case 'redis':
      return (await import('../stores/redis/open.js')).openRedis({ url: counters.url, witnessed: !!zookeeper });
    case 'embedded':
      return (await import('../stores/embedded/open.js')).openEmbedded(dataDir);
  }
}

async function openTree(
  { address, auth }: NonNullable<StoreSettings['zookeeper']>,
  { counters, workers, layout, datacenter }: StoreSettings,
  { facts }: Store,
): Promise<Tree> {
  const { Nodes } = await import('../stores/zookeeper/nodes.js');
  const { Tree } = await import('../stores/zookeeper/tree.js');
  const factsAreShared = counters !== undefined;
  const factName = factsAreShared ? TREE_FACT : localTreeFact(address.label);
  const agreement = { layout: layout.toString(), datacenter, workers: workers?.kind ?? 'zookeeper' };
  return new Tree(new Nodes(address, auth), { ...agreement, facts, factName, factsAreShared });
}

async function workersIn(tree: Tree): Promise<Stores['workers']> {
  const { ZooKeeperSlots } = await import('../stores/zookeeper/slots.js');
  return { slots: new ZooKeeperSlots(tree), label: labelOf(tree) };
}
