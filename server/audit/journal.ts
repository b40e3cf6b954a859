import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { LeafmintError } from '../../core/errors.js';
import { note } from '../cli/output.js';
import { membershipsOf } from '../fleet/membership.js';
import { type FleetRecord, newestOf } from '../fleet/record.js';
import { readOne, rewrite } from '../fleet/registers.js';
import type { Store } from '../fleet/store.js';
import { Layout } from '../ids/snowflake/layout.js';
import {
  type Audit,
  type Change,
  changeBy,
  changeSchema,
  type Difference,
  differenceOf,
  isEmpty,
  localAuthor,
  type Values,
} from './change.js';

// A command that opens the stores itself passes no server, and what it prints is soon gone. So it leaves its change in
// a register of each store, where the servers find it and log it. No ID depends on that register.

const JOURNAL_REGISTER = 'journal';
/** Within the 64 KB that a register holds in MySQL. The oldest changes make room. */
const MAX_JOURNAL_BYTES = 48_000;
const FOLLOW_EVERY_MS = 10_000;

/**
 * Runs a command, and notes what it did to the fleet's record, even if it then failed. `after` are the stores that it
 * leaves the fleet on.
 */
export async function journaled<Result>(
  action: string,
  stores: readonly Store[],
  command: () => Promise<Result>,
  { after = stores, always = false } = {},
): Promise<Result> {
  const before = await recordOn(stores);
  let succeeded = false;
  try {
    const result = await command();
    succeeded = true;
    return result;
  } finally {
    const record = await recordOn(after).catch(() => undefined);
    const difference = differenceOf(valuesOf(before), valuesOf(record));
    if (record && ((always && succeeded) || !isEmpty(difference))) {
      await addToJournal(after, succeeded ? action : `${action}, which failed`, difference, stores);
    }
  }
}

/** The change is made by now, so a failure to note it is only told. */
export async function addToJournal(
  stores: readonly Store[],
  action: string,
  difference: Difference,
  former: readonly Store[] = [],
): Promise<void> {
  const change = changeBy(localAuthor(), action, difference);
  const earlier = await Promise.all([...stores, ...former].map((store) => readJournal([store]).catch(() => [])));
  const add = (value: string | undefined): string => textOf(merged([parsed(value), ...earlier, [change]]));
  for (const { registers, label } of stores) {
    await rewrite(registers, JOURNAL_REGISTER, add).catch((error) =>
      note(`cannot note this change in ${label}: ${LeafmintError.from(error).message}`),
    );
  }
}

/** The oldest first. A change that either store has forgotten is still among them. */
export async function readJournal(stores: readonly Store[]): Promise<Change[]> {
  const copies = await Promise.all(stores.map(({ registers }) => readOne(registers, JOURNAL_REGISTER)));
  return merged(copies.map((copy) => parsed(copy?.value)));
}

/** Logs the latest change, which may have been made while no server ran, and from then on each new one. */
export async function followJournal(stores: readonly Store[], audit: Audit): Promise<never> {
  let seen: Set<string> | undefined;
  for (; ; await sleep(FOLLOW_EVERY_MS, undefined, { ref: false })) {
    // A store that is away is reported elsewhere.
    const changes = await readJournal(stores).catch(() => undefined);
    if (!changes) continue;
    const fresh = seen ? changes.filter((change) => !seen?.has(JSON.stringify(change))) : changes.slice(-1);
    for (const change of fresh) audit('the fleet was changed', change);
    seen = new Set(changes.map((change) => JSON.stringify(change)));
  }
}

async function recordOn(stores: readonly Store[]): Promise<FleetRecord | undefined> {
  return newestOf((await membershipsOf(stores)).map(({ record }) => record));
}

/** A place has no password in it. */
function valuesOf(record: FleetRecord | undefined): Values {
  if (!record) return {};
  const { id, generation, stores, layout, datacenter, workerRange, workerSource, notBeforeMs, format1 } = record;
  return {
    fleet: id,
    generation: String(generation),
    store: stores[0]?.place ?? '',
    witness: stores[1]?.place ?? 'none',
    layout: Layout.textOf(layout),
    datacenter: String(datacenter),
    'worker-range': `${workerRange.first}-${workerRange.last}`,
    'worker-source': workerSource,
    'snowflake-from': notBeforeMs > 0 ? new Date(notBeforeMs).toISOString() : '',
    format: format1?.mixed ? '1 and 2' : '2',
  };
}

function parsed(value = '[]'): Change[] {
  try {
    return z.array(changeSchema).parse(JSON.parse(value));
  } catch {
    return [];
  }
}

function merged(journals: Change[][]): Change[] {
  const distinct = new Map(journals.flat().map((change) => [JSON.stringify(change), change]));
  return [...distinct.values()].sort((a, b) => a.at.localeCompare(b.at));
}

function textOf(changes: Change[]): string {
  const text = JSON.stringify(changes);
  return Buffer.byteLength(text) > MAX_JOURNAL_BYTES ? textOf(changes.slice(1)) : text;
}
