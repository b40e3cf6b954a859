import { quote } from '../../core/requests.js';
import type { WorkerSettings } from '../app/store-settings.js';
import type { CounterStore, KeyRecord } from '../ids/segment/counter-store.js';
import { pagesOfKeys } from '../ids/segment/key-admin.js';
import { ceilingOf, defectOf, floorOf, formOf, leftOf } from '../ids/segment/key-rules.js';
import type { Mark, Witness } from '../ids/segment/witness.js';
import type { Layout } from '../ids/snowflake/layout.js';
import type { SlotStore } from '../ids/snowflake/slot-store.js';
import { fail, ok, orOk, someOf, type Verdict, warn } from './findings.js';

const LOW_SHARE = 0.1;
const YEAR_MS = 365.25 * 86_400_000;
const RAISE_MAX = 'run `leafmint keys update KEY --max N`; for a key shared with Leaf, repeat `leafmint import leaf`';

const TROUBLES = {
  defective: fail('stored wrongly', 'correct the stored value; `leafmint keys show KEY` has the rest'),
  halted: fail('halted, since the counter went back', 'run `leafmint keys advance KEY --to N`, past every ID in use'),
  reformed: fail('witnessed with other scramble settings', 'restore the settings, or use another name'),
  behind: warn('behind the witness, so the store has lost writes', 'the next fetch heals it; look for lost keys too'),
  usedUp: fail('used up, but for the stock that servers hold', RAISE_MAX),
  low: warn('nearly used up', RAISE_MAX),
  missing: warn('named in --warm, but missing', 'run `leafmint keys create KEY`'),
};
type Trouble = keyof typeof TROUBLES;

export async function checkKeys(
  counters: CounterStore,
  witness: Witness | undefined,
  warm: string[],
): Promise<Verdict[]> {
  const troubled = new Map<Trouble, string[]>();
  const add = (trouble: Trouble, text: string): void => {
    if (!troubled.get(trouble)?.push(text)) troubled.set(trouble, [text]);
  };
  const missing = new Set(warm);
  let count = 0;
  for await (const page of pagesOfKeys(counters)) {
    const names = page.map(({ name }) => name);
    const marks = new Map(await Promise.all(names.map(async (name) => [name, await witness?.read(name)] as const)));
    // Read again after the marks: on a busy key, a mark is ahead of any earlier reading of its counter.
    const fresh = new Map((witness ? await counters.read(names) : []).map((key) => [key.name, key]));
    for (const key of page.map((listed) => fresh.get(listed.name) ?? listed)) {
      const trouble = troubleOf(key, marks.get(key.name));
      if (trouble) add(trouble, trouble === 'defective' ? `${quote(key.name)} (${defectOf(key)})` : quote(key.name));
      missing.delete(key.name);
    }
    count += page.length;
  }
  for (const name of missing) add('missing', quote(name));
  const problems = [...troubled].map(([trouble, names]) => {
    const verdict = TROUBLES[trouble];
    return { ...verdict, message: `${verdict.message}: ${someOf(names)}` };
  });
  return orOk(problems, `${count} checked`);
}

function troubleOf(key: KeyRecord, mark: Mark | undefined): Trouble | undefined {
  if (defectOf(key)) return 'defective';
  if (key.halted) return 'halted';
  if (mark && mark.form !== formOf(key)) return 'reformed';
  if (mark && mark.value > key.assigned) return 'behind';
  if (key.disabled) return undefined;
  if (leftOf(key) === 0) return 'usedUp';
  return leftOf(key) < Number(ceilingOf(key) - floorOf(key)) * LOW_SHARE ? 'low' : undefined;
}

export async function checkWorkers(
  slots: SlotStore,
  { range: { first, last }, fixed }: WorkerSettings,
): Promise<Verdict> {
  if (fixed) return warn(`worker ID ${fixed.id} is not coordinated`, fixed.duty);
  const nowMs = Date.now();
  const held = (await slots.list()).filter(({ id, untilMs }) => id >= first && id <= last && untilMs > nowMs).length;
  const size = last - first + 1;
  const message = `${size - held} of the worker IDs ${first}-${last} are free`;
  const remedy = 'widen --worker-range, stop a server, or wait up to an hour for those of crashed servers';
  if (held === size) return fail(message, remedy);
  return size - held < size * LOW_SHARE ? warn(message, remedy) : ok(message);
}

export function checkLayout(layout: Layout): Verdict {
  const { epochMs, tickMs, timeBits } = layout.spec;
  const nowMs = Date.now();
  const yearsLeft = (epochMs + 2 ** timeBits * tickMs - nowMs) / YEAR_MS;
  const remedy = 'a new fleet can choose another --layout, --epoch or --bits; a fleet in use cannot';
  if (epochMs > nowMs) return fail('its epoch has not come yet', remedy);
  if (yearsLeft <= 0) return fail('its timestamp bits are used up', remedy);
  const message = `${layout} lasts another ${yearsLeft.toFixed(1)} years`;
  return yearsLeft < 5 ? warn(message, remedy) : ok(message);
}
