import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Connection } from '../../client/index.js';
import { clientOf, countingFrom, createKey, repeatsIn, serverForTest } from '../client/fixtures.js';
import { eventually } from '../support/eventually.js';
import { runCli } from '../support/leafmint.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';
import { startRedis } from '../support/redis.js';
import { tempDir } from '../support/temp.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';

const FORGETFUL = ['--appendonly', 'no', '--save', ''];
const NO_WITNESS = ['--witness', 'none'];
let mariadb: Mariadb;
let zookeeper: ZooKeeperServer;
let trees = 0;

beforeAll(async () => {
  [mariadb, zookeeper] = await Promise.all([startMariadb(), startZooKeeper()]);
});
afterAll(() => Promise.all([mariadb.kill(), zookeeper.kill()]));

const get = async (server, path) => (await fetch(`${server.httpUrl}/api/${path}`)).text();
const mysql = async () => ['--mysql', (await mariadb.createDatabase()).url];
const witness = () => ['--zookeeper', `${zookeeper.connectString}/tree-${++trees}`];

async function redisForTest(args) {
  const redis = await startRedis({ args });
  onTestFinished(() => redis.kill());
  return redis;
}

const STORES = {
  embedded: async () => ['--data-dir', tempDir('shared')],
  MySQL: async () => [...(await mysql()), ...NO_WITNESS],
  'witnessed MySQL': async () => [...(await mysql()), ...witness()],
  Redis: async () => ['--redis', (await redisForTest([])).url, ...NO_WITNESS],
  'witnessed Redis': async () => ['--redis', (await redisForTest(FORGETFUL)).url, ...witness()],
};

describe.each(Object.keys(STORES))('on %s', (store) => {
  test('a strict key keeps real-time order across nodes, and a restart leaves no gap', async () => {
    const args = await STORES[store]();
    const servers = [await serverForTest({ args }), await serverForTest({ args })];
    await createKey(servers[0], { appkey: 'invoice', strict: true, start: String(2n ** 62n) });
    const sdk = clientOf(servers).segment('invoice');
    const overHttp = servers.map((server) => async () => BigInt(await get(server, 'segment/get/invoice')));
    const ways = [...overHttp, () => sdk.next()];

    const ids = [];
    let highestReturned = 0n;
    const caller = async (next) => {
      for (let call = 0; call < 40; call++) {
        const before = highestReturned;
        const id = await next();
        expect(id).toBeGreaterThan(before);
        if (id > highestReturned) highestReturned = id;
        ids.push(id);
      }
    };
    await Promise.all([...ways, ...ways, ...ways].map(caller));
    expect(repeatsIn(ids)).toBe(0);

    const last = await overHttp[0]();
    await servers[0].kill();
    await servers[0].start();
    expect([await overHttp[0](), await sdk.next(), await overHttp[1]()]).toEqual(countingFrom(last + 1n, 3));
  });

  test('a scrambled key gives fixed-width IDs in no order, which an admin can map back', async () => {
    const args = await STORES[store]();
    const servers = [await serverForTest({ args }), await serverForTest({ args })];
    const addr = ['--addr', servers[0].address];
    await runCli(['keys', 'create', 'coupon', '--scramble', '--start', '1000000', '--max', '9999999', ...addr]);
    const printed = (await runCli(['next', 'coupon', '-n', '3', ...addr])).stdout.trim().split('\n');
    const ids = [...printed.map(BigInt), ...(await clientOf(servers).segment('coupon').take(5_000))];
    expect(repeatsIn(ids)).toBe(0);
    expect(ids.every((id) => String(id).length === 7)).toBe(true);
    expect(ids.filter((id, index) => id - 1n === ids[index - 1]).length).toBeLessThan(3);
    expect((await runCli(['keys', 'unscramble', 'coupon', printed[2], ...addr])).stdout).toBe('1000002\n');
    const batch = (await get(servers[1], 'segment/get/coupon?count=100000')).trim().split('\n').map(BigInt);
    expect(new Set([...ids, ...batch]).size).toBe(ids.length + 100_000);
  });
});

describe('the secret and domain of a scrambled key', () => {
  test('outlast an edit of max_index', async () => {
    const database = await mariadb.createDatabase();
    const server = await serverForTest({ args: ['--mysql', database.url] });
    await createKey(server, { appkey: 'coupon', scramble: true, maxIndex: 1_000_000 });
    const connection = new Connection(server.address);
    onTestFinished(() => connection.close());
    const raise = connection.call(connection.admin, 'updateKey', { appkey: 'coupon', maxIndex: 5_000_000 });
    await expect(raise).rejects.toMatchObject({ code: 'FAILED_PRECONDITION' });

    await database.query('UPDATE `sequence` SET max_index = 5000000, assigned_index = 999990');
    const lastTen = (await get(server, 'segment/get/coupon?count=10')).trim().split('\n').map(Number);
    expect(lastTen.filter((id) => id >= 1 && id <= 1_000_000)).toHaveLength(10);
    expect(await get(server, 'segment/get/coupon')).toMatch(/^OUT_OF_RANGE/);
  });

  test('outlast the loss of the key: the witness refuses it in any other form', async () => {
    const database = await mariadb.createDatabase();
    const server = await serverForTest({ args: ['--mysql', database.url, ...witness()] });
    await createKey(server, { appkey: 'coupon', scramble: true });
    await get(server, 'segment/get/coupon');
    await server.kill();
    await database.query('DELETE FROM `sequence`; DELETE FROM leafmint_settings');
    await server.start();

    await expect(createKey(server, { appkey: 'coupon', scramble: true })).rejects.toThrow(
      /scramble settings or format are lost/,
    );
    await database.query("REPLACE INTO `sequence` VALUES ('coupon', 1000000000, 0)");
    expect(await get(server, 'segment/get/coupon')).toMatch(
      /^FAILED_PRECONDITION.*scramble settings or format are lost/,
    );
  });
});

describe('a Redis that can forget', () => {
  test('is refused without a witness, by the name of the setting', async () => {
    const { url } = await redisForTest(FORGETFUL);
    await expect(serverForTest({ args: ['--redis', url, ...NO_WITNESS] })).rejects.toThrow(/appendonly/);
  });

  test('gets a key that it has lost back from the witness, with its kind and its counter', async () => {
    const redis = await redisForTest(FORGETFUL);
    const server = await serverForTest({ args: ['--redis', redis.url, ...witness()] });
    await redis.command('SAVE');
    await createKey(server, { appkey: 'invoice', strict: true });
    expect(await get(server, 'segment/get/invoice?count=3')).toBe('1\n2\n3\n');
    await redis.kill();
    await redis.start();
    expect(await eventually(async () => BigInt(await get(server, 'segment/get/invoice')))).toBeGreaterThan(3n);
    await expect(createKey(server, { appkey: 'invoice', ifMissing: true })).rejects.toThrow(/is strict, not plain/);
  });
});

test('a maximum that is raised and lowered again between two polls still holds', async () => {
  const database = await mariadb.createDatabase();
  const server = await serverForTest({ args: ['--mysql', database.url] });
  await database.query("INSERT INTO `sequence` VALUES ('order', 5, 0)");
  await createKey(server, { appkey: 'other' });
  await sleep(2_500);
  await database.query("UPDATE `sequence` SET max_index = 1000000 WHERE appkey = 'order'");
  expect(await get(server, 'segment/get/order')).toBe('1');
  await database.query("UPDATE `sequence` SET max_index = 5 WHERE appkey = 'order'");
  await sleep(5_000);
  expect(await get(server, 'segment/get/order?count=5')).toMatch(/^OUT_OF_RANGE/);
});

test('the embedded store reserves nothing once its lock file is removed', async () => {
  const server = await serverForTest();
  await createKey(server, { appkey: 'invoice', strict: true });
  rmSync(join(server.dataDir, 'leafmint.mdb-lock'));
  expect(await get(server, 'segment/get/invoice')).toMatch(/^FAILED_PRECONDITION.*removed or replaced/);
});
