import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { makeGenericClientConstructor } from '@grpc/grpc-js';
import { service as healthService } from 'grpc-health-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Connection } from '../../client/index.js';
import { createKey, serverForTest } from '../client/fixtures.js';
import { run } from '../support/child.js';
import { eventually } from '../support/eventually.js';
import { CLI_PATH, cleanEnv, runCli } from '../support/leafmint.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';
import { freePort } from '../support/ports.js';
import { tempDir } from '../support/temp.js';

const ANY_PORT = ['--listen', '127.0.0.1:0', '--http', '127.0.0.1:0'];
const get = async (server, path) => (await fetch(server.httpUrl + path)).text();
const health = async (server, name) => (await get(server, `/health?service=${name}`)).trim();
let mariadb: Mariadb;

beforeAll(async () => {
  mariadb = await startMariadb();
});
afterAll(() => mariadb.kill());

async function expectOneLine(args, pattern, env = {}) {
  const { code, stdout, stderr } = await runCli(['serve', ...ANY_PORT, ...args], { env, timeoutMs: 30_000 });
  expect(stderr).toMatch(pattern);
  expect(stderr.trimEnd().split('\n')).toHaveLength(1);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  return stderr;
}

describe('a start that cannot work ends with one line', () => {
  test.each([
    [['--listn', 'x'], /unknown option '--listn'/],
    [['--listen', '7410'], /HOST:PORT/],
    [['--mysql', 'mysql://a@b/c', '--redis', 'redis://b'], /not both/],
    [['--zookeeper', 'a b'], /--zookeeper must look like/],
    [['--worker-id', 'mysql'], /needs --mysql/],
    [['--worker-id', '1024'], /outside 0-1023/],
    [['--worker-range', '5-2000'], /within 0-1023/],
    [['--bits', '42,10,12'], /together must be from 1 to 63/],
    [['--datacenter', '1'], /needs --datacenter-bits/],
    [['--datacenter-bits', '2', '--datacenter', '4'], /from 0 to 3/],
    [['--bits', '30,10,12'], /time ran out at 2010/],
    [['--witness', 'elsewhere'], /--witness must be a URL/],
    [['--epoch', '2026-01-01T00:00'], /--epoch/],
    [['--listen', '0.0.0.0:0'], /beyond loopback/],
    [['--tls-cert', '/no/such/file'], /cannot read the file of --tls-cert/],
  ])('%j', (args, pattern) => expectOneLine(args, pattern));

  test.each(['MYSQL', 'REDIS', 'ZOOKEEPER', 'WITNESS', 'DATA_DIR', 'MYSQL_FILE'])(
    'LEAFMINT_%s is set but empty',
    (name) => expectOneLine([], new RegExp(`LEAFMINT_${name}\\) is set but empty`), { [`LEAFMINT_${name}`]: ' ' }),
  );

  test('a port is taken', async () => {
    const { address } = await serverForTest();
    await expectOneLine(['--listen', address], /\(--listen\): the port is taken/);
    await expectOneLine(['--http', address], /\(--http\): the port is taken/);
  });

  test("MySQL's password is wrong", async () => {
    const { url } = await mariadb.createDatabase();
    const wrong = url.replace(mariadb.password, 'not-the-password');
    expect(await expectOneLine(['--mysql', wrong], /denied|password/i)).not.toContain('not-the-password');
  });
});

test('with no flags, both modes go on after kill -9 without a repeat', async () => {
  const server = await serverForTest();
  await createKey(server, { appkey: 'order' });
  const draw = async () =>
    [await get(server, '/api/segment/get/order'), await get(server, '/api/snowflake/get')].map(BigInt);
  const before = await draw();
  await server.kill();
  await server.start();
  const after = await draw();
  expect(after[0]).toBeGreaterThan(before[0]);
  expect(after[1]).toBeGreaterThan(before[1]);
  expect(server.logs.find((line) => line.message === 'took a worker ID')).toMatchObject({ worker: 1 });
});

test('SIGTERM ends open streams, gives the worker ID back and exits, though a health watch is open', async () => {
  const server = await serverForTest();
  const connection = new Connection(server.address);
  const seen = [];
  const watch = connection.stub(makeGenericClientConstructor(healthService, 'Health')).watch({ service: 'readiness' });
  watch.on('data', ({ status }) => seen.push(status)).on('error', () => {});
  const stream = connection.ids.streamIds();
  const streamError = new Promise((resolve) => stream.on('error', resolve));
  await new Promise((resolve) => stream.on('data', resolve).write({ mode: 'MODE_SNOWFLAKE', count: 1 }));
  await eventually(() => seen.length > 0);

  expect(await server.stop()).toBe(0);
  expect(await streamError).toMatchObject({ details: 'the server is shutting down' });
  expect(seen).toEqual(['SERVING', 'NOT_SERVING']);
  connection.close();
  await server.start();
  expect(server.logs.find((line) => line.message === 'took a worker ID')).toMatchObject({ worker: 0 });
});

test('during the drain delay a node is not ready, but alive and serving', async () => {
  const server = await serverForTest({ args: ['--drain-delay', '3s'] });
  const stopped = server.stop();
  await eventually(async () => (await health(server, 'readiness')) === 'NOT_SERVING');
  expect(await health(server, 'liveness')).toBe('SERVING');
  const response = await fetch(`${server.httpUrl}/api/snowflake/get`);
  expect([response.status, response.headers.get('connection')]).toEqual([200, 'close']);
  expect(await stopped).toBe(0);
});

test('an HTTP connection past its maximum age is asked to close', async () => {
  const server = await serverForTest({ args: ['--max-connection-age', '300ms'] });
  const connectionHeader = async () => {
    const response = await fetch(`${server.httpUrl}/api/snowflake/get`);
    await response.text();
    return response.headers.get('connection');
  };
  expect(await connectionHeader()).toBe('keep-alive');
  await eventually(async () => (await connectionHeader()) === 'close');
});

test('with no witness Snowflake is off, a hand-made row works, and warm keys are fetched at the start', async () => {
  const database = await mariadb.createDatabase();
  await database.query(
    'CREATE TABLE `sequence` (appkey VARCHAR(64) PRIMARY KEY, max_index BIGINT, assigned_index BIGINT)',
  );
  await database.query("INSERT INTO `sequence` VALUES ('order', 1000000, 0)");
  const server = await serverForTest({
    args: ['--mysql', database.url, '--witness', 'none', '--warm', 'order, not-yet'],
  });
  await eventually(async () => (await health(server, '')) === 'SERVING');
  expect(await database.query('SELECT assigned_index FROM `sequence`')).toEqual([{ assigned_index: '1000' }]);
  expect(await get(server, '/api/segment/get/order')).toBe('1');
  expect(await get(server, '/api/snowflake/get')).toMatch(/^FAILED_PRECONDITION.*a witness/);
  expect(await health(server, 'snowflake')).toBe('NOT_SERVING');
  expect(server.output).not.toContain(mariadb.password);
});

test('a node that starts without ZooKeeper says so, and serves no Snowflake IDs', async () => {
  const server = await serverForTest({ args: ['--zookeeper', `127.0.0.1:${await freePort()}`] });
  expect(server.output).toMatch(/cannot reach ZooKeeper/);
  expect(await get(server, '/api/snowflake/get')).toMatch(/^UNAVAILABLE/);
  expect(await get(server, '/api/segment/get/order')).toMatch(/^FAILED_PRECONDITION.*--mysql/);
  expect([await health(server, 'readiness'), await health(server, 'liveness')]).toEqual(['NOT_SERVING', 'SERVING']);
});

test('without the zookeeper package the embedded default runs, and --zookeeper says what is missing', async () => {
  const root = join(CLI_PATH, '../../../..');
  const copy = tempDir('no-zookeeper');
  for (const part of ['dist', 'sql', 'package.json']) cpSync(join(root, part), join(copy, part), { recursive: true });
  mkdirSync(join(copy, 'node_modules'));
  for (const name of readdirSync(join(root, 'node_modules')).filter((name) => name !== 'zookeeper')) {
    symlinkSync(join(root, 'node_modules', name), join(copy, 'node_modules', name));
  }
  const dataDir = tempDir('data');
  const serve = (args, timeoutMs) =>
    run(
      process.execPath,
      [join(copy, 'dist/server/cli/main.js'), 'serve', ...ANY_PORT, '--data-dir', dataDir, ...args],
      {
        env: cleanEnv(),
        timeoutMs,
      },
    );
  expect(existsSync(join(copy, 'node_modules/zookeeper'))).toBe(false);
  expect((await serve([], 5_000)).stderr).toContain('"message":"listening"');
  expect((await serve(['--zookeeper', `127.0.0.1:${await freePort()}`], 30_000)).stderr).toMatch(
    /needs the `zookeeper` package/,
  );
});

test('on a terminal the log is plain text, and says what to try next', async () => {
  const command = `timeout 5 ${process.execPath} ${CLI_PATH} serve ${ANY_PORT.join(' ')}`;
  const { stdout } = await run('script', ['-qec', command, '/dev/null'], { env: cleanEnv() });
  expect(stdout).toMatch(/Leafmint is listening[\s\S]*leafmint keys create order --addr 127\.0\.0\.1:\d+/);
  expect(stdout).not.toContain('{"');
});
