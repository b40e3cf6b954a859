import { randomUUID } from 'node:crypto';
import { systemClock as clock } from '../../core/clock.js';
import type { Mode } from '../../core/requests.js';
import { Allocators } from '../ids/allocators.js';
import type { Report } from '../ids/events.js';
import type { CounterStore } from '../ids/segment/counter-store.js';
import type { Ledger } from '../ids/segment/ledger.js';
import { LoneLedger } from '../ids/segment/lone-ledger.js';
import { Segments } from '../ids/segment/segments.js';
import { WitnessedLedger } from '../ids/segment/witnessed-ledger.js';
import { FIXED_TERMS, Reservation, SHARED_TERMS } from '../ids/snowflake/reservation.js';
import { Snowflake } from '../ids/snowflake/snowflake.js';
import type { Access } from '../service/access.js';
import { Service } from '../service/service.js';
import type { Tree } from '../stores/zookeeper/tree.js';
import { labelOf, type Stores } from './open-stores.js';
import type { StoreSettings } from './store-settings.js';
import { workerGuard } from './worker-guard.js';

export interface NodeParts {
  settings: StoreSettings;
  stores: Stores;
  access: Access;
  report: Report;
  onBug(cause: unknown): void;
}

/** Wires the allocators to the stores. Nothing runs until they are started. */
export async function assemble({ settings, stores, access, report, onBug }: NodeParts): Promise<Service> {
  const { primary, tree, workers } = stores;
  return new Service({
    allocators: new Allocators(await segmentsOn(stores, report), snowflakeOn(stores, settings, report)),
    access,
    layout: settings.layout,
    storeLabels: {
      segment: primary && (tree ? `${primary.label}, witnessed by ${labelOf(tree)}` : primary.label),
      snowflake: workers?.label,
    },
    storeId: (mode) => storeIdOf(mode, stores, settings),
    onBug,
  });
}

export async function ledgerOn(counters: CounterStore, tree: Tree | undefined, report: Report): Promise<Ledger> {
  if (!tree) return new LoneLedger(counters, report);
  const { ZooKeeperWitness } = await import('../stores/zookeeper/witness.js');
  return new WitnessedLedger(counters, new ZooKeeperWitness(tree.nodes, () => tree.verify()), clock, report);
}

async function segmentsOn({ primary, fleet, tree }: Stores, report: Report): Promise<Segments | undefined> {
  if (!primary) return undefined;
  const { counters } = primary;
  const checkFleet = async (): Promise<void> => {
    await fleet?.check();
    await tree?.verifyBinding();
  };
  return new Segments({ counters, ledger: await ledgerOn(counters, tree, report), checkFleet, clock, report });
}

function snowflakeOn(stores: Stores, settings: StoreSettings, report: Report): Snowflake | undefined {
  if (!stores.workers || !settings.workers) return undefined;
  const { slots } = stores.workers;
  const { kind, range } = settings.workers;
  const terms = kind === 'fixed' ? FIXED_TERMS : SHARED_TERMS;
  const guard = workerGuard(stores, kind, slots);
  const reservation = new Reservation({ ...guard, slots, range, terms, holder: randomUUID(), clock, report });
  return new Snowflake(settings.layout, settings.datacenter, reservation, clock);
}

/** Names whatever keeps a mode's IDs apart between nodes. A witness does so even if the counter store starts afresh. */
function storeIdOf(mode: Mode, { primary, tree }: Stores, { workers }: StoreSettings): string | undefined {
  if (mode === 'snowflake' && workers?.kind === 'fixed') return 'fixed';
  const inTree = mode === 'segment' ? tree !== undefined : workers?.kind === 'zookeeper';
  return inTree ? tree?.lineage : primary?.id;
}
