import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from '../../core/requests.js';
import { agreedKey, witnessedKey } from '../fleet/definition.js';
import { FULLY, type KeyPairs } from '../fleet/key-pairs.js';
import { SETTLE_MS } from '../fleet/mender.js';
import { MAX_NAMES_PER_READ, partsOf } from '../fleet/registers.js';
import type { SlotCopies } from '../fleet/slots.js';
import { MAX_LEAP_MS } from '../ids/format/date-clock.js';
import { Format } from '../ids/format/format.js';
import type { KeyRecord } from '../ids/segment/key.js';
import { defectOf, regionOf } from '../ids/segment/key-rules.js';
import { storedStateOf } from '../ids/segment/key-state.js';
import type { Region } from '../ids/segment/region.js';
import type { WorkerRange } from '../ids/snowflake/choose-slot.js';
import type { Layout } from '../ids/snowflake/layout.js';
import { fail, ok, orOk, someOf, type Verdict, warn } from './findings.js';

const LOW_SHARE = 0.1;
const YEAR_MS = 365.25 * 86_400_000;
const RAISE_MAX = 'run `leafmint keys update KEY --max N`';
const IMPORT_AGAIN = 'run its `leafmint import` again, or with --fence once the old writers are gone';
const NEW_KEY = 'a scrambled key cannot grow, nor a format widen: move its callers to a new key, then disable it';
const ALL_RESERVED = 'all_reserved, so only the stock that servers hold is left';
const LOW = 'low, with most of its IDs used';

const TROUBLES = {
  defective: fail(
    'refused, since it is stored wrongly',
    'correct the stored value; `leafmint keys show KEY` has the rest',
  ),
  halted: fail(
    'refused, and halted since the counter went back',
    'run `leafmint keys advance KEY --to N`, past every ID in use',
  ),
  unequal: warn(
    'not alike in both stores, so one has lost writes',
    'a running server mends this: until then, restore neither store',
  ),
  all_reserved: fail(ALL_RESERVED, RAISE_MAX),
  'all_reserved for good': fail(ALL_RESERVED, NEW_KEY),
  'all_reserved import': fail(ALL_RESERVED, IMPORT_AGAIN),
  low: warn(LOW, RAISE_MAX),
  'low import': warn(LOW, IMPORT_AGAIN),
  'low for good': warn(LOW, NEW_KEY),
  'period low': warn(
    'with most or all IDs of this day, month or year reserved',
    'it starts again by itself; if this recurs, move its callers to a key with a wider format',
  ),
  older: warn(
    'not regional, so another region can give the same IDs',
    'in every region run `leafmint keys regionalize KEY --above N`, with one N beyond what any has reserved',
  ),
  'older for good': warn(
    'scrambled and not regional, so another region can give the same IDs',
    'move its callers to a new key, which is regional, then disable it',
  ),
  ahead: fail(
    'refused, since it has reached a date that is still to come',
    'correct the clock if it is behind; otherwise the key goes on when that date comes',
  ),
  missing: warn('named in --warm, but missing', 'run `leafmint keys create KEY`'),
};
type Trouble = keyof typeof TROUBLES;

/** `region` is the one that the fleet is, if its keys can be regional. */
export async function checkKeys(pairs: KeyPairs, warm: string[], region: Region | undefined): Promise<Verdict[]> {
  const troubled = new Map<Trouble, string[]>();
  const add = (trouble: Trouble, text: string): void => {
    if (!troubled.get(trouble)?.push(text)) troubled.set(trouble, [text]);
  };
  const missing = new Set(warm);
  let count = 0;
  const unequal = new Map<string, bigint>();
  for await (const page of pairs.pages()) {
    for (const pair of page) {
      const { name, row, mark } = pair;
      const key = row ? agreedKey(row, mark) : witnessedKey(name, mark);
      if (!key) continue;
      const trouble = troubleOf(key);
      if (trouble) add(trouble, trouble === 'defective' ? `${quote(name)} (${defectOf(key)})` : quote(name));
      if (region && !regionOf(key, region) && key.region !== 'whole' && !key.disabled) {
        add(key.kind.type === 'scrambled' ? 'older for good' : 'older', quote(name));
      }
      if (pairs.marks && pairs.needsMending(pair, FULLY)) unequal.set(name, FULLY(pair));
      missing.delete(name);
      count++;
    }
  }
  if (unequal.size > 0) await sleep(SETTLE_MS);
  for (const names of partsOf([...unequal.keys()], MAX_NAMES_PER_READ)) {
    const still = (await pairs.read(names)).filter((pair) =>
      pairs.needsMending(pair, ({ name }) => unequal.get(name) ?? 0n),
    );
    for (const { name } of still) add('unequal', quote(name));
  }
  for (const name of missing) add('missing', quote(name));
  const problems = [...troubled].map(([trouble, names]) => {
    const verdict = TROUBLES[trouble];
    return { ...verdict, message: `${verdict.message}: ${someOf(names)}` };
  });
  return orOk(problems, `${count} checked`);
}

function troubleOf(key: KeyRecord): Trouble | undefined {
  const state = storedStateOf(key);
  if (state === 'refused') return defectOf(key) ? 'defective' : 'halted';
  const format = key.format && Format.of(key.format);
  const { periods } = format ?? {};
  const reached = format && key.assigned <= format.last ? format.periodOf(key.assigned) : 0;
  if (state !== 'disabled' && periods && reached > periods.current(Date.now() + MAX_LEAP_MS)) return 'ahead';
  if (state !== 'all_reserved' && state !== 'low') return undefined;
  if (periods) return 'period low';
  if (key.importedMax !== undefined && key.max >= key.importedMax) return `${state} import`;
  return key.kind.type === 'scrambled' || (format && key.max >= format.last) ? `${state} for good` : state;
}

export function checkWorkers(slots: SlotCopies[], { first, last }: WorkerRange): Verdict {
  const nowMs = Date.now();
  const held = slots.filter(
    (slot) => slot.id >= first && slot.id <= last && slot.view('?', nowMs).untilMs > nowMs,
  ).length;
  const size = last - first + 1;
  const message = `${size - held} of the worker IDs ${first}-${last} are free`;
  const remedy =
    'run `leafmint configure --worker-range FIRST-LAST`, stop a server, or wait for those of crashed servers';
  if (held === size) return fail(message, remedy);
  return size - held < size * LOW_SHARE ? warn(message, remedy) : ok(message);
}

export function checkLayout(layout: Layout, hasKeys: boolean): Verdict {
  const { epochMs, tickMs, timeBits } = layout.spec;
  const nowMs = Date.now();
  if (hasKeys && layout.hasRunOut(nowMs)) {
    return warn(`${layout} has run out, so servers give segment IDs only`, 'found a new fleet for Snowflake IDs');
  }
  layout.checkCovers(nowMs);
  const yearsLeft = (epochMs + 2 ** timeBits * tickMs - nowMs) / YEAR_MS;
  const remedy = 'a new fleet can choose another --layout, --epoch or --bits; a fleet in use cannot';
  const message = `${layout} lasts another ${yearsLeft.toFixed(1)} years`;
  return yearsLeft < 5 ? warn(message, remedy) : ok(message);
}
