import { type Clock, sleep } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { copyKeys, copyMarks, copyWorkers, fill, type Progress } from './fill.js';
import { NO_FLEET, recordOf, TRUST_MS, writeRecord } from './fleet.js';
import { holdFormat1 } from './format-1.js';
import { renew } from './founding.js';
import { Marks } from './marks.js';
import {
  beingMoved,
  checkApart,
  checkHazards,
  checkMembers,
  FENCE_REGISTER,
  type Fence,
  fenceOf,
  isNamed,
  type Membership,
  membershipOf,
  membershipsOf,
} from './membership.js';
import { type FleetRecord, newestOf, refusal } from './record.js';
import { rewrite } from './registers.js';
import type { Store, Stores } from './store.js';

/** Which of a fleet's stores: the first, or the witness. */
export type Position = 0 | 1;

export interface MovePlan {
  readonly record: FleetRecord;
  readonly position: Position;
  readonly members: readonly Membership[];
  readonly target: Membership;
  /** The fleet's stores once the move is made. */
  readonly after: Stores;
  /** An earlier run got as far as recording the move. */
  readonly recorded: boolean;
}

/** Told when the old store is fenced, and when a pass over the keys begins. */
export interface MoveWatcher {
  fenced(): void;
  pass(verb: 'copied' | 'compared'): Progress;
}

const UNWATCHED: MoveWatcher = { fenced: () => {}, pass: () => () => {} };

/** Checks that `store` can take the place of one of the fleet's, or be its first witness. It writes nothing. */
export async function planMove(stores: Stores, position: Position, store: Store): Promise<MovePlan> {
  const [members, target] = await Promise.all([membershipsOf(stores), membershipOf(store)]);
  const own = newestOf(members.map(({ record }) => record));
  if (!own) throw refusal((await holdFormat1(members)) ? UPGRADE_FIRST : NO_FLEET);
  await checkVacant(target, own);
  const record = newestOf([own, target.record]) as FleetRecord;
  if (record.format1?.mixed) throw refusal(UPGRADE_FIRST);
  const after: Stores = position === 1 ? [stores[0], store] : stores[1] ? [store, stores[1]] : [store];
  const plan = { record, position, members, target, after, recorded: isNamed(target, record, position) };
  if (plan.recorded && target.id !== members[position]?.id) return plan;

  if (members.some(({ id }) => id !== undefined && id === target.id)) {
    throw refusal(`${store.label} is one of the fleet's stores, or a copy of one: give an empty store`);
  }
  // Only the move that set a fence may go on behind it: that one may have been recorded in a store that forgot.
  const old = members[position];
  if (old?.fence && old.fence.successor.id !== target.id) throw beingMoved(old.store, old.fence);
  checkMembers(
    members.map((member) => (member === old ? { ...member, fence: undefined } : member)),
    record,
  );
  if (position === 0 && stores[0].counters && !store.counters) throw refusal(`${store.label} cannot hold counters`);
  await checkHazards(after);
  await checkApart(after);
  return plan;
}

export async function checkVacant(target: Membership, { id }: FleetRecord): Promise<void> {
  const taken = target.record ? target.record.id !== id : await holdFormat1([target]);
  if (taken) throw refusal(`${target.store.label} holds another fleet`);
}

/**
 * Fences the old store, waits until no server can still be reserving in it, copies it, and only then records the new
 * one. A run that is cut short leaves the old store fenced and whole, and may be repeated.
 */
export async function move(plan: MovePlan, clock: Clock, watcher = UNWATCHED): Promise<void> {
  const { record, position, members, target, after } = plan;
  const old = members[position];
  if (!plan.recorded) {
    const successor = { id: old?.fence?.successor.id ?? (await renew(target.store)).id, place: target.store.place };
    // So that a half-filled store is never taken for an empty one, even beside a store that forgets.
    await writeRecord(target, record);
    if (old) {
      await fence(old, successor);
      watcher.fenced();
      await sleep(clock, TRUST_MS);
    }
    await copyWorkers(
      members.map(({ store }) => store.registers),
      target.store.registers,
    );
    if (old) await copy(plan, old.store, clock, watcher.pass('copied'));
    await fill(after, clock, watcher.pass(old ? 'compared' : 'copied'));
    await commit(plan, Object.assign([...record.stores], { [position]: successor }));
  }
  const copies = await membershipsOf(after);
  const newest = recordOf(copies);
  for (const copy of copies) if (copy.record !== newest) await writeRecord(copy, newest);
  // With no store to fence, servers went on reserving until the record named their witness.
  if (!old) await fill(after, clock, watcher.pass('compared'));
}

/** Of two moves of one store, the first to fence it goes on. */
async function fence({ store, id }: Membership, successor: Fence['successor']): Promise<void> {
  const ours = JSON.stringify({ id, successor });
  const value = await rewrite(store.registers, FENCE_REGISTER, (value = '') => (fenceOf(value, id) ? value : ours));
  const standing = fenceOf(value, id) as Fence;
  if (standing.successor.id !== successor.id) throw beingMoved(store, standing);
}

async function copy({ position, target }: MovePlan, old: Store, clock: Clock, progress: Progress): Promise<void> {
  const { registers, counters } = target.store;
  if (position === 1) await copyMarks(new Marks(old.registers, clock), new Marks(registers, clock), progress);
  else if (old.counters && counters) await copyKeys(old.counters, counters, progress);
}

/** The store that stays has the last word, so that of a move and a re-seed only one is recorded. */
async function commit({ record: planned, position, after }: MovePlan, stores: FleetRecord['stores']): Promise<void> {
  const members = await membershipsOf(after);
  const keeper = (members[1 - position] ?? members[0]) as Membership;
  const record = newestOf([keeper.record, planned]) as FleetRecord;
  const next = { ...record, generation: planned.generation + 1, stores };
  const undisturbed =
    record.generation === planned.generation && members.every((member, at) => isNamed(member, next, at));
  if (undisturbed && (await writeRecord(keeper, next))) return;
  throw new LeafmintError('UNAVAILABLE', 'a store was wiped, moved or re-seeded meanwhile: run this again');
}

const UPGRADE_FIRST =
  'format-1 servers may still be running: start every server on this release, and run `leafmint upgrade` first';
