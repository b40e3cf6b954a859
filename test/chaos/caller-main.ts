import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection, LeafmintClient, LeafmintError } from '../../client/index.js';
import { Driver } from '../sdks/driver.js';
import type { CallerPlan, Tally } from './caller.js';
import { type Draw, directDraws, drivenDraws, sdkDraws } from './draws.js';
import { Journal } from './journal.js';
import { SERIES } from './series.js';

// A client process. It draws every series in every way from every server, and prints its tally each second.
// After SIGTERM each of those lanes has to succeed once more.

const PACE_MS: Record<string, number> = { take: 100, next: 250 };
const DRIVEN_PACE_MS = 500;
const DRIVEN_BATCH = 500;
const DIRECT_PACE_MS = 2_000;
const DIRECT_BATCH = 20;
const RECOVERY_MS = 25_000;
const MAX_PROBLEMS = 5;
const ANY_SERVER = 'any server';
/** A wrong clock at a start, and a wipe until it is re-seeded and its secrets restored. No other fault needs one. */
const NEEDS_AN_OPERATOR = /this host's clock| is empty|scramble settings or format are lost/;

const plan: CallerPlan = JSON.parse(process.argv[2] as string);
const tally: Tally = { ids: {}, calls: {}, errors: {}, problems: [] };
let giveUpAtMs: number | undefined;

interface Lane {
  series: string;
  way: string;
  server: string;
  draw: Draw;
  batch: number;
  paceMs: number;
  journal: Journal;
}

function add(counts: Record<string, number>, name: string, count = 1): void {
  counts[name] = (counts[name] ?? 0) + count;
}

function complain(problem: string): void {
  if (tally.problems.length < MAX_PROBLEMS && !tally.problems.includes(problem)) tally.problems.push(problem);
}

/** Makes one call, and gives its error if it fails. */
async function call({ series, way, server, draw, batch, journal }: Lane): Promise<LeafmintError | undefined> {
  const calledNs = process.hrtime.bigint();
  const outcome = await draw(randomInt(batch) + 1).catch(LeafmintError.from);
  if (!(outcome instanceof LeafmintError)) {
    journal.record(outcome, calledNs, process.hrtime.bigint());
    add(tally.ids, series, outcome.length);
    add(tally.calls, way);
    return undefined;
  }
  add(tally.errors, `${outcome.code} (${server === ANY_SERVER ? 'SDK' : 'direct'})`);
  if (!outcome.retryable && !NEEDS_AN_OPERATOR.test(outcome.message)) {
    complain(`${series} by ${way} failed with ${outcome.code}: ${outcome.message} ${outcome.cause ?? ''}`);
  }
  return outcome;
}

async function drive(lane: Lane): Promise<void> {
  while (giveUpAtMs === undefined) await Promise.all([call(lane), sleep(randomInt(2 * lane.paceMs))]);
  for (let error = await call(lane); error; error = await call(lane)) {
    if (performance.now() > giveUpAtMs) {
      return complain(`${lane.series} by ${lane.way} from ${lane.server} never recovered: ${error.message}`);
    }
    await sleep(200);
  }
}

const addresses = plan.servers.map(({ address }) => address);
const client = new LeafmintClient({ addresses });
const driven = await Promise.all(plan.drivers.map(([sdk, program]) => Driver.run(sdk, program).open({ addresses })));
const servers = plan.servers.map(({ address, httpUrl }) => ({ connection: new Connection(address), httpUrl }));
const lanes = SERIES.flatMap((series) => {
  const journal = new Journal(plan.directory, series.name, plan.name);
  const lanesOf = (draws: Record<string, Draw>, server: string, batch: number, usualPaceMs = DIRECT_PACE_MS): Lane[] =>
    Object.entries(draws).map(([way, draw]) => {
      const paceMs = (PACE_MS[way] ?? usualPaceMs) / (series.haste ?? 1);
      return { series: series.name, way, server, draw, batch, paceMs, journal };
    });
  return [
    ...lanesOf(sdkDraws(client, series), ANY_SERVER, series.batch),
    ...driven.flatMap((other) =>
      lanesOf(drivenDraws(other, series), ANY_SERVER, Math.min(series.batch, DRIVEN_BATCH), DRIVEN_PACE_MS),
    ),
    ...servers.flatMap(({ connection, httpUrl }, index) =>
      lanesOf(directDraws(connection, httpUrl, series), `server ${index + 1}`, DIRECT_BATCH),
    ),
  ];
});

process.on('SIGTERM', () => {
  giveUpAtMs = performance.now() + RECOVERY_MS;
});
setInterval(() => console.log(JSON.stringify(tally)), 1_000);
await Promise.all(lanes.map(drive));
process.stdout.write(`${JSON.stringify(tally)}\n`, () => process.exit(0));
