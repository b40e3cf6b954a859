import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { createKey } from '../client/fixtures.js';
import { eventually } from '../support/eventually.js';
import { type LeafmintServer, startServer } from '../support/leafmint.js';
import { tempDir } from '../support/temp.js';

const servers: LeafmintServer[] = [];
afterAll(() => Promise.all(servers.map((server) => server.kill())));

async function startTwo(...args: string[]): Promise<LeafmintServer> {
  const server = await startServer({ args: ['--processes', '2', ...args] });
  servers.push(server);
  return server;
}

/** Each on a new connection, so that they go round the processes. */
async function ask({ httpUrl }: LeafmintServer, path: string, times = 1, headers = {}): Promise<string[]> {
  const bodies = [];
  while (bodies.length < times) {
    bodies.push(
      await new Promise((resolve, reject) => {
        get(httpUrl + path, { agent: false, headers }, (reply) => resolve(text(reply))).on('error', reject);
      }),
    );
  }
  return bodies;
}

const childrenOf = ({ pid }: LeafmintServer) =>
  execFileSync('pgrep', ['-P', String(pid)], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map(Number);
const isAlive = (pid: number) => {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).startsWith('Z');
  } catch {
    return false;
  }
};
const workersOf = (ids: string[]) => new Set(ids.map((id) => (BigInt(id) >> 12n) % 1024n));

test('two processes share the ports, repeat no ID, and are watched as one server', async () => {
  const server = await startTwo();
  await createKey(server, { appkey: 'order' });
  const ids = await ask(server, '/api/segment/get/order', 20);
  expect(new Set(ids.map(BigInt)).size).toBe(20);
  expect(workersOf(await ask(server, '/api/snowflake/get', 10)).size).toBe(2);
  expect(server.logs.filter(({ message }) => message === 'listening')).toHaveLength(1);

  for (const metrics of await ask(server, '/metrics', 2)) {
    const issued = [...metrics.matchAll(/^leafmint_ids_issued_total\{process="(\d)",mode="segment"\} (\d+)$/gm)];
    expect(issued.map(([, process]) => process)).toEqual(['1', '2']);
    expect(Number(issued[0][2]) + Number(issued[1][2])).toBe(20);
  }
  for (const body of await ask(server, '/status.json', 2)) {
    const status = JSON.parse(body);
    expect(status.modes.map(({ issued }) => issued)).toEqual(['20', '10']);
    expect(status.keys.page).toMatchObject([{ name: 'order', issued: '20' }]);
    expect(status.processes).toHaveLength(2);
  }
  expect(await ask(server, '/status.json?offset=x')).toEqual([expect.stringMatching(/^INVALID_ARGUMENT: offset/)]);
});

test('a process that is killed is replaced, and no ID repeats', async () => {
  const server = await startTwo();
  await createKey(server, { appkey: 'order' });
  const before = await ask(server, '/api/segment/get/order', 10);
  const [victim] = childrenOf(server);
  process.kill(victim, 'SIGKILL');
  await eventually(() => server.logs.some(({ message }) => message.includes('will be replaced')));

  await eventually(async () => expect(workersOf(await ask(server, '/api/snowflake/get', 4)).size).toBe(2));
  expect(new Set([...before, ...(await ask(server, '/api/segment/get/order', 10))].map(BigInt)).size).toBe(20);
  await eventually(async () => expect(await ask(server, '/health', 4)).toEqual(Array(4).fill('SERVING\n')));
});

test('the server is not ready while any of its processes is not', async () => {
  const server = await startTwo('--drain-delay', '1m');
  await eventually(async () => expect(await ask(server, '/health', 4)).toEqual(Array(4).fill('SERVING\n')));
  process.kill(childrenOf(server)[1], 'SIGTERM');
  await eventually(async () => expect(await ask(server, '/health', 4)).toEqual(Array(4).fill('NOT_SERVING\n')));
  expect(await ask(server, '/health?service=liveness', 2)).toEqual(['SERVING\n', 'SERVING\n']);

  const children = childrenOf(server);
  await server.kill();
  await eventually(() => !children.some(isAlive));
});

test('SIGHUP reloads the tokens of every process, and SIGTERM stops each cleanly', async () => {
  const file = join(tempDir('tokens'), 'admin');
  writeFileSync(file, 'the-first-admin-token');
  const server = await startTwo('--admin-token-file', file);
  writeFileSync(file, 'the-second-admin-token');
  process.kill(server.pid, 'SIGHUP');
  const headers = { authorization: 'Bearer the-second-admin-token' };
  await eventually(async () => expect(workersOf(await ask(server, '/api/snowflake/get', 4, headers)).size).toBe(2));

  expect(await server.stop()).toBe(0);
  const stopped = server.logs.filter(({ message }) => message === 'stopped');
  expect(stopped.map((line) => line.process).sort()).toEqual([1, 2]);
});

test('a server that cannot start says why once, and exits', async () => {
  const { address } = await startTwo();
  const failure = await startTwo('--listen', address).catch((error) => error.message);
  expect(failure).toMatch(/exit code 1/);
  expect(failure.match(/the port is taken/g)).toHaveLength(1);
});

test.each([
  ['2', '7'],
  ['Auto', 'hostname'],
])('--processes %s is refused with the fixed worker ID %s', async (count, workerId) => {
  await expect(startTwo('--processes', count, '--worker-id', workerId)).rejects.toThrow(
    'cannot go with a fixed --worker-id',
  );
});
