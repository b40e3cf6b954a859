import * as z from 'zod/mini';
import { greaterOf } from '../../core/ranges.js';
import { Layout } from '../ids/snowflake/layout.js';
import type { KeyPairs } from './key-pairs.js';
import { KEYS_FOLDER, markOf, textOfMark } from './marks.js';
import { FORMAT, FORMAT_REGISTER, ID_REGISTER, type Membership } from './membership.js';
import { checkWishes, type FleetRecord, refusal, settingsFor, type Wishes } from './record.js';
import { parseRegister, type Register, type Registers, readOne, rewrite } from './registers.js';
import { SlotCopies } from './slots.js';
import type { Store, Stores } from './store.js';

// Everything that this release knows of format 1. Its counters and ZooKeeper's worker slots are where they were.
// Until `leafmint upgrade` a fleet is mixed: its servers also reserve where format-1 servers do.

/** In ZooKeeper, the record of the tree. In any other store, that tree's identity, or '' if there is none. */
const TREE = 'tree';
const WORKER_SOURCE = 'worker_source';
const NOT_BEFORE = 'not_before_ms';
export const FORMAT_1_MARKS = 'marks';
/** Matches nothing that a format-1 server has, so each one that reads it refuses to reserve. */
const SHUT_OUT = `format ${FORMAT}`;

const RESEED = 'stop every server, and run `leafmint reseed --all-stopped` with their store flags';

const treeSchema = z.object({
  id: z.string(),
  seededMs: z.number(),
  lost: z.boolean(),
  notBeforeMs: z.number(),
  layout: z.string(),
  datacenter: z.number(),
  workers: z.string(),
});
type Tree = z.infer<typeof treeSchema>;

export type Draft = Omit<FleetRecord, 'generation' | 'revision' | 'stores'>;

export async function holdFormat1(members: readonly Membership[]): Promise<boolean> {
  return (
    members.some(({ format }) => format === '1') || (await readTree(members.map(({ store }) => store))) !== undefined
  );
}

/**
 * The record that format-1 stores amount to, or undefined if these are none. It writes nothing.
 * Stores that format 1 would have refused are refused, unless `reseeding`.
 */
export async function readFormat1(
  members: readonly Membership[],
  wishes: Wishes,
  reseeding = false,
): Promise<Draft | undefined> {
  const stores = members.map(({ store }) => store) as unknown as Stores;
  const [first] = stores;
  const tree = await readTree(stores);
  const old = first.counters && members[0]?.format === '1';
  if (!old && !tree) return undefined;
  const names = [ID_REGISTER, TREE, WORKER_SOURCE, NOT_BEFORE, 'layout', 'file'];
  const facts = old ? await first.registers.read(names) : new Map<string, Register>();
  const [id, treeId, source, notBefore, layout = tree?.layout, file] = names.map((name) => facts.get(name)?.value);
  const inode = first.inode?.();
  const storeId = inode === undefined ? id : `${id}-${inode}`;

  if (!reseeding) {
    if (file && file !== storeId) throw refusal(`${first.label} was copied, moved or restored: ${RESEED}`);
    if (treeId && !zooKeeperOf(stores)) throw refusal(`${first.label} is used with ZooKeeper: add --zookeeper`);
    if (tree?.lost || (first.counters && (treeId || undefined) !== tree?.id)) throw forgetful();
    if (!first.counters && (await first.registers.list(FORMAT_1_MARKS, '')).names.length > 0) {
      throw refusal(`${first.label} is the witness of a store of counters: give that store's flag too`);
    }
  }
  const workers = source ?? tree?.workers ?? 'off';
  const recorded = {
    layout: layout ? Layout.parse(layout).spec : wishes.layout,
    datacenter: tree?.datacenter ?? wishes.datacenter,
    workerSource:
      workers === 'off' ? wishes.workerSource : workers === 'fixed' ? ('fixed' as const) : ('stores' as const),
  };
  const settings = settingsFor({ ...wishes, ...recorded });
  checkWishes(settings, wishes);
  const format1 = { mixed: true, storeId: storeId ?? '', workers, tree: !!tree || !!treeId };
  if (!wishes.workerRange && workers !== 'fixed' && !first.local) await checkNoRange(stores, format1);
  return {
    id: (treeId || tree?.id)?.split('/')[0] ?? format1.storeId,
    ...settings,
    notBeforeMs: Math.max(Number(notBefore ?? 0), tree?.notBeforeMs ?? 0),
    format1,
  };
}

/** Format 1 did not record the worker range, but always began with the lowest worker ID in it. */
async function checkNoRange(stores: Stores, format1: FleetRecord['format1']): Promise<void> {
  const homes = [
    ...format1Slots(stores, { format1 }),
    ...(zooKeeperOf(stores) ? [zooKeeperOf(stores)?.registers as Registers] : []),
  ];
  const lowest = (await SlotCopies.list(homes)).find(({ copies }) => copies.some(({ untilMs }) => untilMs > 0));
  if (!lowest?.id) return;
  throw refusal(`this fleet has used no worker ID below ${lowest.id}: give its --worker-range, so that it is recorded`);
}

/** Format-1 servers reserve time in one store only, so its losses count. Returns the time that they hold IDs back to. */
export async function holdBackOfFormat1(stores: Stores, { format1 }: FleetRecord): Promise<number> {
  const facts = stores[0].counters && (await stores[0].registers.read([NOT_BEFORE, 'writes of tree']));
  const tree = format1?.tree ? await readTree(stores) : undefined;
  if (tree) {
    // They count their writes to ZooKeeper's node `clock`, and note that count in the other store.
    const [seededMs, writes] = facts?.get('writes of tree')?.value.split(' ').map(Number) ?? [];
    const clock = await readOne((zooKeeperOf(stores) as Store).registers, 'clock');
    const wentBack = seededMs === tree.seededMs && ((Number(clock?.version) - Number(writes)) | 0) < 0;
    if (tree.lost || wentBack) throw forgetful();
  }
  return Math.max(Number(facts?.get(NOT_BEFORE)?.value ?? 0), tree?.notBeforeMs ?? 0);
}

/** Where format-1 servers reserve time, if that is not a register. */
export function format1Slots([first]: Stores, record: Pick<FleetRecord, 'format1'> | undefined): Registers[] {
  const used = record?.format1?.mixed && record.format1.workers === 'mysql';
  return used && first.format1Slots ? [first.format1Slots] : [];
}

interface BothMarks extends Register {
  readonly parts: [old: Register | undefined, current: Register | undefined];
}

/** While a fleet is mixed, a key's mark is the higher of two registers, and a compare-and-set must win in both. */
export function withFormat1Marks(registers: Registers, recordNow: () => FleetRecord | undefined): Registers {
  const oldNameOf = (name: string): string | undefined => {
    const { mixed, tree } = recordNow()?.format1 ?? {};
    return mixed && tree && name.startsWith(`${KEYS_FOLDER}/`) ? name.replace(KEYS_FOLDER, FORMAT_1_MARKS) : undefined;
  };
  return {
    list: (folder, cursor) => registers.list(folder, cursor),
    async read(names) {
      const oldNames = new Map(names.flatMap((name) => (oldNameOf(name) ? [[name, oldNameOf(name) as string]] : [])));
      if (oldNames.size === 0) return registers.read(names);
      const [found, olds] = await Promise.all([registers.read(names), registers.read([...oldNames.values()])]);
      for (const [name, oldName] of oldNames) {
        const [old, current] = [olds.get(oldName), found.get(name)];
        if (!old) continue;
        const [oldMark, mark = oldMark] = [markOf(old), current && markOf(current)];
        const value = greaterOf(oldMark.value, mark.value);
        const both: BothMarks = { value: textOfMark({ ...mark, value }), parts: [old, current] };
        found.set(name, both);
      }
      return found;
    },
    async swap(name, seen, value) {
      const [old, current] = (seen as BothMarks | undefined)?.parts ?? [undefined, seen];
      const oldName = oldNameOf(name);
      if (!oldName) return registers.swap(name, current, value);
      const writtenOld = await registers.swap(oldName, old, value);
      const written = writtenOld && (await registers.swap(name, current, value));
      return written && ({ value, parts: [writtenOld, written] } satisfies BothMarks as Register);
    },
  };
}

/** Format 1 noted the last IDs that imports had given a key. If one is the key's own, it becomes its imported limit. */
export async function recordImports({ registers }: Store, pairs: KeyPairs): Promise<void> {
  for await (const page of pairs.pages()) {
    const notes = await registers.read(page.map(({ name }) => `leaf ${name}`));
    for (const { name, row } of page) {
      if (!row || row.importedMax === row.max || !notes.get(`leaf ${name}`)?.value.split(' ').includes(String(row.max)))
        continue;
      await pairs.counters.update(row, { importedMax: row.max, revision: row.revision + 1 });
    }
  }
}

/** Makes a store format 2. Format-1 servers then refuse to start on it, and those that run stop reserving. */
export async function stampFormat(store: Store): Promise<void> {
  const { registers } = store;
  if (isZooKeeper(store)) await rewrite(registers, TREE, () => JSON.stringify({ format: Number(FORMAT) }));
  else for (const name of [TREE, WORKER_SOURCE]) await rewrite(registers, name, () => SHUT_OUT);
  await rewrite(registers, FORMAT_REGISTER, () => FORMAT);
}

/** Keeps a format-1 server from taking up worker IDs in a place that the record does not name. */
export async function settleWorkerSource([first]: Stores): Promise<void> {
  if (first.counters) await rewrite(first.registers, WORKER_SOURCE, (source) => source ?? SHUT_OUT);
}

async function readTree(stores: readonly Store[]): Promise<Tree | undefined> {
  const zookeeper = zooKeeperOf(stores);
  const register = zookeeper && (await readOne(zookeeper.registers, TREE));
  if (!register || parseRegister(TREE, register, z.object({ format: z.number() })).format !== 1) return undefined;
  return parseRegister(TREE, register, treeSchema);
}

function forgetful(): Error {
  return refusal(
    `one of these format-1 stores was wiped or restored, or is not the fleet's: correct the flags, or ${RESEED}`,
  );
}

const isZooKeeper = ({ place }: Store): boolean => place.startsWith('zookeeper:');
const zooKeeperOf = (stores: readonly Store[]): Store | undefined => stores.find(isZooKeeper);
