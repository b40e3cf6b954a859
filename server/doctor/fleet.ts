import { systemClock } from '../../core/clock.js';
import { findFixedWorker, fixedIdOf } from '../app/fixed-worker.js';
import { checkWitnessNamed, serverWishes } from '../app/open-stores.js';
import type { StoreSettings } from '../app/store-settings.js';
import { rivalOf } from '../fleet/fixed-workers.js';
import { Fleet, NO_FLEET } from '../fleet/fleet.js';
import { holdBackOfFormat1, readFormat1 } from '../fleet/format-1.js';
import { draftFor } from '../fleet/founding.js';
import { Keys } from '../fleet/keys.js';
import { checkApart, checkHazards, checkMembers, membershipsOf } from '../fleet/membership.js';
import { checkWishes, type FleetRecord, newestOf } from '../fleet/record.js';
import { SlotCopies } from '../fleet/slots.js';
import type { Stores } from '../fleet/store.js';
import { slotStoresOf } from '../fleet/workers.js';
import { Layout } from '../ids/snowflake/layout.js';
import { checkKeys, checkLayout, checkWorkers } from './contents.js';
import { type Findings, fail, judgeClock, ok, orOk, type Verdict, warn } from './findings.js';

const RETRY = 'mend what it names, and run the doctor again';

/** Asks of the stores what a server asks, by the same rules, but writes nothing. */
export async function checkFleet(
  findings: Findings,
  stores: Stores,
  settings: StoreSettings,
  { loopback, warm }: { loopback: boolean; warm: string[] },
): Promise<void> {
  await findings.check('witness', RETRY, () => checkWitness(stores, settings, loopback));
  await findings.check('durability', RETRY, () => checkDurability(stores));
  const fleet = new Fleet(stores, systemClock);
  let founded = true;
  const accepted = await findings.check('fleet', RETRY, async () => {
    const wishes = serverWishes(settings);
    const members = await membershipsOf(stores);
    const stored = newestOf(members.map(({ record }) => record));
    if (stored) checkMembers(members, stored);
    const draft = stored ?? (await readFormat1(members, wishes));
    founded = draft !== undefined;
    fleet.record = { generation: 0, revision: 0, stores: [], ...(draft ?? draftFor(wishes, systemClock)) };
    checkWishes(fleet.record, wishes);
    if (founded) return judgeRecord(fleet.record, stores);
    return loopback ? ok('none yet: a server on loopback founds its own') : fail(NO_FLEET, RETRY);
  });
  const { record } = fleet;
  if (!record || (founded && !accepted)) return;

  const { counters } = stores[0];
  if (settings.snowflake)
    await findings.check('layout', RETRY, async () => checkLayout(new Layout(record.layout), !!counters));
  // ZooKeeper tells its time only by a write to Leafmint's root.
  if (
    !stores.every(({ local }) => local) &&
    (founded || stores.every(({ place }) => !place.startsWith('zookeeper:')))
  ) {
    await findings.check('clock', RETRY, () => judgeClock(() => fleet.now(), settings.snowflake));
  }
  if (settings.snowflake) await findings.check('workers', RETRY, () => checkWorkerIds(fleet, record, settings));
  if (!founded) return;
  const keys = counters && new Keys(fleet, counters, () => {});
  if (keys) await findings.check('keys', RETRY, () => checkKeys(keys.pairs, warm, keys.region));
}

async function checkWitness(stores: Stores, settings: StoreSettings, loopback: boolean): Promise<Verdict> {
  checkWitnessNamed(settings, loopback);
  await checkApart(stores);
  const remedy = 'run `leafmint move --to-witness URL` with these store flags';
  return stores[1] ? ok(stores[1].label) : warn('there is none, so a restore or a failover can repeat IDs', remedy);
}

async function checkDurability(stores: Stores): Promise<Verdict[]> {
  await checkHazards(stores);
  const problems: Verdict[] = [];
  for (const store of stores) {
    for (const { problem, remedy } of await store.hazards()) {
      problems.push(
        warn(`in ${store.label}, ${problem}. The other store makes up for all but a lost scramble secret`, remedy),
      );
    }
  }
  return orOk(problems, 'each write is synced to disk');
}

async function judgeRecord(record: FleetRecord, stores: Stores): Promise<Verdict[]> {
  const mixed = record.format1?.mixed && !stores[0].local;
  const notBeforeMs = Math.max(record.notBeforeMs, mixed ? await holdBackOfFormat1(stores, record) : 0);
  const problems = [
    mixed && warn('servers of format 1 may still use these stores', 'once none does, run `leafmint upgrade`'),
    notBeforeMs > Date.now() &&
      warn(`Snowflake IDs are held back until ${new Date(notBeforeMs).toISOString()}`, 'wait until then'),
  ];
  return orOk(problems, `these flags agree with the fleet ${record.id}`);
}

async function checkWorkerIds(fleet: Fleet, record: FleetRecord, settings: StoreSettings): Promise<Verdict> {
  const fixed = fixedIdOf(settings, record);
  if (!fixed)
    return checkWorkers(await SlotCopies.list(slotStoresOf(fleet)), settings.wishes.workerRange ?? record.workerRange);
  if (record.workerSource === 'stores') return warn(`worker ID ${fixed.id} is not coordinated`, fixed.duty);
  const worker = await findFixedWorker(fixed.id, settings.dataDir);
  const rival = await rivalOf(fleet, worker).finally(worker.store.close);
  return rival ? fail(rival, RETRY) : ok(`worker ID ${fixed.id} is free for this data directory`);
}
