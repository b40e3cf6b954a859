import { randomUUID } from 'node:crypto';
import { type Clock, sleep } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { fill, type Progress } from './fill.js';
import { Fleet, recordOf, TRUST_MS, writeRecord } from './fleet.js';
import { readFormat1 } from './format-1.js';
import { draftFor, found, renew } from './founding.js';
import {
  beingMoved,
  checkApart,
  checkHazards,
  checkOneFleet,
  FENCE_REGISTER,
  type Membership,
  mayBeOnAnotherHost,
  membershipsOf,
  RECORD_REGISTER,
  ROLES,
} from './membership.js';
import { checkWishes, type FleetRecord, refusal, type Wishes } from './record.js';
import { rewrite } from './registers.js';
import { SlotCopies } from './slots.js';
import type { Stores } from './store.js';
import { upgrade } from './upgrade.js';
import { holdBack, reachMs } from './workers.js';

/** What the operator states, and how to look at a store that the flags do not name. */
export interface ReseedOptions {
  /** No server of the fleet runs. */
  allStopped?: boolean | undefined;
  /** A store that the record names, and that cannot be reached, will never be used again. */
  oldStoreGone?: boolean | undefined;
  /** The stores are a copy, whose original goes on. */
  newFleet?: boolean | undefined;
  /** The fleet's ID, for when no store is left that knows it. */
  fleetId?: string | undefined;
  /** Fails if the store cannot be read. */
  lookAt(place: string, position: number): Promise<Membership>;
  progress?: Progress | undefined;
}

export interface Reseeded {
  fleet: Fleet;
  /** No other store was left to go by, so the operator must still advance each key past the IDs in use. */
  unwitnessed: boolean;
}

/** Makes these stores the fleet's, filling one that is empty or outdated from the other. It may be run again. */
export async function reseed(stores: Stores, wishes: Wishes, clock: Clock, options: ReseedOptions): Promise<Reseeded> {
  const { allStopped = false, newFleet } = options;
  await checkHazards(stores);
  await checkApart(stores);
  let members = await membershipsOf(stores);
  const lost = !members.some(({ record }) => record) && (await refound(members, wishes, clock, options));
  members = await membershipsOf(stores);
  const record = recordOf(members);
  checkOneFleet(members, record);
  // With every server stopped, the source of worker IDs may be about to change.
  checkWishes(record, allStopped ? { ...wishes, workerSource: undefined } : wishes);
  if (options.fleetId && options.fleetId !== record.id) throw refusal(`these stores hold the fleet ${record.id}`);
  if (record.format1?.mixed && !allStopped && !newFleet) throw needsAllStopped();

  const replaced = await (newFleet ? makeNewFleet : replaceStores)(members, record, clock, options);
  const fleet = new Fleet(stores, clock);
  fleet.record = replaced; // A mixed fleet that has lost something passes no check until it is upgraded.
  const wasMixed = await upgrade(fleet, options.progress, 0);
  await fleet.check();
  // With one store, or while format-1 servers reserved time in only one, reservations may have been forgotten.
  // So they may where neither store had to be filled: two that were restored together look just like that.
  const intact = allStopped && !wasMixed && replaced.generation === record.generation;
  const unwitnessed = record.stores.length === 1 || intact;
  // Nor can a store that fills the other show that it was not restored itself.
  if (!newFleet && (unwitnessed || allStopped)) await holdBack(fleet, allStopped);
  return { fleet, unwitnessed: !newFleet && (lost || unwitnessed) };
}

/** No store has the record. True if nothing at all was left of the fleet. */
async function refound(members: Membership[], wishes: Wishes, clock: Clock, options: ReseedOptions): Promise<boolean> {
  const { allStopped = false, newFleet, fleetId, progress } = options;
  const old = await readFormat1(members, wishes, true);
  if (old && !allStopped && !newFleet) throw needsAllStopped();
  if (!old && !fleetId && !allStopped) {
    throw refusal(
      "no store holds anything of a fleet. Check the store flags. If all is lost, give the fleet's ID with --fleet, " +
        'or stop every server and add --all-stopped; for a new fleet, run `leafmint init`',
    );
  }
  const { store } = members[0] as Membership;
  await store.prepare();
  const notBeforeMs = newFleet ? 0 : (await store.now()) + reachMs(members.length, allStopped);
  // The generation must pass whichever was lost, and the time is the only number known to do so.
  const draft = old ?? { ...draftFor(wishes, clock), ...(fleetId && { id: fleetId }), generation: clock.wallMs() };
  await found(members, { ...draft, notBeforeMs }, clock, progress);
  return !old?.format1?.tree;
}

async function replaceStores(
  members: Membership[],
  record: FleetRecord,
  clock: Clock,
  options: ReseedOptions,
): Promise<FleetRecord> {
  const kept = members.map(({ id }, position) => id !== undefined && id === record.stores[position]?.id);
  const survivors = members.filter((_, position) => kept[position]);
  // A move records itself in the store that it has not fenced, so this goes there too, and only one of them counts.
  const survivor = survivors.find(({ fence }) => !fence) ?? survivors[0];
  if (!survivor) throw hasLeft(record);
  for (const position of record.stores.keys()) {
    if (position >= members.length && !options.allStopped)
      throw refusal('to take the witness away, stop every server and add --all-stopped');
    await (kept[position] ? checkNotMoved : checkGone)(record, position, members[position], options);
  }

  const stores = members.map(({ store }) => store) as unknown as Stores;
  const named: FleetRecord['stores'] = [];
  for (const [position, { store, id = '' }] of members.entries()) {
    await store.prepare();
    named.push(kept[position] ? { id, place: store.place } : await renew(store));
  }
  // A mixed fleet's slots and marks are copied by its upgrade.
  await fill(stores, clock, options.progress);
  const fenced = survivors.filter(({ fence }) => fence);
  const changed = kept.includes(false) || fenced.length > 0 || members.length < record.stores.length;
  const next = {
    ...record,
    generation: record.generation + Number(changed),
    revision: record.revision + 1,
    stores: named,
  };
  if (!(await writeRecord(survivor, next)))
    throw new LeafmintError('UNAVAILABLE', "the fleet's record was changed meanwhile: run this again");
  for (const { store } of fenced) await rewrite(store.registers, FENCE_REGISTER, () => '');
  return next;
}

/** A fenced store is taken back, which calls its move off, only if that move has not been recorded and never can be. */
async function checkNotMoved(
  record: FleetRecord,
  position: number,
  member: Membership | undefined,
  options: ReseedOptions,
): Promise<void> {
  if (!member?.fence) return;
  const { id, place } = member.fence.successor;
  const successor = await lookFor(record, position, place, options);
  // With no witness, the move is recorded in its target, where a re-seed cannot forestall it.
  if (successor?.id === id && record.stores.length === 1) throw beingMoved(member.store, member.fence);
}

/** Refuses to replace a store that may still serve, since the other one would then be a copy with the fleet's identity. */
async function checkGone(
  record: FleetRecord,
  position: number,
  successor: Membership | undefined,
  options: ReseedOptions,
): Promise<void> {
  const { id, place } = record.stores[position] as FleetRecord['stores'][number];
  const old = successor?.store.place === place ? successor : await lookFor(record, position, place, options);
  if (old && old.record?.id !== record.id && mayBeOnAnotherHost(record, position))
    checkStatedGone(position, `${place} may be on another host`, options);
  if (old?.id !== id || !successor) return;
  if (old.fence) throw beingMoved(old.store, old.fence);
  throw refusal(
    `the fleet's ${ROLES[position]} still serves, at ${place}. Correct the flags to name it; ` +
      'or if these stores are a copy, add --new-fleet; or to replace it, use `leafmint move`',
  );
}

/** Reads a store that the flags do not name. If it has a later generation, `record` is from an old backup. */
async function lookFor(
  record: FleetRecord,
  position: number,
  place: string,
  options: ReseedOptions,
): Promise<Membership | undefined> {
  const found = await options
    .lookAt(place, position)
    .catch((error) => checkStatedGone(position, LeafmintError.from(error).message, options));
  if (found?.id && found.record?.id === record.id && found.record.generation > record.generation)
    throw hasLeft(found.record);
  return found;
}

function checkStatedGone(position: number, doubt: string, { oldStoreGone }: ReseedOptions): undefined {
  if (oldStoreGone) return;
  throw refusal(
    `cannot tell if the fleet's ${ROLES[position]} still serves: ${doubt}. If it is gone for good, add ` +
      '--old-store-gone. If this is a copy of a fleet that goes on, add --new-fleet',
  );
}

async function makeNewFleet(
  members: Membership[],
  record: FleetRecord,
  clock: Clock,
  { progress }: ReseedOptions,
): Promise<FleetRecord> {
  const stores = members.map(({ store }) => store) as unknown as Stores;
  const registers = stores.map((store) => store.registers);
  const before = await SlotCopies.list(registers);
  await sleep(clock, before.length > 0 ? TRUST_MS : 0);
  if ((await SlotCopies.list(registers)).some((slot, at) => !slot.sameAs(before[at]))) {
    throw refusal('servers are using these stores, so they are no copy: check the store flags');
  }
  const named: FleetRecord['stores'] = [];
  for (const store of stores) named.push(await renew(store));
  await fill(stores, clock, progress);
  const format1 = record.format1?.mixed ? { ...record.format1, storeId: '' } : undefined;
  const next = { ...record, id: randomUUID(), generation: 1, revision: 1, stores: named, format1 };
  // One store keeps the old record until the new one takes its place, so that a run that is cut short can be repeated.
  const [keeper, other] = members.toSorted((a, b) => Number(!!b.record) - Number(!!a.record)) as [
    Membership,
    Membership?,
  ];
  if (other) await rewrite(other.store.registers, RECORD_REGISTER, () => '');
  await rewrite(keeper.store.registers, RECORD_REGISTER, () => JSON.stringify(next));
  return next;
}

function needsAllStopped(): LeafmintError {
  return refusal(
    'format-1 servers may still be running, and know nothing of a re-seed: stop every server, and add --all-stopped',
  );
}

function hasLeft({ id, stores }: FleetRecord): LeafmintError {
  const places = stores.map(({ place }) => place).join(' and ');
  return refusal(
    `the fleet ${id} has left these stores for ${places}: use those, or if these are a copy, add --new-fleet`,
  );
}
