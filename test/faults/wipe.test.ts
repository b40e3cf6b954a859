import { expect } from 'vitest';
import { fakeClock } from '../support/fake-clock.js';
import { runCli } from '../support/leafmint.js';
import { startZooKeeper } from '../support/zookeeper.js';
import type { Load } from './load.js';
import { allServe, LAYOUT, type Scene, SharedStores, stopAll, TIGHT, test } from './scene.js';

const stores = new SharedStores();
const NAMES_THE_CURE = /wiped or restored.*leafmint reseed/;

/** Runs the command, and gives the time at which it says that Snowflake IDs resume. */
async function reseed(flags: string[]): Promise<number> {
  const { code, stdout, stderr } = await runCli(['reseed', ...flags]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return Date.parse(/resume at (\S+)\./.exec(stdout)?.[1] ?? '');
}

function allRefuse(loads: Load[]): Promise<unknown> {
  return Promise.all(loads.map((load) => load.fails('FAILED_PRECONDITION', NAMES_THE_CURE)));
}

/** Two nodes under load, of which the second came after the snapshot. */
async function runningFleet(scene: Scene, withMysql: boolean) {
  const zookeeper = await scene.own(startZooKeeper());
  const fleet = await stores.fleet({ zookeeperPort: zookeeper.port });
  const flags = withMysql ? fleet.both : fleet.zookeeper;
  const loadsOn = (server: { address: string }) =>
    withMysql ? scene.bothLoads(server) : [scene.load(server, 'snowflake')];
  const first = await scene.server(flags);
  if (withMysql) await scene.createKey(first, TIGHT);
  const loads = loadsOn(first);
  await allServe(loads, 10);
  const snapshot = zookeeper.snapshot();
  const second = await scene.server(flags);
  loads.push(...loadsOn(second));
  await allServe(loads, 120);
  return { zookeeper, snapshot, flags, servers: [first, second], loads, loadsOn };
}

for (const [company, fault] of [
  ['with MySQL', 'wiped'],
  ['alone', 'wiped'],
  ['with MySQL', 'restored'],
  ['alone', 'restored'],
]) {
  test.concurrent(`ZooKeeper ${company}, once ${fault}, is refused by old nodes and new until re-seeded`, async ({
    scene,
  }) => {
    const { zookeeper, snapshot, flags, servers, loads, loadsOn } = await runningFleet(scene, company !== 'alone');
    await (fault === 'wiped' ? zookeeper.wipe() : zookeeper.restore(snapshot));
    const faultMs = Date.now();
    const noticed = allRefuse(loads).then(() => Date.now() - faultMs);
    // It may get as far as listening before the others have marked the tree as lost.
    const newcomer = await scene.server(flags).catch((error) => void expect(error.message).toMatch(NAMES_THE_CURE));
    if (newcomer) loads.push(...loadsOn(newcomer));
    const noticedAfterMs = await noticed;
    await allRefuse(loads);

    for (const server of [...servers, newcomer]) await server?.stop();
    await stopAll(loads);
    const resumeMs = await reseed([...flags, '--all-stopped']);
    expect(resumeMs).toBeGreaterThan(faultMs + 60_000);
    // A clock that is ahead, but within the tolerated skew, shortens the wait.
    const resumed = loadsOn(await scene.server(flags, { env: fakeClock('+55').env }));
    await allServe(resumed);

    await scene.expectNoRepeat({ noticedAfterMs, newcomerListened: newcomer !== undefined });
    expect(LAYOUT.decode(resumed.at(-1)?.ranges[0]?.start as bigint).timeMs).toBeGreaterThanOrEqual(resumeMs);
  });
}

test.concurrent('a re-seed under running nodes brings segments back now, and Snowflake in an hour', async ({
  scene,
}) => {
  const { zookeeper, flags, loads } = await runningFleet(scene, true);
  const [segments, snowflakes] = [0, 1].map((mode) => loads.filter((_, at) => at % 2 === mode)) as [Load[], Load[]];
  await zookeeper.wipe();
  await allRefuse(loads);
  const answers = snowflakes.map((load) => load.answers);

  const resumeMs = await reseed(flags);
  const segmentsAfterMs = await allServe(segments);
  const heldBack = new RegExp(`held back until ${new Date(resumeMs).toISOString()}`);
  await Promise.all(snowflakes.map((load) => load.fails('UNAVAILABLE', heldBack)));

  await scene.expectNoRepeat({ segmentsAfterMs });
  expect(resumeMs).toBeGreaterThan(Date.now() + 3_600_000);
  expect(snowflakes.map((load) => load.answers)).toEqual(answers);
});
