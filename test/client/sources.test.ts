import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Connection, type CreateKeyRequest } from '../../client/index.js';
import { MAX_ID } from '../../core/ranges.js';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { type LeafmintServer, startServer } from '../support/leafmint.js';
import { clientOf, countingFrom, createKey, repeatsIn } from './fixtures.js';

let server: LeafmintServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.stop());

async function sourceOf(key: CreateKeyRequest & { appkey: string }) {
  await createKey(server, key);
  return clientOf([server]).segment(key.appkey);
}

async function proxyForTest() {
  const proxy = await startFaultProxy(server.port);
  onTestFinished(() => proxy.stop());
  return proxy;
}

describe('a plain key', () => {
  test('every way of drawing shares one series, in order and with no gap, up to the last ID', async () => {
    const source = await sourceOf({ appkey: 'mixed', maxIndex: 22_000 });
    const ids: bigint[] = [];
    for (let round = 0; round < 2_000; round++) {
      ids.push(await source.next(), BigInt(await source.nextString()), ...(await source.take(7)));
      ids.push(source.tryNext() ?? (await source.next({ timeoutMs: 5_000 })));
      ids.push(BigInt(source.tryNextNumber() ?? (await source.nextNumber())));
    }
    expect(ids).toEqual(countingFrom(1n, 22_000));
    await expect(source.next()).rejects.toMatchObject({ name: 'LeafmintError', code: 'OUT_OF_RANGE' });
  });

  test('tryNext() alone fills the stock', async () => {
    const source = await sourceOf({ appkey: 'polled' });
    expect(source.tryNext()).toBeUndefined();
    expect(await eventually(() => source.tryNext() ?? false)).toBe(1n);
  });

  test('an idle client wastes few IDs', async () => {
    await (await sourceOf({ appkey: 'idle' })).next();
    await sleep(200);
    expect(await clientOf([server]).segment('idle').next()).toBeLessThanOrEqual(100n);
  });

  test('a cold burst of callers is served in order', async () => {
    const source = await sourceOf({ appkey: 'burst', step: 10 });
    expect(await Promise.all(Array.from({ length: 20_000 }, () => source.next()))).toEqual(countingFrom(1n, 20_000));
  });

  test('a take that is too large for the key, or cancelled, loses nothing', async () => {
    const source = await sourceOf({ appkey: 'short', maxIndex: 500 });
    expect(await source.next()).toBe(1n);
    await expect(source.take(500)).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
    await expect(source.next({ signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'CANCELLED' });
    expect([...(await source.take(499))]).toEqual(countingFrom(2n, 499));
  });

  test('numbers stop at 2^53 - 1, and the ID that would round is still there as a bigint', async () => {
    const source = await sourceOf({ appkey: 'edge', start: String(2n ** 53n - 5_000n) });
    for (let left = 5_000; left > 0; left--) expect(await source.nextNumber()).toBe(2 ** 53 - left);
    await eventually(() => expect(() => source.tryNextNumber()).toThrow(/9007199254740992 would round/));
    expect([source.tryNext(), ...(await source.take(99))]).toEqual(countingFrom(2n ** 53n, 100));
  });

  test('IDs are exact up to 2^63 - 1, and then run out', async () => {
    const source = await sourceOf({ appkey: 'top', start: String(MAX_ID - 199n) });
    const ids = [...(await source.take(100))];
    while (ids.length < 200) ids.push(await source.next());
    expect(ids).toEqual(countingFrom(MAX_ID - 199n, 200));
    await expect(source.next()).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
  });

  test('an unknown key is refused without a wait, and works once it exists', async () => {
    const source = clientOf([server], { timeoutMs: Infinity }).segment('later');
    await expect(source.next()).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await createKey(server, { appkey: 'later' });
    expect(await eventually(() => source.next())).toBe(1n);
  });
});

describe('a strict key', () => {
  test('two clients take turns with no gap, since neither keeps stock', async () => {
    const first = await sourceOf({ appkey: 'turns', strict: true });
    const second = clientOf([server]).segment('turns');
    const ids: bigint[] = [];
    for (let turn = 0; turn < 10; turn++) ids.push(await first.next(), ...(await second.take(2)));
    expect(ids).toEqual(countingFrom(1n, 30));
    expect([first.tryNext(), first.tryNextNumber()]).toEqual([undefined, undefined]);
  });

  test('a call that arrives while a lease is under way goes into the next', async () => {
    const direct = await sourceOf({ appkey: 'sealed', strict: true });
    const proxy = await proxyForTest();
    const delayed = clientOf([proxy]).segment('sealed');
    await delayed.next();
    const controller = new AbortController();
    proxy.hold('replies');
    const abandoned = delayed.next({ signal: controller.signal }).catch(() => {});
    // An ID that the direct client never got is in the reply that is held.
    let drawn = 1n;
    await eventually(async () => (await direct.next()) > ++drawn);
    controller.abort();
    const returnedBefore = await direct.next();
    const late = delayed.next();
    proxy.heal();
    expect(await late).toBeGreaterThan(returnedBefore);
    await abandoned;
  });

  test('requests beyond one lease are all served', async () => {
    const source = await sourceOf({ appkey: 'wide', strict: true });
    const [large, small] = await Promise.all([source.take(250_000), source.take(5)]);
    const ids = [...large, ...small];
    expect([ids.length, repeatsIn(ids), await source.next()]).toEqual([250_005, 0, 250_006n]);
  });
});

test('a scrambled key gives distinct IDs from all over its domain', async () => {
  const source = await sourceOf({ appkey: 'hidden', scramble: true, start: 1_000_000, maxIndex: 9_999_999 });
  const ids = [...(await source.take(2_500))];
  while (ids.length < 4_000) ids.push(await source.next());
  expect(repeatsIn(ids)).toBe(0);
  expect(new Set(ids.map((id) => id / 1_000_000n))).toEqual(new Set(countingFrom(1n, 9)));
});

test('a scrambled lease is packed for a caller that reads that, and short for one that does not', async () => {
  await createKey(server, { appkey: 'packed', scramble: true, step: 500_000 });
  const connection = new Connection(server.address);
  onTestFinished(() => connection.close());
  const lease = (acceptPacked: boolean) =>
    connection.call(connection.ids, 'lease', { appkey: 'packed', count: 200_000, acceptPacked });
  expect((await lease(false)).ranges).toHaveLength(1_000);
  const { ranges, packedIds } = await lease(true);
  expect([ranges.length, packedIds.length]).toEqual([0, 8 * 100_000]);
  const id = String(packedIds.readBigInt64LE(8 * 99_999));
  expect(Object.values(await connection.call(connection.admin, 'unscramble', { appkey: 'packed', id }))).toEqual([
    '101000',
  ]);
});

test("a client that is pinned to the server's fleet is served, and one pinned to another is not", async () => {
  const connection = new Connection(server.address);
  onTestFinished(() => connection.close());
  const { origin } = await connection.call(connection.ids, 'describe', {});
  expect(await clientOf([server], { fleet: origin.fleetId }).snowflake().next()).toBeGreaterThan(0n);
  await expect(clientOf([server], { fleet: 'other' }).uuids({ version: 4 })).rejects.toThrow(origin.fleetId);
});

describe('Snowflake', () => {
  test('a take of more than a second of allocator rises throughout, and lets other callers through', async () => {
    const source = clientOf([server]).snowflake();
    const large = source.take(6_000_000);
    const small = source.next();
    expect(await Promise.race([large, small])).toBeTypeOf('bigint');
    const ids = await large;
    expect(ids).toHaveLength(6_000_000);
    expect(ids.every((id, index) => id > (ids[index - 1] ?? 0n))).toBe(true);
  });

  test('stock goes stale after a second, even while no timer can fire', async () => {
    const client = clientOf([server]);
    const source = client.snowflake();
    for (let count = 0; count < 20_000; count++) await source.next();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1_100);
    const askedMs = Date.now();
    expect(source.tryNext()).toBeUndefined();
    const { time } = await client.decode(await source.next());
    expect(time.getTime()).toBeGreaterThan(askedMs - 1_000);
  });

  test('an idle client sends nothing', async () => {
    const proxy = await proxyForTest();
    await clientOf([proxy]).snowflake().take(1_000);
    await sleep(500);
    const sent = proxy.bytes.requests;
    await sleep(1_500);
    expect(proxy.bytes.requests).toBe(sent);
  });

  test('an ID is never rounded to a number', async () => {
    await expect(clientOf([server]).snowflake().nextNumber()).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
  });
});

test('decode splits an ID, given as a bigint or as text', async () => {
  const client = clientOf([server]);
  const id = ((2n ** 40n) << 22n) | (5n << 12n) | 7n;
  const fields = { time: new Date(1288834974657 + 2 ** 40), datacenter: 0, worker: 5, sequence: 7 };
  expect([await client.decode(id), await client.decode(` ${id}\n`)]).toEqual([fields, fields]);
});

test.each([undefined, null, {}, Promise.resolve('ann')])('the name %o is refused, and not hashed', async (name) => {
  const asked = clientOf([server]).uuids({ version: 5, namespace: 'dns', name: name as never });
  await expect(asked).rejects.toThrow('version 5 needs a name, as a string');
});

test('UUIDs come in the version and number asked for', async () => {
  const client = clientOf([server]);
  expect((await client.uuids({ version: 7, count: 3 })).map((uuid) => uuid[14])).toEqual(['7', '7', '7']);
  expect(await client.uuids({ version: 5, namespace: 'dns', name: 'www.example.com' })).toEqual([
    '2ed6657d-e927-568b-95e1-2665a8aea6a2',
  ]);
});
