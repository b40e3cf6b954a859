import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, it, type TestContext } from 'vitest';
import { LeafmintClient } from '../../client/index.js';
import { createKey, repeatsIn } from '../client/fixtures.js';
import { spawnChild } from '../support/child.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import {
  CLI_PATH,
  cleanEnv,
  type LeafmintServer,
  runCli,
  type ServerOptions,
  startServer,
} from '../support/leafmint.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';
import { type Postgres, startPostgres } from '../support/postgres.js';
import { type RedisServer, startRedis } from '../support/redis.js';
import { tempDir } from '../support/temp.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';
import { draw } from './takeovers.js';

// Each move waits five seconds behind its fence, so these tests run side by side.

let mysql: Mariadb;
let postgres: Postgres;
let redis: RedisServer;
let zookeeper: ZooKeeperServer;
let places = 0;

beforeAll(async () => {
  [mysql, postgres, redis, zookeeper] = await Promise.all([
    startMariadb(),
    startPostgres(),
    startRedis(),
    startZooKeeper(),
  ]);
});
afterAll(() => Promise.all([mysql, postgres, redis, zookeeper].map((server) => server?.kill())));

const EMPTY = {
  mysql: async () => (await mysql.createDatabase()).url,
  postgres: async () => (await postgres.createDatabase()).url,
  redis: async () => `${redis.url}/${++places}`,
  zookeeper: async () => `zookeeper://${zookeeper.connectString}/move-${++places}`,
  file: async () => pathToFileURL(tempDir('store')).href,
};

function flagsFor(first: string, witness: string): string[] {
  const { protocol, pathname } = new URL(first);
  const counters = protocol === 'file:' ? ['--data-dir', pathname] : [`--${protocol.slice(0, -1)}`, first];
  return [...counters, '--witness', witness];
}

async function serve({ onTestFinished }: TestContext, options: ServerOptions): Promise<LeafmintServer> {
  const server = await startServer(options);
  onTestFinished(() => server.kill());
  return server;
}

const COUPON = { appkey: 'coupon', scramble: true, start: '1', maxIndex: '1000000', step: 100, maxStep: 100 };
const ORDER = { appkey: 'order', start: '9007199254740993', description: 'Orders, 订单' };
const MOVED = { code: 0, stdout: expect.stringMatching(/^Moved/) };

it.concurrent.for([
  ['counters', ['file', 'mysql', 'postgres', 'redis', 'file']],
  ['witness', ['zookeeper', 'redis', 'postgres', 'mysql', 'file', 'zookeeper']],
] as const)('takes the %s through each kind of store, with every setting and secret', async ([role, kinds], test) => {
  const position = role === 'counters' ? 0 : 1;
  const urls: [string, string] = [await EMPTY.file(), await EMPTY.zookeeper()];
  const ids: Record<string, bigint[]> = { order: [], coupon: [] };
  let firstSeen: unknown;
  for (const [step, kind] of kinds.entries()) {
    if (step > 0) {
      const [before, target] = [flagsFor(...urls), await EMPTY[kind]()];
      expect(await runCli(['move', ...before, ['--to', '--to-witness'][position], target])).toMatchObject(MOVED);
      urls[position] = target;
    }
    const server = await serve(test, { args: flagsFor(...urls) });
    if (step === 0) for (const key of [ORDER, COUPON]) await createKey(server, key);
    for (const key of ['order', 'coupon']) ids[key].push(...(await draw(server, key, 5_000)));
    const keys = JSON.parse((await runCli(['keys', 'list', '--json', '--addr', server.address])).stdout);
    const seen = Object.fromEntries(keys.map((key) => [key.appkey, { ...key, assignedIndex: '' }]));
    firstSeen ??= seen;
    expect(seen).toEqual(firstSeen);
    await server.kill();
  }
  // Under another secret, some 25 of any two draws would be the same.
  expect([repeatsIn(ids.order), repeatsIn(ids.coupon)]).toEqual([0, 0]);
});

it.concurrent('takes a server with no flags to MySQL, and stops one that was forgotten', async (test) => {
  const forgotten = await serve(test, {});
  const [dataDir, target] = [['--data-dir', forgotten.dataDir], await mysql.createDatabase()];
  await createKey(forgotten, COUPON);
  const ids = await draw(forgotten, 'coupon', 5_000);

  const { stdout } = await runCli(['move', ...dataDir, '--to', target.url, '--dry-run']);
  expect(stdout).toMatch(
    /first store from .* to MySQL.*\n.*witness from .*\n.* 1 keys \(1 scrambled\) and 1 worker IDs \(1 held/,
  );
  expect(await target.query('SHOW TABLES')).toEqual([]);
  ids.push(...(await draw(forgotten, 'coupon', 5_000)));

  for (const _run of ['first', 'again'])
    expect(await runCli(['move', ...dataDir, '--to', target.url])).toMatchObject(MOVED);
  const moved = await serve(test, { dataDir: forgotten.dataDir, args: ['--mysql', target.url] });
  ids.push(...(await draw(moved, 'coupon', 5_000)));
  await expect(async () => {
    for (let call = 0; call < 50; call++) ids.push(...(await draw(forgotten, 'coupon', 10)));
  }).rejects.toThrow('FAILED_PRECONDITION');
  expect(repeatsIn(ids)).toBe(0);
  await forgotten.kill();
  await expect(forgotten.start()).rejects.toThrow(`/${target.name}`);
});

it.concurrent.for([
  ['--to', 'postgres'],
  ['--to-witness', 'redis'],
] as const)(
  'gives callers no error through move %s and restarts in turn, with no spare worker ID',
  async ([flag, kind], test) => {
    const urls: [string, string] = [await EMPTY.mysql(), await EMPTY.zookeeper()];
    const before = flagsFor(...urls);
    await runCli(['init', ...before, '--worker-range', '0-1']);
    const servers = await Promise.all([serve(test, { args: before }), serve(test, { args: before })]);
    await createKey(servers[0], { appkey: 'order', step: 10_000_000 });
    await Promise.all(servers.map((server) => draw(server, 'order')));
    // A server reserves five more seconds of Snowflake time for each that it runs.
    await sleep(6_000);

    const client = new LeafmintClient({ addresses: servers.map(({ address }) => address) });
    test.onTestFinished(() => client.close());
    let running = true;
    const callers = Promise.all(
      [client.segment('order'), client.snowflake()].map(async (source) => {
        const ids: bigint[] = [];
        for (; running; await sleep(20)) ids.push(...(await source.take(200)));
        return ids;
      }),
    );
    const operate = async () => {
      urls[flag === '--to' ? 0 : 1] = await EMPTY[kind]();
      expect(await runCli(['move', ...before, flag, urls[flag === '--to' ? 0 : 1]])).toMatchObject(MOVED);
      for (const old of servers) {
        await old.stop();
        const server = await serve(test, { args: flagsFor(...urls), port: old.port });
        expect((await fetch(`${server.httpUrl}/api/snowflake/get/any`)).status).toBe(200);
        await draw(server, 'order');
      }
    };
    const [drawn] = await Promise.all([callers, operate().finally(() => (running = false))]);
    for (const ids of drawn) expect([ids.length > 10_000, repeatsIn(ids)]).toEqual([true, 0]);
  },
);

it.concurrent('finishes after kill -9 at each stage, and lets no server in before', async (test) => {
  const [old, target, witness] = [await mysql.createDatabase(), await mysql.createDatabase(), await EMPTY.redis()];
  await runCli(['init', ...flagsFor(old.url, witness)]);
  await old.query("INSERT INTO `sequence` (appkey, assigned_index) SELECT CONCAT('key-', seq), seq FROM seq_1_to_2500");
  const proxy = await startFaultProxy(mysql.port);
  test.onTestFinished(() => proxy.stop());
  const command = ['move', ...flagsFor(old.urlVia(proxy.port), witness), '--to', target.urlVia(proxy.port)];
  const killAfter = async (...words: string[]) => {
    const cut = proxy.cutBeforeReply((request) => words.every((word) => request.includes(word)));
    const child = spawnChild(process.execPath, [CLI_PATH, ...command], { env: cleanEnv() });
    const exited = once(child, 'exit');
    await cut;
    child.kill('SIGKILL');
    await exited;
  };

  await killAfter('INSERT', "'store-id'");
  await killAfter('INSERT', "'fence'");
  await killAfter('INSERT INTO `sequence`', 'key-2');
  for (const { url } of [old, target]) await expect(serve(test, { args: flagsFor(url, witness) })).rejects.toThrow();
  await killAfter('UPDATE', "'fleet'", '"generation\\":2');
  expect(await runCli(command)).toMatchObject(MOVED);

  const counters = 'SELECT appkey, assigned_index, max_index FROM `sequence` ORDER BY appkey';
  expect(await target.query(counters)).toEqual(await old.query(counters));
  expect(await draw(await serve(test, { args: flagsFor(target.url, witness) }), 'key-2500')).toEqual([2_501n]);
});

it.concurrent('fences nothing if a key cannot be copied, or the two new stores share a server', async (test) => {
  const [old, witness] = [await mysql.createDatabase(), await EMPTY.file()];
  const before = flagsFor(old.url, witness);
  const server = await serve(test, { args: before });
  await createKey(server, COUPON);
  const refusal = async (...args: string[]) => (await runCli(['move', ...before, ...args])).stderr;
  expect(await refusal('--to', await EMPTY.redis(), '--to-witness', await EMPTY.redis())).toContain(
    'restored together',
  );
  await old.query("UPDATE leafmint_settings SET scramble_first = NULL WHERE appkey = 'coupon'");
  expect(await refusal('--to', await EMPTY.redis())).toContain('"coupon" is stored wrongly');
  expect(await old.query("SELECT 1 FROM leafmint_facts WHERE name = 'fence'")).toEqual([]);
});
