import * as z from 'zod/mini';
import type { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';
import { type FleetRecord, recordSchema, refusal } from './record.js';
import { parseRegister, type Register } from './registers.js';
import type { Store, Stores } from './store.js';

/** Raise this with any change to what is stored that an older server would misread. */
export const FORMAT = '2';

export const FORMAT_REGISTER = 'format';
export const ID_REGISTER = 'store-id';
export const RECORD_REGISTER = 'fleet';
export const FENCE_REGISTER = 'fence';

/** What the store at each position is called. */
export const ROLES = ['first store', 'witness'] as const;

/** It names the identity that it ends, so a store that is filled again under a new one is no longer fenced. */
const fenceSchema = z.object({ id: z.string(), successor: z.object({ id: z.string(), place: z.string() }) });
export type Fence = z.infer<typeof fenceSchema>;

/** What one store says of itself. */
export interface Membership {
  readonly store: Store;
  readonly format: string | undefined;
  /** Random, and made anew whenever the store is filled from another. A restore brings back the one that it had. */
  readonly id: string | undefined;
  readonly record: FleetRecord | undefined;
  readonly recordRegister: Register | undefined;
  readonly fence: Fence | undefined;
}

/** Writes nothing, and refuses a store that a later release wrote. */
export async function membershipOf(store: Store): Promise<Membership> {
  const found = await store.registers.read([FORMAT_REGISTER, ID_REGISTER, RECORD_REGISTER, FENCE_REGISTER]);
  const format = found.get(FORMAT_REGISTER)?.value;
  if (format !== undefined && format !== '1' && format !== FORMAT) {
    throw refusal(
      `${store.label} is in format ${quote(format)}, and this release reads up to ${FORMAT}: upgrade Leafmint`,
    );
  }
  const [id, recordRegister, fenceRegister] = [ID_REGISTER, RECORD_REGISTER, FENCE_REGISTER].map((name) =>
    found.get(name),
  );
  const record = recordRegister?.value ? parseRegister(RECORD_REGISTER, recordRegister, recordSchema) : undefined;
  const fence = fenceOf(fenceRegister?.value, id?.value);
  return { store, format, id: id?.value, record, recordRegister, fence };
}

/** The fence that a register's value puts on the store with this identity, if any. */
export function fenceOf(value: string | undefined, id: string | undefined): Fence | undefined {
  const fence = value ? parseRegister(FENCE_REGISTER, { value }, fenceSchema) : undefined;
  return fence?.id === id ? fence : undefined;
}

export function beingMoved({ label }: Store, { successor }: Fence): LeafmintError {
  return refusal(
    `${label} is being moved to ${successor.place}. Run that \`leafmint move\` again to finish it; ` +
      'or if a store was lost meanwhile, run `leafmint reseed` with the flags from before the move',
  );
}

export function membershipsOf(stores: readonly Store[]): Promise<Membership[]> {
  return Promise.all(stores.map(membershipOf));
}

/** Whether it is the very store that the record names at this position. */
export function isNamed({ id, fence }: Membership, record: FleetRecord, position: number): boolean {
  return !fence && id !== undefined && id === record.stores[position]?.id;
}

/** Refuses the stores unless they are exactly those that the record names. */
export function checkMembers(members: readonly Membership[], record: FleetRecord): void {
  checkOneFleet(members, record);
  for (const [position, member] of members.entries()) {
    if (!isNamed(member, record, position)) throw refusal(whyNotNamed(member, record, position, members));
  }
  const witness = record.stores[members.length];
  if (witness) throw refusal(`this fleet has a witness, at ${witness.place}: name it with --witness or --zookeeper`);
}

export function checkOneFleet(members: readonly Membership[], { id }: FleetRecord): void {
  const stranger = members.find(({ record }) => record && record.id !== id);
  if (!stranger) return;
  const holds = `${stranger.store.label} holds the fleet ${stranger.record?.id}, not ${id}`;
  throw refusal(
    `${holds}: correct the store flags${stranger.store.local ? ', or give each fleet its own --data-dir' : ''}`,
  );
}

function whyNotNamed(
  { store, id, record: own, fence }: Membership,
  record: FleetRecord,
  position: number,
  members: readonly Membership[],
): string {
  if (fence)
    return `${store.label} is fenced, since \`leafmint move\` replaces it with ${fence.successor.place}: use that`;
  const named = record.stores[position]?.place;
  if (!named) {
    const add = `\`leafmint move --witness none --to-witness ${store.place}\``;
    return `this fleet has no witness: give --witness none, or to add this one, run ${add} with the first store's flag`;
  }
  const belongs = `the fleet's ${ROLES[position]} is at ${named}`;
  if (id && id === record.stores[1 - position]?.id)
    return `${store.label} is the ${ROLES[1 - position]}, and ${belongs}: correct the store flags`;

  const state = `${store.label} ${own ? 'is from before the last re-seed or move' : 'is empty'}`;
  const survives = members.some((member) => member.record);
  const elsewhere = !own && mayBeOnAnotherHost(record, position);
  const flag = survives ? (elsewhere ? ' --old-store-gone' : '') : ` --fleet ${record.id}`;
  const reseed = `run \`leafmint reseed${flag}\` with these store flags`;
  const copy =
    survives && !own ? '. If this is a copy of a fleet that goes on, run `leafmint reseed --new-fleet` instead' : '';
  if (elsewhere && store.local) {
    const share =
      'To serve from several hosts, run `leafmint move --to-witness URL` there, with a store that all can reach';
    return `${state}, and ${belongs}, which may be on another host. ${share}. If that file is lost, ${reseed}${copy}`;
  }
  if (named === store.place) return `${state}. If it was wiped or restored, ${reseed}${copy}`;
  const move = `run \`leafmint move ${position === 0 ? '--to' : '--to-witness'} ${store.place}\` with the fleet's flags`;
  return `${state}, and ${belongs}: correct the flags. To replace that store, ${move}. If it is lost, ${reseed}${copy}`;
}

/** A witness file that is not found here may be serving on the host that this store was copied from. */
export function mayBeOnAnotherHost({ stores }: FleetRecord, position: number): boolean {
  return position === 1 && (stores[position]?.place.startsWith('file:') ?? false);
}

/** Refuses stores that could all lose one write to a single fault. */
export async function checkHazards([first, witness]: Stores): Promise<void> {
  const ofWitness = (await witness?.hazards())?.filter(({ strikesIn }) => strikesIn === 'crash');
  if (ofWitness?.length === 0) return;
  const ofFirst = (await first.hazards()).filter(({ strikesIn }) => !witness || strikesIn === 'crash');
  if (ofFirst.length === 0) return;
  const problems = ofFirst.map(({ problem }) => problem).join(', and ');
  const remedies = ofFirst.map(({ remedy }) => remedy).join(' and ');
  const otherwise = ofWitness ? `do as much for the witness, where ${ofWitness[0]?.problem}` : 'add a witness';
  throw refusal(`${first.label} could repeat IDs, since ${problems}: ${remedies}, or ${otherwise}`);
}

export async function checkApart([first, witness]: Stores): Promise<void> {
  if (!witness) return;
  const [ofFirst, ofWitness] = await Promise.all([first.serverId(), witness.serverId()]);
  if (first.local ? !ofWitness.startsWith(ofFirst) : ofWitness !== ofFirst) return;
  throw refusal(`the witness, ${witness.label}, would be restored together with ${first.label}: keep it elsewhere`);
}
