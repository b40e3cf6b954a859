import * as z from 'zod/mini';
import { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';
import { GeneratorClock } from '../ids/snowflake/generator-clock.js';
import { FIXED_TERMS, STOPPED_REACH_MS } from '../ids/snowflake/terms.js';
import { ReservationsLost } from '../ids/snowflake/worker-slots.js';
import type { Fleet } from './fleet.js';
import { parseRegister, type Registers, readFolder, readOne, rewrite } from './registers.js';
import type { Store } from './store.js';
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
  const binding = await newestBinding(registersOf(fleet), id);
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
  const recheck = async (): Promise<void> => {
    recheckAtMs = Infinity;
    try {
      // This host's clock is the only one at hand, and one start far ahead would use the worker ID's future up.
      if (!bound) await new GeneratorClock(clock, () => {}).follow(() => fleet.now());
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
    now: () => worker.store.now(),
    rules: async () => ({ range, notBeforeMs: await notBeforeMs(), terms: () => FIXED_TERMS }),
    confirm: notBeforeMs,
    forgot: async () => {}, // Nobody else has this worker ID, and this process's clock never goes back.
  };
}

/** Writes what `change` makes of the newest binding to each store in order. A binding that is as new stands. */
async function agree<Next extends Binding | undefined>(
  stores: readonly Registers[],
  id: number,
  change: (bound: Binding | undefined) => Next,
): Promise<Binding | Next> {
  let agreed: Binding | Next = change(await newestBinding(stores, id));
  for (const [at, store] of stores.entries()) {
    const offer: Binding | Next = agreed;
    if (!offer) break;
    const value = await rewrite(store, nameOf(id), (value) => {
      const revision = value === undefined ? 0 : parseBinding(id, value).revision;
      // Of two rivals at one revision, the first store's choice stands in both.
      const stands = revision > offer.revision || (revision === offer.revision && at === 0);
      return stands && value !== undefined ? value : JSON.stringify(offer);
    });
    agreed = parseBinding(id, value);
  }
  return agreed;
}

async function newestBinding(stores: readonly Registers[], id: number): Promise<Binding | undefined> {
  const registers = await Promise.all(stores.map((store) => readOne(store, nameOf(id))));
  const bindings = registers.flatMap((register) => (register ? parseBinding(id, register.value) : []));
  return bindings.sort((a, b) => b.revision - a.revision)[0];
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
const parseBinding = (id: number, value: string): Binding => parseRegister(nameOf(id), { value }, bindingSchema);
