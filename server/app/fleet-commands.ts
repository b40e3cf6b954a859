import { systemClock as clock } from '../../core/clock.js';
import { journaled } from '../audit/journal.js';
import { note, type OutputFlags, print, printFields, printJson } from '../cli/output.js';
import { progressNotes } from '../cli/progress.js';
import type { StoreFlags } from '../cli/store-flags.js';
import { configure } from '../fleet/configure.js';
import { rebind, rivalOf } from '../fleet/fixed-workers.js';
import type { Fleet } from '../fleet/fleet.js';
import { init, join } from '../fleet/founding.js';
import { type Membership, membershipOf } from '../fleet/membership.js';
import { type FleetRecord, refusal } from '../fleet/record.js';
import { reseed } from '../fleet/reseed.js';
import type { Stores } from '../fleet/store.js';
import { upgrade } from '../fleet/upgrade.js';
import { Layout } from '../ids/snowflake/layout.js';
import { fixedIdOf, openFixedWorker } from './fixed-worker.js';
import { openRecorded, withStores } from './open-stores.js';
import { readStoreSettings, type StoreSettings } from './store-settings.js';

type Flags = StoreFlags & OutputFlags;

interface ReseedFlags extends StoreFlags {
  allStopped?: boolean;
  oldStoreGone?: boolean;
  newFleet?: boolean;
  fleet?: string;
}

export async function runInit(flags: Flags): Promise<void> {
  const settings = readStoreSettings(flags);
  const record = await withStores(settings, (stores) =>
    journaled('init', stores, () => init(stores, settings.wishes, clock)),
  );
  await printRecord(record, flags);
  if (settings.witnessByDefault)
    note('the witness is a file of this host, so only servers on its loopback can use this fleet');
}

export async function runConfigure(flags: Flags & { allStopped?: boolean }): Promise<void> {
  const settings = readStoreSettings(flags);
  const { layout, datacenter } = settings.wishes;
  const record = await withStores(settings, (stores) =>
    journaled('configure', stores, () =>
      configure(join(stores, { layout, datacenter }, clock), settings.wishes, flags.allStopped ?? false),
    ),
  );
  await printRecord(record, flags);
}

export async function runUpgrade(flags: StoreFlags): Promise<void> {
  const settings = readStoreSettings(flags);
  const upgraded = await withStores(settings, (stores) =>
    journaled('upgrade', stores, () => upgrade(join(stores, settings.wishes, clock), progressNotes('copied'))),
  );
  await print(
    upgraded ? 'Upgraded. Servers of the earlier release can reserve no more IDs.\n' : 'There is nothing to upgrade.\n',
  );
}

export async function runReseed(flags: ReseedFlags): Promise<void> {
  const settings = readStoreSettings(flags);
  const { wishes } = settings;
  const { allStopped = false } = flags;
  const options = {
    ...flags,
    fleetId: flags.fleet?.trim().toLowerCase(),
    lookAt: (place: string, position: number) => lookAt(place, position, settings),
    progress: progressNotes('compared'),
  };
  const reseedOn = async (stores: Stores): Promise<void> => {
    const { fleet, unwitnessed } = await reseed(stores, wishes, clock, options);
    const record = allStopped
      ? await configure(fleet, { layout: {}, workerSource: wishes.workerSource }, true)
      : await fleet.check();
    await takeFixedWorker(fleet, settings, !!(flags.oldStoreGone || flags.newFleet));
    const lines = [`Re-seeded the fleet ${record.id}.`];
    if (unwitnessed && stores[0].counters) {
      lines.push(
        'No store is known to have kept the counters. Before any key is used, move it past every ID in use with',
        '`leafmint keys advance KEY --to N`, or if it is missing, `leafmint keys create KEY --start N`.',
      );
    }
    if (record.notBeforeMs > Date.now())
      lines.push(`Snowflake IDs resume at ${new Date(record.notBeforeMs).toISOString()}.`);
    await print(`${lines.join('\n')}\n`);
  };
  // What the operator stated is part of the record, since it cannot be checked.
  const stated = { '--new-fleet': flags.newFleet, '--old-store-gone': flags.oldStoreGone, '--all-stopped': allStopped };
  const action = ['reseed', ...Object.entries(stated).flatMap(([flag, given]) => (given ? flag : []))].join(' ');
  await withStores(settings, (stores) => journaled(action, stores, () => reseedOn(stores), { always: true }));
}

async function takeFixedWorker(fleet: Fleet, settings: StoreSettings, oldIsGone: boolean): Promise<void> {
  const record = await fleet.check();
  const fixed = record.workerSource === 'fixed' && fixedIdOf(settings, record);
  if (!fixed) return;
  const worker = await openFixedWorker(fixed.id, settings.dataDir);
  try {
    const rival = await rivalOf(fleet, worker);
    if (rival && !oldIsGone) throw refusal(rival);
    if (rival) await rebind(fleet, worker);
  } finally {
    await worker.store.close();
  }
}

async function lookAt(place: string, position: number, settings: StoreSettings): Promise<Membership> {
  const store = await openRecorded(place, position === 0 ? 'first' : 'witness', settings);
  return membershipOf(store).finally(store.close);
}

function printRecord(
  { id, stores, layout, datacenter, workerRange, workerSource }: FleetRecord,
  { json }: OutputFlags,
): Promise<void> {
  const fields = {
    fleet: id,
    store: stores[0]?.place,
    witness: stores[1]?.place ?? 'none',
    layout: Layout.textOf(layout),
    datacenter: String(datacenter),
    workers: `${workerRange.first}-${workerRange.last}, ${workerSource === 'fixed' ? 'fixed' : 'from the stores'}`,
  };
  return json ? printJson(fields) : printFields(fields);
}
