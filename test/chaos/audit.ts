import { MAX_SKEW_MS } from '../../server/ids/snowflake/generator-clock.js';
import { Layout, PRESETS } from '../../server/ids/snowflake/layout.js';
import { type Bounds, countIds, findDisorder, findRepeats, findStrays } from './checks.js';
import { readRuns } from './journal.js';
import type { Operator } from './operator.js';
import type { Series } from './series.js';

/** A series must reach one batch a second, at most a tenth of what two callers take when nothing is wrong. */
const LEAST_BATCHES_PER_MS = 1 / 1_000;
/** For the generator's lead and the SDK's shelf life. */
const TIME_SLACK_MS = 2_000;
const SHOWN_VIOLATIONS = 5;

export interface Evidence {
  directory: string;
  operator: Operator;
  /** The IDs that the callers say they got, by series. */
  drawn: Record<string, number>;
  durationMs: number;
}

export interface Audit {
  name: string;
  ids: number;
  runs: number;
  repeats: number;
  problems: string[];
}

/** Checks everything that the journals hold of one series. */
export async function audit(series: Series, { directory, operator, drawn, durationMs }: Evidence): Promise<Audit> {
  const { name, key, batch } = series;
  const runs = readRuns(directory, name);
  const ids = countIds(runs);
  const repeats = findRepeats(runs);
  const violations = [
    repeats,
    key?.strict ? findDisorder(runs) : [],
    findStrays(runs, await boundsOf(series, operator)),
  ];
  const problems = violations.flatMap((lines) => lines.slice(0, SHOWN_VIOLATIONS));
  if (ids !== (drawn[name] ?? 0)) problems.push(`the callers got ${drawn[name]} IDs, but the journals hold ${ids}`);
  const least = Math.ceil(batch * LEAST_BATCHES_PER_MS * durationMs);
  if (ids < least) problems.push(`${ids} IDs are too few to prove anything; ${least} were due`);
  return {
    name,
    ids,
    runs: runs.length,
    repeats: repeats.length,
    problems: problems.map((line) => `${name}: ${line}`),
  };
}

async function boundsOf({ name, key }: Series, operator: Operator): Promise<Bounds> {
  if (!key) return snowflakeBounds();
  const highest = key.scramble ? BigInt(key.maxIndex as string) : await operator.counterOf(name);
  return () => [BigInt(key.start), highest];
}

/** However wrong a host's clock is, its IDs carry a time within the allowed skew of their call. */
function snowflakeBounds(): Bounds {
  const layout = new Layout(PRESETS.default);
  const bootMs = Date.now() - Number(process.hrtime.bigint()) / 1e6;
  const idAt = (ns: bigint, offsetMs: number) =>
    layout.encode(layout.tickAt(bootMs + Number(ns) / 1e6 + offsetMs), 0, 0, 0);
  const marginMs = MAX_SKEW_MS + TIME_SLACK_MS;
  return ({ calledNs, returnedNs }) => [idAt(calledNs, -marginMs), idAt(returnedNs, marginMs)];
}
