import type { Clock } from '../../core/clock.js';
import { greaterOf } from '../../core/ranges.js';
import type { KeyRecord } from '../ids/segment/key.js';
import { formOf, keyRefused } from '../ids/segment/key-rules.js';
import { changesFrom } from './definition.js';
import { mendBindings } from './fixed-workers.js';
import { FULLY, KEYS_AT_ONCE, KeyPairs } from './key-pairs.js';
import { KEYS_FOLDER, type Mark, Marks } from './marks.js';
import { MAX_NAMES_PER_READ, namesIn, partsOf, type Registers } from './registers.js';
import { SlotCopies } from './slots.js';
import type { Counters, Stores } from './store.js';

/** Told how many keys are done so far. */
export type Progress = (keys: number) => void;

/** Mends every key at once. */
export async function mendKeys(pairs: KeyPairs, progress: Progress = () => {}): Promise<void> {
  let done = 0;
  for await (const page of pairs.pages()) {
    await pairs.mend(page, FULLY);
    done += page.length;
    progress(done);
  }
}

/** Mends every worker slot and binding at once, across any number of stores. */
export async function mendWorkers(stores: readonly Registers[]): Promise<void> {
  await mendBindings(stores);
  for (let slot of await SlotCopies.list(stores)) {
    while (!(await slot.mend())) slot = await SlotCopies.read(stores, slot.id);
  }
}

/** Copies the worker slots with their holders, so that each can still give its time back. */
export async function copyWorkers(from: readonly Registers[], to: Registers): Promise<void> {
  for (const slot of await SlotCopies.list([...from, to])) await slot.handOn();
  await mendWorkers([...from, to]);
}

export function keyPairsOf([first, witness]: Stores, clock: Clock): KeyPairs | undefined {
  return first.counters && new KeyPairs(first.counters, witness && new Marks(witness.registers, clock));
}

/** Raises each store to the other in everything, so that either could then be lost. */
export async function fill(stores: Stores, clock: Clock, progress?: Progress): Promise<void> {
  const pairs = keyPairsOf(stores, clock);
  if (pairs) await mendKeys(pairs, progress);
  await mendWorkers(stores.map(({ registers }) => registers));
}

/** Copies keys whole, secrets included, which only a store of counters may be given. */
export async function copyKeys(from: Counters, to: Counters, progress: Progress): Promise<void> {
  let done = 0;
  for await (const rows of pagesOf(from)) {
    checkCopyable(rows);
    const present = new Map((await to.read(rows.map(({ name }) => name))).map((key) => [key.name, key]));
    await to.recreate(rows.filter(({ name }) => !present.has(name)));
    // A key that is there already was copied by a run that was cut short, or made by hand.
    for (const row of rows) {
      const key = present.get(row.name);
      if (key && key.assigned < row.assigned) await to.raise(row.name, row.assigned);
      const changes = key && changesFrom(key, { ...row, form: row.form ?? formOf(row) });
      if (key && changes && Object.keys(changes).length > 0) await to.update(key, changes);
    }
    done += rows.length;
    progress(done);
  }
}

export async function* pagesOf(counters: Counters): AsyncGenerator<KeyRecord[]> {
  for (let after = ''; ; ) {
    const page = await counters.list(after, MAX_NAMES_PER_READ);
    if (page.length === 0) return;
    yield page;
    after = (page.at(-1) as KeyRecord).name;
  }
}

export function checkCopyable(keys: readonly KeyRecord[]): void {
  const damaged = keys.find(({ defect }) => defect);
  if (damaged) throw keyRefused(damaged.name, `is stored wrongly, so it cannot be copied: ${damaged.defect}`);
}

/** Copies marks from witness to witness. They do not go by way of the first store, which may forget them meanwhile. */
export async function copyMarks(from: Marks, to: Marks, progress: Progress): Promise<void> {
  const revisionOf = ({ definition }: Mark): number => Number(definition?.revision ?? 0);
  const copy = async (name: string, mark: Mark, seen: Mark | undefined): Promise<void> => {
    if (seen && seen.value >= mark.value && revisionOf(seen) >= revisionOf(mark)) return;
    if (await to.swap(name, seen, { ...mark, value: greaterOf(mark.value, seen?.value ?? 0n) })) return;
    return copy(name, mark, (await to.read([name])).get(name));
  };
  let done = 0;
  for await (const names of namesIn(from.registers, KEYS_FOLDER)) {
    const [marks, present] = await Promise.all([from.read(names), to.read(names)]);
    for (const part of partsOf([...marks], KEYS_AT_ONCE))
      await Promise.all(part.map(([name, mark]) => copy(name, mark, present.get(name))));
    done += names.length;
    progress(done);
  }
}
