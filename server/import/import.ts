import { systemClock } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';
import { withStores } from '../app/open-stores.js';
import { readStoreSettings } from '../app/store-settings.js';
import { auditCommand } from '../audit/command.js';
import { note, type OutputFlags, printJson, printTable } from '../cli/output.js';
import { readFileOf, readSecret } from '../cli/secrets.js';
import type { StoreFlags } from '../cli/store-flags.js';
import { agreedKey, witnessedKey } from '../fleet/definition.js';
import { NO_FLEET } from '../fleet/fleet.js';
import { holdFormat1 } from '../fleet/format-1.js';
import { join } from '../fleet/founding.js';
import { Keys } from '../fleet/keys.js';
import { checkMembers, membershipsOf } from '../fleet/membership.js';
import { type FleetRecord, newestOf, refusal } from '../fleet/record.js';
import type { Stores } from '../fleet/store.js';
import type { KeyRecord } from '../ids/segment/key.js';
import type { StoreAddress } from '../stores/kind.js';
import { type Action, foresee, plan, type Standing, type Wishes } from './plan.js';
import type { Source, Span } from './source.js';
import { Takeover } from './takeover.js';

const EXIT_SKIPPED = 2;

export interface ImportFlags extends StoreFlags, OutputFlags, Wishes {
  from?: string;
  fromFile?: string;
  fromTlsCa?: string;
  as?: string;
  trustSource?: boolean;
  dryRun?: boolean;
}

interface Outcome {
  /** The old counter's name. */
  tag: string;
  action: Action | 'skip';
  /** The IDs that the key has left. */
  first?: string;
  last?: string;
  reason?: string;
}

/** Takes over the counters of the source that `open` gives: those named, or all. */
export async function runImport(
  open: (address: StoreAddress) => Source,
  named: string[] | undefined,
  flags: ImportFlags,
): Promise<void> {
  const url = readSecret('from', flags.from, flags.fromFile);
  if (!url) throw invalid('say where the old counters are, with --from or --from-file');
  if (flags.reserve === 0n) throw invalid('--reserve must be at least 1');
  const names = named && [...new Set(named.flatMap((list) => list.split(/[\s,]+/)).filter(Boolean))];
  if (flags.as !== undefined && names?.length !== 1) throw invalid('--as names one key, so name one counter for it');
  const settings = readStoreSettings(flags);
  const source = open({ url, tlsCa: readFileOf('from-tls-ca', flags.fromTlsCa) });

  await withStores(settings, async (stores) => {
    const [{ counters, label }] = stores;
    if (!counters) throw invalid('--zookeeper alone keeps no counters: add --mysql, --postgres or --redis');
    const doubt = await source.doubt();
    if (doubt && !flags.trustSource) throw refusal(`${doubt}. If you can rule that out, add --trust-source`);
    if (!flags.dryRun) await source.lock();
    const listed = await source.list(names);
    const joined = join(stores, settings.wishes, systemClock);
    const keys = new Keys(joined, counters, () => {});
    const fleet = await (flags.dryRun ? peekAt(stores) : joined.check());
    const target = fleet ? label : 'stores that no server of this release has used yet, whose keys are not compared';
    note(`${flags.dryRun ? 'Dry run, which changes nothing,' : 'Importing'} into ${target}.`);

    const audit = auditCommand(`import from ${source.place}`, stores, keys);
    const takeover = flags.dryRun ? undefined : new Takeover(source, audit.keys);
    const outcomes: Outcome[] = [];
    try {
      // A stem is fenced before its branches, and so is unfenced after them.
      for (const counter of flags.unfence ? listed.toReversed() : listed) {
        const [name, origin] = [flags.as ?? counter.name, `${source.place} ${counter.name}`];
        const key = fleet && (await keyOf(keys, name, !takeover));
        outcomes.push(await importOne({ counter, name, origin, key, fleet }, takeover, flags));
      }
    } finally {
      await audit.finish();
      await show(outcomes, flags);
    }
    if (outcomes.some(({ action }) => action === 'skip')) process.exitCode = EXIT_SKIPPED;
  }).finally(() => source.close());
}

/** Joining a fleet may write to its stores, which a dry run must not do. Format 1 has no record. */
async function peekAt(stores: Stores): Promise<FleetRecord | undefined> {
  const members = await membershipsOf(stores);
  const record = newestOf(members.map((member) => member.record));
  if (record) checkMembers(members, record);
  else if (!(await holdFormat1(members))) throw refusal(NO_FLEET);
  return record;
}

/** The key as both stores know it. */
async function keyOf(keys: Keys, name: string, dryRun: boolean): Promise<KeyRecord | undefined> {
  if (!dryRun) return (await keys.mend([name]))[0];
  const [pair] = await keys.pairs.read([name]);
  return pair?.row ? agreedKey(pair.row, pair.mark) : witnessedKey(name, pair?.mark);
}

/** With no `takeover`, it only says what would be done. A store that is away ends the whole import. */
async function importOne(standing: Standing, takeover: Takeover | undefined, wishes: Wishes): Promise<Outcome> {
  const { key, counter } = standing;
  const tag = counter.name;
  try {
    const action = plan(standing, wishes);
    if (action === 'keep') {
      return { tag, action, ...(key && inText({ first: key.assigned + 1n, last: key.importedMax ?? key.max })) };
    }
    const foreseen = foresee(standing, action, wishes);
    const count = foreseen.last - foreseen.first + 1n;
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
