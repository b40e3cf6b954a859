import { systemClock } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';
import { closeStores, openStores } from '../app/open-stores.js';
import { readStoreSettings } from '../app/store-settings.js';
import { note, type OutputFlags, printJson, printTable } from '../cli/output.js';
import { readFileOf, readSecret } from '../cli/secrets.js';
import type { StoreFlags } from '../cli/store-flags.js';
import { agreedKey, witnessedKey } from '../fleet/definition.js';
import { join } from '../fleet/founding.js';
import { Keys } from '../fleet/keys.js';
import { membershipsOf } from '../fleet/membership.js';
import { newestOf } from '../fleet/record.js';
import type { KeyRecord } from '../ids/segment/key.js';
import { LAST_FENCED_ID, type LeafRow, LeafTable, type Span } from '../stores/mysql/leaf-table.js';
import { type Action, DEFAULT_RESERVE, plan, type Standing, startOf, type Wishes } from './plan.js';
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
  const stores = await openStores(settings);
  const [{ counters, label }] = stores;
  if (!counters) throw invalid('--zookeeper alone keeps no counters: add --mysql or --redis');

  const leaf = new LeafTable({ url, tlsCa: readFileOf('from-tls-ca', flags.fromTlsCa) });
  const fleet = join(stores, settings.wishes, systemClock);
  const keys = new Keys(fleet, counters, () => {});
  const outcomes: Outcome[] = [];
  let began = false;
  try {
    if (!flags.dryRun) await leaf.lock();
    const rows = chosen(await leaf.list(), flags.tag);
    // Joining a fleet may write to its stores, which a dry run must not do.
    const record = flags.dryRun
      ? newestOf((await membershipsOf(stores)).map((member) => member.record))
      : await fleet.check();
    const target = record ? label : 'stores that no server of this release has used yet, whose keys are not compared';
    note(`${flags.dryRun ? 'Dry run, which changes nothing,' : 'Importing'} into ${target}.`);
    began = true;
    const takeover = record && !flags.dryRun ? new Takeover(leaf, keys, record.id) : undefined;
    for (const row of rows) {
      const standing = async (): Promise<Standing> =>
        standingOf(row, record && (await keyOf(keys, row.tag, !takeover)), record);
      outcomes.push(await importRow(row.tag, standing, takeover, flags));
    }
  } finally {
    if (began) await show(outcomes, flags);
    leaf.close();
    await closeStores(stores);
  }
  if (outcomes.some(({ action }) => action === 'skip')) process.exitCode = EXIT_SKIPPED;
}

/** The key as both stores know it. */
async function keyOf(keys: Keys, name: string, dryRun: boolean): Promise<KeyRecord | undefined> {
  if (!dryRun) return (await keys.mend([name]))[0];
  const [pair] = await keys.pairs.read([name]);
  return pair?.row ? agreedKey(pair.row, pair.mark) : witnessedKey(name, pair?.mark);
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

/** With no `takeover`, it only says what would be done. A store that is away ends the whole import. */
async function importRow(
  tag: string,
  readStanding: () => Promise<Standing>,
  takeover: Takeover | undefined,
  wishes: Wishes,
): Promise<Outcome> {
  const count = wishes.reserve ?? DEFAULT_RESERVE;
  try {
    const standing = await readStanding();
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
