import * as z from 'zod/mini';
import { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';
import { FIXED_TERMS, STOPPED_REACH_MS } from '../ids/snowflake/terms.js';
import { ReservationsLost } from '../ids/snowflake/worker-slots.js';
import type { Fleet } from './fleet.js';
import { parseRegister, type Register, type Registers, readFolder, readOne } from './registers.js';
import { STORE_DEADLINE_MS, type Store } from './store.js';
import type { SlotHome } from './workers.js';

const FIXED_FOLDER = 'fixed';
const RECHECK_EVERY_MS = 3_000;

/** The one data directory that may use a fixed worker ID. */
const bindingSchema = z.object({
  revision: z.number(),
  directory: z.string(),
  /** Where it was, for people to read. */
  place: z.string(),
  /** The directory before it may have stamped IDs up to this time. */
  notBeforeMs: z.number(),
});
type Binding = z.infer<typeof bindingSchema>;

export interface FixedWorker {
  readonly id: number;
  /** The data directory, where its time is reserved. */
  readonly store: Store;
  /** Tells that directory from every other, and from a copy. */
  readonly directory: string;
}

/** Binds the worker ID to this directory in both stores, unless another has it. Returns the earliest time for an ID. */
export async function bind(fleet: Fleet, worker: FixedWorker): Promise<number> {
  const { workerSource } = await fleet.check();
  if (workerSource !== 'fixed') throw new ReservationsLost("the fleet's worker IDs now come from its stores");
  const binding = await agree(registersOf(fleet), worker.id, (bound) => bound ?? bindingFor(worker, 1, 0));
  if (binding.directory === worker.directory) return binding.notBeforeMs;
  throw new ReservationsLost(takenMessage(worker.id, binding));
}

/** The binding that stands in this worker's way, in words. It writes nothing. */
export async function rivalOf(fleet: Fleet, { id, directory }: FixedWorker): Promise<string | undefined> {
  const binding = newestBinding(id, await copiesOf(registersOf(fleet), id));
  return binding && binding.directory !== directory ? takenMessage(id, binding) : undefined;
}

/** Takes the worker ID from a directory that is gone for good. */
export async function rebind(fleet: Fleet, worker: FixedWorker): Promise<void> {
  const notBeforeMs = (await fleet.now()) + STOPPED_REACH_MS;
  await agree(registersOf(fleet), worker.id, (bound) => bindingFor(worker, (bound?.revision ?? 0) + 1, notBeforeMs));
}

export async function mendBindings(stores: readonly Registers[]): Promise<void> {
  const folders = await Promise.all(stores.map((store) => readFolder(store, FIXED_FOLDER)));
  for (const id of new Set(folders.flatMap((folder) => [...folder.keys()]))) {
    const values = new Set(folders.map((folder) => folder.get(id)?.value));
    if (values.size > 1) await agree(stores, Number(id), (bound) => bound);
  }
}

/** Once it is bound, a fixed worker ID needs no shared store. It stops only if one says that another has taken over. */
export function fixedHome(fleet: Fleet, worker: FixedWorker): SlotHome {
  const { clock } = fleet;
  let bound: { notBeforeMs: number } | ReservationsLost | undefined;
  let recheckAtMs = 0;
  // The fleet's clock is carried on between checks. To follow this host's far ahead would use the worker ID's future up.
  let offsetMs = Number.NaN;
  const readClock = async (): Promise<void> => {
    const askedMs = clock.monotonicMs();
    const storeMs = await fleet.now();
    const answeredMs = clock.monotonicMs();
    if (answeredMs - askedMs > STORE_DEADLINE_MS)
      throw new LeafmintError('UNAVAILABLE', "the store's time came too late");
    offsetMs = storeMs - answeredMs;
  };
  const recheck = async (): Promise<void> => {
    recheckAtMs = Infinity;
    try {
      await readClock();
      bound = { notBeforeMs: await bind(fleet, worker) };
    } catch (error) {
      if (error instanceof ReservationsLost) bound = error;
      else if (!bound) throw error;
    } finally {
      recheckAtMs = clock.monotonicMs() + RECHECK_EVERY_MS;
    }
  };
  const notBeforeMs = async (): Promise<number> => {
    if (!bound) await recheck();
    else if (clock.monotonicMs() >= recheckAtMs) void recheck();
    if (bound instanceof LeafmintError) throw bound;
    return Math.max(fleet.notBeforeMs, bound?.notBeforeMs ?? 0);
  };
  const range = { first: worker.id, last: worker.id };
  return {
    stores: () => [worker.store.registers],
    now: async () => Math.floor(clock.monotonicMs() + offsetMs),
    rules: async () => ({ range, notBeforeMs: await notBeforeMs(), terms: () => FIXED_TERMS }),
    confirm: notBeforeMs,
    forgot: async () => {}, // Nobody else has this worker ID, and this process's clock never goes back.
  };
}

/** Has each store in turn take what `change` makes of the newest binding, by compare-and-set against what was read. */
async function agree<Next extends Binding | undefined>(
  stores: readonly Registers[],
  id: number,
  change: (bound: Binding | undefined) => Next,
): Promise<Next> {
  for (;;) {
    const copies = await copiesOf(stores, id);
    const next = change(newestBinding(id, copies));
    const value = JSON.stringify(next);
    let won = true;
    for (const [at, store] of stores.entries()) {
      won &&= copies[at]?.value === value || (await store.swap(nameOf(id), copies[at], value)) !== undefined;
    }
    if (won) return next;
  }
}

/** Of two rivals at one revision, only the one that reached the last store can have been told that it won. */
function newestBinding(id: number, copies: readonly (Register | undefined)[]): Binding | undefined {
  const bindings = copies.flatMap((copy) => (copy ? parseRegister(nameOf(id), copy, bindingSchema) : []));
  return bindings.sort((a, b) => a.revision - b.revision).at(-1);
}

function copiesOf(stores: readonly Registers[], id: number): Promise<(Register | undefined)[]> {
  return Promise.all(stores.map((store) => readOne(store, nameOf(id))));
}

function bindingFor({ directory, store }: FixedWorker, revision: number, notBeforeMs: number): Binding {
  return { revision, directory, place: store.place, notBeforeMs };
}

function takenMessage(id: number, { place }: Binding): string {
  return (
    `worker ID ${id} belongs to another data directory, ${quote(place)}: give this server its own --worker-id. ` +
    "If that directory is gone for good, run `leafmint reseed --old-store-gone` with this server's flags"
  );
}

const registersOf = (fleet: Fleet): Registers[] => fleet.stores.map(({ registers }) => registers);
const nameOf = (id: number): string => `${FIXED_FOLDER}/${id}`;
