import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { driverProgram, SDKS, type Sdk } from '../sdks/driver.js';
import { eventually } from '../support/eventually.js';
import { runCli } from '../support/leafmint.js';
import type { Program } from '../support/sdks.js';
import { type Audit, audit } from './audit.js';
import type { BackendName } from './backends.js';
import { Caller, sumOf, totalOf } from './caller.js';
import { type Cluster, startCluster } from './cluster.js';
import { targetsOf } from './faults.js';
import type { Host } from './host.js';
import { isFlat, type Thirds, thirdsOf } from './memory.js';
import { Schedule } from './schedule.js';
import { SERIES } from './series.js';

const SAMPLE_EVERY_MS = 1_000;
const PROGRESS_EVERY_MS = 30_000;
/** A run in which no caller gets an ID for this long would never end. */
const STALL_MS = 60_000;

export interface ChaosOptions {
  seed: number;
  /** The first store, and the witness. */
  stores: BackendName[];
  /** The run goes on until it has had this many of both. */
  faults: number;
  ids: number;
  /** An empty directory for the journals, the servers' logs and the list of faults. */
  directory: string;
  onProgress(line: string): void;
}

export interface Outcome {
  durationMs: number;
  recoveryMs: number;
  series: Audit[];
  faults: Record<string, number>;
  mostFaultsAtOnce: number;
  calls: Record<string, number>;
  errors: Record<string, number>;
  logged: Record<string, number>;
  rssMb: Record<string, Thirds>;
  /** Empty if the run passed. */
  problems: string[];
}

export async function runChaos(options: ChaosOptions): Promise<Outcome> {
  const { directory } = options;
  const others = SDKS.filter((sdk) => sdk !== 'TypeScript');
  const drivers = await Promise.all(
    others.map(async (sdk): Promise<[Sdk, Program]> => [sdk, await driverProgram(sdk)]),
  );
  const cluster = await startCluster(directory, options.stores);
  const servers = cluster.hosts.map(({ links, server }) => ({
    address: links.clients.address,
    httpUrl: server.httpUrl,
  }));
  const callers = [
    new Caller({ name: 'client-1', directory, servers, drivers: [] }),
    new Caller({ name: 'client-2', directory, servers, drivers }),
  ];
  try {
    await Promise.all(callers.map((caller) => caller.start()));
    return await torment(cluster, callers, options);
  } finally {
    await Promise.all([cluster.close(), ...callers.map((caller) => caller.kill())]);
  }
}

async function torment(cluster: Cluster, callers: Caller[], options: ChaosOptions): Promise<Outcome> {
  const { directory, seed } = options;
  const { hosts, operator } = cluster;
  const schedule = new Schedule(targetsOf(cluster), seed, (line) =>
    appendFileSync(join(directory, 'faults.log'), `${new Date().toISOString()}  ${line}\n`),
  );
  const { durationMs, rssMb, stalled } = await watch(hosts[0], callers, schedule, options);

  await schedule.heal();
  await Promise.all(cluster.disks.map((disks) => disks.alone(async () => {})));
  const healedMs = performance.now();
  await Promise.all(callers.map((caller) => caller.finish()));
  const recoveryMs = performance.now() - healedMs;
  await Promise.all(hosts.map(demandHealth));
  await Promise.all(hosts.map((host) => host.end('SIGTERM')));

  const tallies = callers.map(({ tally }) => tally);
  const sum = (field: 'ids' | 'calls' | 'errors') => sumOf(tallies.map((tally) => tally[field]));
  const evidence = { directory, operator, drawn: sum('ids'), durationMs };
  const series = await Promise.all(SERIES.map((one) => audit(one, evidence)));
  const growing = Object.entries(rssMb).filter(([, thirds]) => !isFlat(thirds, durationMs));
  return {
    durationMs,
    recoveryMs,
    series,
    faults: schedule.done,
    mostFaultsAtOnce: schedule.mostAtOnce,
    calls: sum('calls'),
    errors: sum('errors'),
    logged: sumOf(hosts.map(({ logged, refusedStarts }) => ({ ...logged, 'refused to start': refusedStarts }))),
    rssMb,
    problems: [
      ...[...series, ...hosts, ...tallies, schedule].flatMap(({ problems }) => problems),
      ...growing.map(([name]) => `the memory of ${name} is not flat`),
      ...(stalled ? [`no caller got an ID for ${STALL_MS} ms`] : []),
    ],
  };
}

/** Samples memory until there have been enough faults and IDs, or the run cannot go on. */
async function watch(longLived: Host, callers: Caller[], schedule: Schedule, options: ChaosOptions) {
  const watched = Object.entries({ [longLived.name]: longLived.server, 'client 1': callers[0] as Caller });
  const samples = watched.map(([name, daemon]) => ({ name, daemon, rssMb: [] as number[] }));
  const startedMs = performance.now();
  let [ids, faults, durationMs, lastIdMs, toldMs, stalled] = [0, 0, 0, 0, 0, false];
  while ((ids < options.ids || faults < options.faults) && !stalled && schedule.problems.length === 0) {
    await sleep(SAMPLE_EVERY_MS);
    if (![longLived.server, ...callers].every(({ running }) => running)) break;
    for (const { daemon, rssMb } of samples) rssMb.push(daemon.rssMb());

    durationMs = performance.now() - startedMs;
    const idsBefore = ids;
    ids = totalOf(sumOf(callers.map(({ tally }) => tally.ids)));
    faults = totalOf(schedule.done);
    if (ids > idsBefore) lastIdMs = durationMs;
    stalled = durationMs - lastIdMs > STALL_MS;
    if (durationMs - toldMs < PROGRESS_EVERY_MS) continue;
    toldMs = durationMs;
    const memory = samples.map(({ name, rssMb }) => `${name} ${rssMb.at(-1)?.toFixed(0)} MB`).join(', ');
    options.onProgress(`${Math.round(durationMs / 1_000)} s: ${ids} IDs, ${faults} faults, ${memory}`);
  }
  return { durationMs, stalled, rssMb: Object.fromEntries(samples.map(({ name, rssMb }) => [name, thirdsOf(rssMb)])) };
}

async function demandHealth({ name, server, problems }: Host): Promise<void> {
  const isHealthy = async () => (await runCli(['health', '--addr', server.address])).code === 0;
  await eventually(isHealthy, { intervalMs: 500 }).catch(() => problems.push(`${name} never became healthy`));
}
