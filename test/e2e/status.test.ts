import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { type LeafmintServer, runCli, startServer } from '../support/leafmint.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';
import { draw, scrape, statusOf } from '../support/watching.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';

let mariadb: Mariadb;
let zookeeper: ZooKeeperServer;
const toEnd: (() => Promise<unknown>)[] = [];

beforeAll(async () => {
  [mariadb, zookeeper] = await Promise.all([startMariadb(), startZooKeeper()]);
});
afterAll(() => Promise.all([mariadb.kill(), zookeeper.kill(), ...toEnd.map((end) => end())]));

/** The second server reaches MariaDB through a proxy. */
async function twoServers(...argsOfSecond: string[]) {
  const database = await mariadb.createDatabase();
  const proxy = await startFaultProxy(mariadb.port);
  const serve = async (url: string, args: string[] = []) => {
    const witness = `${zookeeper.connectString}/${database.name}`;
    const server = await startServer({ args: ['--mysql', url, '--zookeeper', witness, ...args] });
    toEnd.push(() => server.kill());
    return server;
  };
  toEnd.push(() => proxy.stop());
  const a = await serve(database.url);
  return { a, b: await serve(database.urlVia(proxy.port), argsOfSecond), proxy };
}

const cli = (server: LeafmintServer, ...args: string[]) => runCli([...args, '--addr', server.address]);
const slowly = (attempt: () => Promise<unknown>) => eventually(attempt, { intervalMs: 500, timeoutMs: 60_000 });
const seesStates = (server: LeafmintServer, ...states: string[]) =>
  slowly(async () => expect((await statusOf(server)).fleet.servers.map(({ state }) => state)).toEqual(states));

test.concurrent('a server that is cut off from its database is seen as unwell, and says so itself after a restart', async () => {
  const { a, b, proxy } = await twoServers();
  await seesStates(a, 'well', 'well');
  const well = await cli(a, 'status');
  const fleetId = a.logs.find(({ fleet }) => fleet)?.fleet;
  expect(well).toMatchObject({ code: 0, stdout: expect.stringMatching(`^fleet +${fleetId}\n[^]+All is well.\n$`) });
  expect(well.stdout).toMatch(new RegExp(`:${b.port} +well +\\d.* ${b.address} +${b.httpUrl}/\n`));

  proxy.refuse();
  await seesStates(a, 'well', 'unwell');
  const unwell = await cli(a, 'status', '--json');
  expect(unwell.code).toBe(4);
  expect(JSON.parse(unwell.stdout)).toMatchObject({ well: false, problems: [expect.stringMatching(/unwell.*MySQL/)] });

  // It now starts without its database, and so without a Snowflake allocator.
  await b.restart();
  expect(await scrape(b)).toMatchObject({
    'leafmint_store_up{mode="snowflake"}': 0,
    'leafmint_can_issue{mode="snowflake"}': 0,
    'leafmint_can_issue{mode="segment"}': 0,
    leafmint_worker_id: -1,
  });
  expect((await statusOf(b)).problems.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^Segment IDs cannot be issued: .*MySQL/),
    expect.stringMatching(/^Snowflake IDs cannot be issued: .*MySQL/),
  ]);

  proxy.heal();
  await seesStates(a, 'well', 'well');
  await b.stop();
  expect(await cli(a, 'status')).toMatchObject({ code: 0, stdout: expect.not.stringContaining(b.address) });
});

test.concurrent('a server that was killed has vanished, until the operator says to forget it', async () => {
  const { a, b } = await twoServers('--http', 'off');
  await seesStates(a, 'well', 'well');
  await b.kill();
  await seesStates(a, 'well', 'vanished');
  expect(await scrape(a)).toMatchObject({ 'leafmint_servers{state="vanished"}': 1 });
  const { code, stdout } = await cli(a, 'status');
  expect(code).toBe(4);
  const advice = /for good: (?:npx )?leafmint (.*)/.exec(stdout)?.[1].split(' ') ?? [];
  expect(await runCli(advice)).toMatchObject({ code: 0 });
  expect(await cli(a, 'status')).toMatchObject({ code: 0 });
  expect(await runCli(advice)).toMatchObject({ code: 1, stderr: expect.stringContaining('has vanished') });
});

test.concurrent("a key's rate, stock and time to run out count the other servers", async () => {
  const { a, b } = await twoServers();
  await cli(a, 'keys', 'create', 'order', '--max', '1000000');
  await cli(a, 'keys', 'create', 'last', '--max', '10');
  await draw(b, 'last');
  expect(await draw(a, 'last')).toContain('OUT_OF_RANGE');
  const keyOnA = async (name: string) => (await statusOf(a, `key=${name}`)).keys?.chosen;

  await slowly(async () => {
    await draw(b, 'order', 100);
    const key = await keyOnA('order');
    expect(key).toMatchObject({ state: 'low', perSecond: 0, runoutSeconds: expect.any(Number) });
    expect(key?.fleetRate).toBeGreaterThan(0);
    expect((await keyOnA('last'))?.state).not.toBe('used_up');
  });
  expect(await keyOnA('last')).toMatchObject({ state: 'all_reserved', fleetStock: '9' });
  await draw(b, 'last', 9);
  await slowly(async () => expect(await keyOnA('last')).toMatchObject({ state: 'used_up' }));
});
