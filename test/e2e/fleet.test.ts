import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { repeatsIn, serverForTest } from '../client/fixtures.js';
import { run } from '../support/child.js';
import { eventually } from '../support/eventually.js';
import { runCli } from '../support/leafmint.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';
import { ensureCondaProgram } from '../support/programs.js';
import { tempDir } from '../support/temp.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';

let mariadb: Mariadb;
let zookeeper: ZooKeeperServer;

beforeAll(async () => {
  [mariadb, zookeeper] = await Promise.all([startMariadb(), startZooKeeper()]);
});
afterAll(() => Promise.all([mariadb.kill(), zookeeper.kill()]));

async function newFleet() {
  const database = await mariadb.createDatabase();
  const tree = `${zookeeper.connectString}/${database.name}`;
  return { database, tree, args: ['--mysql', database.url, '--zookeeper', tree] };
}

test('four SDK processes draw ten million IDs of each mode through a kill -9, with no repeat or error', async () => {
  const { database, args } = await newFleet();
  const servers = await Promise.all([serverForTest({ args }), serverForTest({ args })]);
  await database.query("INSERT INTO `sequence` (appkey, max_index, assigned_index) VALUES ('order', ?, 0)", [2 ** 50]);
  const files = [0, 1, 2, 3].map((client) => join(tempDir('ids'), String(client)));
  const addresses = servers.map(({ address }) => address).join(',');
  const script = join(import.meta.dirname, 'drawing-client.js');
  const clients = Promise.all(
    files.map((file) => run(process.execPath, [script, addresses, 'order', '2500000', '10', file])),
  );
  let finished = false;
  void clients.then(() => {
    finished = true;
  });

  await eventually(async () => (await database.query('SELECT assigned_index AS n FROM `sequence`'))[0].n > 100_000);
  await sleep(1_000);
  await servers[0].kill();
  await sleep(1_000);
  await servers[0].start();
  expect(finished).toBe(false);

  expect(await clients).toMatchObject(files.map(() => ({ code: 0, stderr: '' })));
  for (const mode of ['segment', 'snowflake']) {
    const bytes = Buffer.concat(files.map((file) => readFileSync(`${file}.${mode}`)));
    const ids = new BigInt64Array(bytes.buffer, bytes.byteOffset, bytes.length / 8);
    expect(ids.length).toBe(10_000_000);
    expect(repeatsIn(ids)).toBe(0);
  }
  for (const { address } of servers) {
    expect((await runCli(['health', '--addr', address, '--timeout', '10s'])).code).toBe(0);
    const request = ['-plaintext', '-d', '{"appkey":"order"}', address, 'leafmint.v1.IdService/NextId'];
    expect((await run(ensureCondaProgram('grpcurl'), request)).stdout).toMatch(/"id": "\d+"/);
  }
});

test('a node that is set up differently from its fleet is refused by name', async () => {
  const { database, tree, args } = await newFleet();
  await serverForTest({ args });
  const other = await newFleet();
  await serverForTest({ args: other.args });
  const mysql = ['--mysql', database.url];
  const misfits = [
    [mysql, /used with ZooKeeper/],
    [[...mysql, '--zookeeper', other.tree], /not the one that this fleet uses/],
    [[...mysql, '--zookeeper', `${tree}-typo`], /not the one that this fleet uses/],
    [[...args, '--worker-id', 'mysql'], /worker IDs are "zookeeper"/],
    [[...args, '--layout', 'js'], /records the layout/],
    [['--zookeeper', tree, '--epoch', '2020-01-01'], /records the layout/],
  ];
  for (const [misfit, reason] of misfits) await expect(serverForTest({ args: misfit })).rejects.toThrow(reason);
  // None of them has harmed either fleet.
  await Promise.all([serverForTest({ args }), serverForTest({ args: other.args })]);
});

test('a fleet changes where its worker IDs come from only by a re-seed with every node stopped', async () => {
  const { args } = await newFleet();
  await (await serverForTest({ args })).stop();
  const changed = [...args, '--worker-id', 'mysql'];
  expect((await runCli(['reseed', ...changed])).stderr).toMatch(/stop every node and add --all-stopped/);
  expect((await runCli(['reseed', ...changed, '--all-stopped'])).stdout).toMatch(/Snowflake IDs resume at/);

  const server = await serverForTest({ args: changed });
  expect(await (await fetch(`${server.httpUrl}/api/snowflake/get`)).text()).toMatch(/^UNAVAILABLE.*held back until/);
  await expect(serverForTest({ args })).rejects.toThrow(/worker IDs are "mysql"/);
});

test('a node without a witness stops reserving once its fleet takes one up', async () => {
  const { database, args } = await newFleet();
  const lone = await serverForTest({ args: ['--mysql', database.url] });
  await serverForTest({ args });
  await eventually(() => lone.output.includes('lacks --zookeeper'));
  await database.query("INSERT INTO `sequence` VALUES ('order', 1000, 0)");
  expect((await fetch(`${lone.httpUrl}/api/segment/get/order`)).status).toBe(409);
});
