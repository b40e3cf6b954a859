import { randomUUID } from 'node:crypto';
import type { Clock } from '../../core/clock.js';
import { Layout } from '../ids/snowflake/layout.js';
import { fill, keyPairsOf, type Progress } from './fill.js';
import { Fleet, NO_FLEET, recordOf, writeRecord } from './fleet.js';
import { type Draft, holdFormat1, readFormat1, recordImports, settleWorkerSource, stampFormat } from './format-1.js';
import { checkApart, checkHazards, checkMembers, ID_REGISTER, type Membership, membershipsOf } from './membership.js';
import { checkWishes, type FleetRecord, refusal, settingsFor, type Wishes } from './record.js';
import { rewrite } from './registers.js';
import type { Store, Stores } from './store.js';
import { upgrade } from './upgrade.js';

/** On one shared store, a first start looks just like a wipe. Servers that still run notice one within this time. */
const WIPE_NOTICE_MS = 6_000;

/** Founds a fleet on stores that hold none. */
export async function init(stores: Stores, wishes: Wishes, clock: Clock): Promise<FleetRecord> {
  const members = await membershipsOf(stores);
  const taken = members.find(({ record }) => record);
  if (taken) throw refusal(`${taken.store.label} already holds the fleet ${taken.record?.id}`);
  if (await holdFormat1(members)) {
    throw refusal('these stores already hold a fleet, in format 1: `leafmint serve` takes it as it is');
  }
  const draft = draftFor(wishes, clock);
  await found(members, draft, clock);
  const record = await new Fleet(stores, clock).check();
  if (record.id !== draft.id) throw refusal(`the fleet ${record.id} was founded on these stores meanwhile`);
  return record;
}

/**
 * The fleet on these stores, for a process with these flags. Nothing is read until it is first checked.
 * Empty stores are refused, unless `mayFound`.
 */
export function join(stores: Stores, wishes: Wishes, clock: Clock, mayFound = false): Fleet {
  return new Fleet(stores, clock, async () => {
    let members = await membershipsOf(stores);
    if (!members.some(({ record }) => record)) {
      const draft = (await readFormat1(members, wishes)) ?? (mayFound ? draftFor(wishes, clock) : undefined);
      if (!draft) throw refusal(NO_FLEET);
      const mayBeWiped = !draft.format1 && !stores[1] && !stores[0].local;
      await found(members, mayBeWiped ? { ...draft, notBeforeMs: clock.wallMs() + WIPE_NOTICE_MS } : draft, clock);
    }
    // Read after the first store's record, the witness shows the identity that this names.
    members = await membershipsOf(stores);
    const record = recordOf(members);
    checkMembers(members, record);
    checkWishes(record, wishes);
    await checkApart(stores);
    for (const store of stores) await store.prepare();
    // An embedded store has no servers on other hosts to wait for.
    if (stores[0].local) await upgrade(new Fleet(stores, clock), undefined, 0);
  });
}

/** A new fleet. Unlike an old one, it must have time left in its layout. */
export function draftFor(wishes: Wishes, clock: Clock): Draft {
  const settings = settingsFor(wishes);
  new Layout(settings.layout).checkCovers(clock.wallMs());
  return { id: randomUUID(), ...settings, notBeforeMs: 0 };
}

/**
 * Gives each store an identity, makes them alike, and then writes the record that names them to the first store.
 * That one write founds the fleet, so of two that race one wins, and one that is cut short leaves the stores empty.
 */
export async function found(
  members: readonly Membership[],
  draft: Draft & Partial<FleetRecord>,
  clock: Clock,
  progress?: Progress,
): Promise<void> {
  const stores = members.map(({ store }) => store) as unknown as Stores;
  const fenced = members.find(({ fence }) => fence);
  if (fenced) throw refusal(`${fenced.store.label} was replaced by ${fenced.fence?.successor.place}`);
  await checkHazards(stores);
  await checkApart(stores);
  const named: FleetRecord['stores'] = [];
  for (const store of stores) {
    await store.prepare();
    if (!draft.format1) await stampFormat(store);
    named.push({ id: await rewrite(store.registers, ID_REGISTER, (id) => id ?? randomUUID()), place: store.place });
  }
  const pairs = keyPairsOf(stores, clock);
  if (draft.format1) await settleWorkerSource(stores);
  if (draft.format1 && pairs) await recordImports(stores[0], pairs);
  // Where format-1 servers keep marks, those stand in until the first background pass.
  if (!draft.format1?.tree) await fill(stores, clock, progress);
  await writeRecord(members[0] as Membership, { generation: 1, revision: 1, ...draft, stores: named });
}

/** A new identity, so that no backup or copy of what the store held before can pass for it. */
export async function renew(store: Store): Promise<FleetRecord['stores'][number]> {
  const id = randomUUID();
  await store.prepare();
  await stampFormat(store);
  return { id: await rewrite(store.registers, ID_REGISTER, () => id), place: store.place };
}
