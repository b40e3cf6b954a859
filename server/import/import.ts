import { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';
import { ledgerOn } from '../app/assemble.js';
import { openStores, type Stores } from '../app/open-stores.js';
import { readStoreSettings } from '../app/store-settings.js';
import { note, type OutputFlags, printJson, printTable } from '../cli/output.js';
import { readFileOf, readSecret } from '../cli/secrets.js';
import type { StoreFlags } from '../cli/store-flags.js';
import { isSetUp } from '../doctor/set-up.js';
import { LAST_FENCED_ID, type LeafRow, LeafTable, type Span } from '../stores/mysql/leaf-table.js';
import type { Store } from '../stores/store.js';
import { ZooKeeperWitness } from '../stores/zookeeper/witness.js';
import { type Action, DEFAULT_RESERVE, plan, startOf, type Wishes } from './plan.js';
import { standingOf, Takeover } from './takeover.js';

const EXIT_SKIPPED = 2;

interface ImportFlags extends StoreFlags, OutputFlags, Wishes {
  from?: string;
  fromFile?: string;
  fromTlsCa?: string;
  tag?: string[];
  dryRun?: boolean;
}

interface Outcome {
  tag: string;
  action: Action | 'skip';
  /** The IDs that the key has left. */
  first?: string;
  last?: string;
  reason?: string;
}

export async function importLeaf(flags: ImportFlags): Promise<void> {
  const url = readSecret('from', flags.from, flags.fromFile);
  if (!url) throw invalid("name Leaf's database with --from or --from-file");
  if (flags.reserve === 0n) throw invalid('--reserve must be at least 1');
  const settings = readStoreSettings(flags);
  if (!settings.counters) throw invalid('--zookeeper alone keeps no counters: add --mysql or --redis');

  const leaf = new LeafTable({ url, tlsCa: readFileOf('from-tls-ca', flags.fromTlsCa) });
  const outcomes: Outcome[] = [];
  let stores: Stores | undefined;
  try {
    if (!flags.dryRun) await leaf.lock();
    const rows = chosen(await leaf.list(), flags.tag);
    // Opening a store for the first time sets it up, which a dry run must not do.
    stores = !flags.dryRun || (await isSetUp(settings)) ? await openStores(settings) : undefined;
    const target = stores?.primary?.label ?? 'a store that is not set up yet, whose keys are not compared';
    note(`${flags.dryRun ? 'Dry run, which changes nothing,' : 'Importing'} into ${target}.`);
    const takeover = stores && !flags.dryRun ? await takeoverOn(leaf, stores) : undefined;
    for (const row of rows) outcomes.push(await importRow(row, stores?.primary, takeover, flags));
  } finally {
    if (outcomes.length > 0 || stores) await show(outcomes, flags);
    leaf.close();
    await stores?.close();
  }
  if (outcomes.some(({ action }) => action === 'skip')) process.exitCode = EXIT_SKIPPED;
}

function chosen(rows: LeafRow[], tags: string[] | undefined): LeafRow[] {
  if (!tags) return rows;
  const byTag = new Map(rows.map((row) => [row.tag, row]));
  return [...new Set(tags.flatMap((list) => list.split(/[\s,]+/)).filter(Boolean))].map((tag) => {
    const row = byTag.get(tag);
    if (row) return row;
    throw invalid(`Leaf has no tag ${quote(tag)}; letter case counts`);
  });
}

async function takeoverOn(leaf: LeafTable, { primary, fleet, tree }: Stores): Promise<Takeover> {
  await fleet?.check();
  await tree?.verifyBinding();
  const store = primary as Store;
  const witness = tree && new ZooKeeperWitness(tree.nodes, () => tree.verify());
  return new Takeover(leaf, store, await ledgerOn(store.counters, tree, () => {}), witness);
}

/** With no `takeover`, it only says what would be done. A store that is away ends the whole import. */
async function importRow(
  row: LeafRow,
  store: Store | undefined,
  takeover: Takeover | undefined,
  wishes: Wishes,
): Promise<Outcome> {
  const { tag } = row;
  const count = wishes.reserve ?? DEFAULT_RESERVE;
  try {
    const standing = await standingOf(row, store);
    const { key } = standing;
    const action = plan(standing, wishes);
    if (action === 'keep') return { tag, action, ...(key && inText({ first: key.assigned + 1n, last: key.max })) };
    const first = startOf(standing, action);
    const foreseen = { first, last: action === 'fence' ? LAST_FENCED_ID : first + count - 1n };
    return { tag, action, ...inText((await takeover?.carryOut(action, standing, count)) ?? foreseen) };
  } catch (error) {
    if (!(error instanceof LeafmintError) || error.retryable) throw error;
    return { tag, action: 'skip', reason: error.message };
  }
}

function inText({ first, last }: Span): Pick<Outcome, 'first' | 'last'> {
  return { first: String(first), last: String(last) };
}

function show(outcomes: Outcome[], { json }: OutputFlags): Promise<void> {
  if (json) return printJson(outcomes);
  return printTable(
    outcomes.map(({ tag, action, first, last, reason }) => [
      action,
      reason ? quote(tag) : tag,
      reason ?? (first ? `${first} to ${last}` : ''),
    ]),
  );
}

function invalid(message: string): LeafmintError {
  return new LeafmintError('INVALID_ARGUMENT', message);
}
