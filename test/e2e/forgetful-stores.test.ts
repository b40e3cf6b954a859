import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createKey, serverForTest } from '../client/fixtures.js';
import { eventually } from '../support/eventually.js';
import { fakeClock } from '../support/fake-clock.js';
import { runCli } from '../support/leafmint.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';
import { tempDir } from '../support/temp.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';

let mariadb: Mariadb;
let zookeeper: ZooKeeperServer;

beforeAll(async () => {
  [mariadb, zookeeper] = await Promise.all([startMariadb(), startZooKeeper()]);
});
afterAll(() => Promise.all([mariadb.kill(), zookeeper.kill()]));

const get = async (server, path) => (await fetch(`${server.httpUrl}/api/${path}`)).text();
const tree = (root) => ['--zookeeper', `${zookeeper.connectString}/${root}`];
const mysql = async () => ['--mysql', (await mariadb.createDatabase()).url];

test('a re-seed onto another ZooKeeper disowns the old one, for running and new nodes alike', async () => {
  const counters = await mysql();
  const running = await serverForTest({ args: [...counters, ...tree('old')] });
  expect((await runCli(['reseed', ...counters, ...tree('new')])).code).toBe(0);
  await eventually(async () => (await get(running, 'snowflake/get')).startsWith('FAILED_PRECONDITION'));
  await expect(serverForTest({ args: [...counters, ...tree('old')] })).rejects.toThrow(
    /not the one that this fleet uses/,
  );
});

test('a node on ZooKeeper alone is refused where the fleet takes its worker IDs from MySQL', async () => {
  await serverForTest({ args: [...(await mysql()), ...tree('mixed'), '--worker-id', 'mysql'] });
  await expect(serverForTest({ args: tree('mixed') })).rejects.toThrow(/worker IDs are "mysql"/);
});

test('a start that ZooKeeper refuses records no layout in MySQL', async () => {
  await serverForTest({ args: [...(await mysql()), ...tree('laid-out')] });
  const args = [...(await mysql()), ...tree('laid-out')];
  await expect(serverForTest({ args: [...args, '--layout', 'js'] })).rejects.toThrow(/records the layout/);
  expect(await get(await serverForTest({ args }), 'snowflake/get')).toMatch(/^\d+$/);
});

test('when MySQL forgets its worker IDs, no node takes one that another may hold', async () => {
  const database = await mariadb.createDatabase();
  const args = ['--mysql', database.url, '--worker-id', 'mysql'];
  const [first, second] = [await serverForTest({ args }), await serverForTest({ args })];
  first.freeze();
  await database.query('DELETE FROM leafmint_slots');
  await eventually(async () => (await get(second, 'snowflake/get')).includes('held back until'));
  expect(second.logs.filter((line) => line.message === 'took a worker ID')).toMatchObject([{ worker: 1 }]);
  expect(await get(await serverForTest({ args }), 'snowflake/get')).toContain('held back until');
});

test("a fixed worker ID is not used while the clock is far from MySQL's", async () => {
  const args = [...(await mysql()), '--worker-id', '873'];
  await expect(serverForTest({ args, env: fakeClock('+1y').env })).rejects.toThrow(/clock is \d+ s ahead/);
});

test('a maximum that is raised and lowered again between two polls still holds', async () => {
  const database = await mariadb.createDatabase();
  const server = await serverForTest({ args: ['--mysql', database.url] });
  await database.query("INSERT INTO `sequence` VALUES ('order', 5, 0)");
  await createKey(server, { appkey: 'other' });
  await new Promise((resolve) => setTimeout(resolve, 2_500));
  await database.query("UPDATE `sequence` SET max_index = 1000000 WHERE appkey = 'order'");
  expect(await get(server, 'segment/get/order')).toBe('1');
  await database.query("UPDATE `sequence` SET max_index = 5 WHERE appkey = 'order'");
  await new Promise((resolve) => setTimeout(resolve, 5_000));
  expect(await get(server, 'segment/get/order?count=5')).toMatch(/^OUT_OF_RANGE/);
});

describe('the embedded store', () => {
  test('is refused as a copy, until an operator says that the original is gone', async () => {
    const original = await serverForTest();
    await createKey(original, { appkey: 'order' });
    await get(original, 'segment/get/order');
    await original.stop();
    const dataDir = tempDir('copy');
    cpSync(original.dataDir, dataDir, { recursive: true });
    await expect(serverForTest({ dataDir })).rejects.toThrow(/copied, moved or restored/);

    expect((await runCli(['reseed', '--all-stopped', '--data-dir', dataDir])).stdout).toContain('keys advance');
    expect(await get(await serverForTest({ dataDir }), 'segment/get/order')).toBe('1001');
  });

  test('reserves nothing once its lock file is removed', async () => {
    const server = await serverForTest();
    await createKey(server, { appkey: 'invoice', strict: true });
    rmSync(join(server.dataDir, 'leafmint.mdb-lock'));
    expect(await get(server, 'segment/get/invoice')).toMatch(/^FAILED_PRECONDITION.*removed or replaced/);
  });
});
