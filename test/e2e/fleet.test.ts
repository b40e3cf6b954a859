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
  return { database, args: ['--mysql', database.url, '--zookeeper', tree] };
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
