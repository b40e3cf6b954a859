import { once } from 'node:events';
import { status } from '@grpc/grpc-js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Connection } from '../../client/index.js';
import { countingFrom, repeatsIn } from '../client/fixtures.js';
import { run } from '../support/child.js';
import { type LeafmintServer, startServer } from '../support/leafmint.js';
import { ensureCondaProgram } from '../support/programs.js';

const MAX_ID = 2n ** 63n - 1n;
let server: LeafmintServer;
let connection: Connection;
const ids = (method, request) => connection.call(connection.ids, method, request);
const admin = (method, request) => connection.call(connection.admin, method, request);
const nextIds = async (request) => (await ids('nextIds', request)).ids.map(BigInt);

beforeAll(async () => {
  server = await startServer();
  connection = new Connection(server.address);
  await admin('createKey', { appkey: 'order' });
});

afterAll(async () => {
  connection.close();
  await server.kill();
});

/** Sends every request at once, and gives the replies and the status that ends the stream. */
async function stream(requests) {
  const call = connection.ids.streamIds();
  const replies = [];
  call.on('data', (reply) => replies.push(reply.ids.map(BigInt))).on('error', () => {});
  for (const request of requests) call.write(request);
  call.end();
  const { code } = await new Promise((resolve) => call.on('status', resolve));
  if (code === status.OK && !call.readableEnded) await once(call, 'end');
  return { replies, code };
}

describe('segment IDs', () => {
  test('count up from the start through every call', async () => {
    const appkey = 'every-call';
    await admin('createKey', { appkey, start: 500 });
    expect(await ids('nextId', { appkey })).toEqual({ id: '500' });
    expect(await nextIds({ appkey, mode: 'MODE_SEGMENT', count: 3 })).toEqual([501n, 502n, 503n]);
    expect((await ids('lease', { appkey, count: 10 })).ranges).toEqual([{ start: '504', count: '10' }]);
    expect(await nextIds({ appkey, count: 100_000 })).toEqual(countingFrom(514n, 100_000));
  });

  test.each([2n ** 53n - 300n, MAX_ID - 599n])('are exact from %s on, and then out of range', async (start) => {
    const appkey = `edge-${start}`;
    await admin('createKey', { appkey, start: String(start), maxIndex: String(start + 599n) });
    expect(await nextIds({ appkey, count: 599 })).toEqual(countingFrom(start, 599));
    await expect(nextIds({ appkey, count: 2 })).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
    expect(await ids('nextId', { appkey })).toEqual({ id: String(start + 599n) });
    await expect(ids('nextId', { appkey })).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
  });

  test('go on when the last ID of a used-up key is raised', async () => {
    const appkey = 'revived';
    await admin('createKey', { appkey, maxIndex: 2 });
    await nextIds({ appkey, count: 2 });
    await expect(ids('nextId', { appkey })).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
    await admin('updateKey', { appkey, maxIndex: 10 });
    expect(await ids('nextId', { appkey })).toEqual({ id: '3' });
  });

  test('stop while the key is disabled, and skip what it is advanced past', async () => {
    const appkey = 'managed';
    await admin('createKey', { appkey });
    await ids('nextId', { appkey });
    await admin('updateKey', { appkey, disabled: true });
    await expect(ids('nextId', { appkey })).rejects.toMatchObject({ code: 'FAILED_PRECONDITION' });
    await admin('updateKey', { appkey, disabled: false });
    await admin('advanceKey', { appkey, to: 700 });
    await admin('advanceKey', { appkey, to: 5 });
    expect(await ids('nextId', { appkey })).toEqual({ id: '701' });
  });
});

describe('Snowflake IDs', () => {
  test('rise, and decode to this worker and the present', async () => {
    const batch = await nextIds({ mode: 'MODE_SNOWFLAKE', count: 100_000 });
    expect(batch.every((id, index) => index === 0 || id > batch[index - 1])).toBe(true);
    const { id } = await ids('nextId', { mode: 'MODE_SNOWFLAKE' });
    expect(BigInt(id)).toBeGreaterThan(batch.at(-1));

    const decoded = await ids('decode', { id });
    const { workers } = await admin('listWorkers', {});
    expect(workers).toMatchObject([{ id: decoded.worker, alive: true, current: true }]);
    expect(Math.abs(Number(decoded.timeMs) - Date.now())).toBeLessThan(5_000);
  });

  test("decode by Twitter's layout", async () => {
    const id = ((1_700_000_000_000n - 1288834974657n) << 22n) | (613n << 12n) | 4000n;
    const decoded = await ids('decode', { id: String(id) });
    expect(decoded).toMatchObject({ time: '2023-11-14T22:13:20.000Z', worker: 613, sequence: 4000 });
  });
});

describe('a stream', () => {
  test('answers each request in order, whether or not it had to wait', async () => {
    const appkey = 'streamed';
    await admin('createKey', { appkey, step: 1 });
    const counts = Array.from({ length: 500 }, (_, index) => (index % 50 === 7 ? 5_000 : 1 + (index % 3)));
    const { replies, code } = await stream(counts.map((count) => ({ appkey, count })));
    expect(code).toBe(status.OK);
    expect(replies.map((reply) => reply.length)).toEqual(counts);
    expect(replies.flat()).toEqual(countingFrom(1n, replies.flat().length));
  });

  test('mixes modes, and ends with the status of the first request that fails', async () => {
    const good = [
      { appkey: 'order', count: 1 },
      { mode: 'MODE_SNOWFLAKE', count: 2 },
    ];
    const { replies, code } = await stream([...good, { appkey: 'nobody', count: 1 }, ...good]);
    expect(code).toBe(status.NOT_FOUND);
    expect(replies.map((reply) => reply.length)).toEqual([1, 2]);
  });
});

test.each([
  ['nextId', { appkey: '' }, 'INVALID_ARGUMENT'],
  ['nextId', { appkey: "o'; DROP TABLE sequence" }, 'INVALID_ARGUMENT'],
  ['nextId', { appkey: 'k'.repeat(129) }, 'INVALID_ARGUMENT'],
  ['nextId', { appkey: 'order', mode: 9 }, 'INVALID_ARGUMENT'],
  ['nextId', { appkey: 'ORDER' }, 'NOT_FOUND'],
  ['nextIds', { appkey: 'order', count: 0 }, 'INVALID_ARGUMENT'],
  ['nextIds', { appkey: 'order', count: -1 }, 'INVALID_ARGUMENT'],
  ['nextIds', { appkey: 'order', count: 100_001 }, 'INVALID_ARGUMENT'],
  ['nextIds', { appkey: 'order', count: String(2n ** 32n + 1n) }, 'INVALID_ARGUMENT'],
  ['lease', { appkey: 'order', count: 100_000_001 }, 'INVALID_ARGUMENT'],
  ['decode', { id: -1 }, 'INVALID_ARGUMENT'],
  ['nextUuids', { version: 9 }, 'INVALID_ARGUMENT'],
  ['nextUuids', { version: 4, count: -1 }, 'INVALID_ARGUMENT'],
])('%s %j is refused with %s, and the server goes on', async (method, request, code) => {
  await expect(ids(method, request)).rejects.toMatchObject({ code });
  await expect(ids('nextId', { appkey: 'order' })).resolves.toHaveProperty('id');
});

test.each([
  ['createKey', { appkey: 'order' }, 'ALREADY_EXISTS'],
  ['createKey', { appkey: 'order', strict: true, ifMissing: true }, 'ALREADY_EXISTS'],
  ['createKey', { appkey: 'a b' }, 'INVALID_ARGUMENT'],
  ['createKey', { appkey: 'bad', start: 0 }, 'INVALID_ARGUMENT'],
  ['createKey', { appkey: 'bad', start: 10, maxIndex: 9 }, 'INVALID_ARGUMENT'],
  ['createKey', { appkey: 'bad', step: 0 }, 'INVALID_ARGUMENT'],
  ['createKey', { appkey: 'bad', step: 100, maxStep: 10 }, 'INVALID_ARGUMENT'],
  ['createKey', { appkey: 'bad', description: 'x'.repeat(257) }, 'INVALID_ARGUMENT'],
  ['createKey', { appkey: 'bad', scramble: true, maxIndex: 999_999 }, 'INVALID_ARGUMENT'],
  ['createKey', { appkey: 'bad', scramble: true, strict: true }, 'INVALID_ARGUMENT'],
  ['getKey', { appkey: 'bad' }, 'NOT_FOUND'],
  ['updateKey', { appkey: 'order', step: -5 }, 'INVALID_ARGUMENT'],
  ['advanceKey', { appkey: 'order', to: -1 }, 'INVALID_ARGUMENT'],
  ['unscramble', { appkey: 'order', id: 1 }, 'FAILED_PRECONDITION'],
  ['listKeys', { pageSize: 1_001 }, 'INVALID_ARGUMENT'],
])('%s %j is refused with %s', async (method, request, code) => {
  await expect(admin(method, request)).rejects.toMatchObject({ code });
});

test('keys of any script are listed once each, a page at a time', async () => {
  const names = ['订单', 'заказ', 'आदेश', '.', '..', '𠮷'];
  for (const appkey of names) await admin('createKey', { appkey });
  const listed = [];
  let pageToken = '';
  do {
    const page = await admin('listKeys', { pageSize: 2, pageToken });
    listed.push(...page.keys.map((key) => key.appkey));
    pageToken = page.nextPageToken;
  } while (pageToken);
  expect(listed.filter((name) => names.includes(name)).sort()).toEqual(names.sort());
});

test('a flood of unknown keys is refused while known keys are served', async () => {
  const flood = Array.from({ length: 3_000 }, (_, index) =>
    ids('nextId', { appkey: `no-${index}` }).catch((e) => e.code),
  );
  const served = await Promise.all(Array.from({ length: 100 }, () => ids('nextId', { appkey: 'order' })));
  expect(new Set(await Promise.all(flood))).toEqual(new Set(['NOT_FOUND']));
  expect(repeatsIn(served.map(({ id }) => BigInt(id)))).toBe(0);
  expect(server.logs.filter(({ level }) => level !== 'audit').length).toBeLessThan(20);
});

test('UUIDs come over gRPC', async () => {
  const named = await ids('nextUuids', { version: 5, namespace: 'dns', name: 'www.example.com' });
  expect(named.uuids).toEqual(['2ed6657d-e927-568b-95e1-2665a8aea6a2']);
  expect(new Set((await ids('nextUuids', { version: 7, count: 10_000 })).uuids).size).toBe(10_000);
});

test('grpcurl gets an ID and the health by reflection alone', async () => {
  const grpcurl = ensureCondaProgram('grpcurl');
  const call = async (method, data) =>
    JSON.parse((await run(grpcurl, ['-plaintext', '-d', JSON.stringify(data), server.address, method])).stdout);
  expect((await call('leafmint.v1.IdService/NextId', { appkey: 'order' })).id).toMatch(/^\d+$/);
  expect(await call('leafmint.v1.AdminService/CreateKey', { appkey: 'curled', step: 5 })).toMatchObject({
    created: true,
  });
  expect(await call('grpc.health.v1.Health/Check', { service: 'snowflake' })).toEqual({ status: 'SERVING' });
});
