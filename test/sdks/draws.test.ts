import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { eventually } from '../support/eventually.js';
import { type LeafmintServer, startServer } from '../support/leafmint.js';
import { SDKS, SNOWFLAKE } from './driver.js';
import { all, createKey, failureOf, idsFrom, MAX_ID, repeatsIn, sorted, times, useDrivers, using } from './rig.js';

const { open, openAll } = useDrivers();
let server: LeafmintServer;

beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.kill());

const timeOf = (id: bigint) =>
  using(server, async (connection) =>
    Number((await connection.call(connection.ids, 'decode', { id: `${id}` })).timeMs),
  );

describe.each(SDKS)('%s', (sdk) => {
  test('gives the IDs of a key in order and with no gap, however they are drawn', async () => {
    const [client, key] = [await open(sdk, [server]), await createKey(server, { appkey: `订单.${sdk}` })];
    const ids: bigint[] = [];
    for (const count of [1, 3, 50, 2_000]) {
      for (const way of ['next', 'take', 'nextString', 'takeStrings'] as const) {
        ids.push(...(await client.ids(way, key, count)));
      }
    }
    expect(ids).toEqual(idsFrom(1n, ids.length));
  });

  test('gives no ID twice to many threads', async () => {
    const [client, key] = [await open(sdk, [server]), await createKey(server)];
    const draw = async (way, source, count) => (await times(8, () => client.texts(way, source, count))).flat();
    const parts = await Promise.all([draw('next', key, 20_000), draw('take', key, 777), draw('next', key, 3)]);
    expect(repeatsIn(parts.flat())).toBe(0);
    expect(repeatsIn(await draw('next', SNOWFLAKE, 5_000))).toBe(0);
  });

  test('finishes a call that needs many leases, though smaller calls keep draining the stock', async () => {
    const [client, key] = [await open(sdk, [server]), await createKey(server, { step: '100', maxStep: '100' })];
    let large: string[] | undefined;
    const small = times(4, async () => {
      const ids: string[] = [];
      while (!large) ids.push(...(await client.texts('next', key, 200)));
      return ids;
    });
    large = await client.texts('take', key, 2_000, 60_000);
    expect(repeatsIn([large, ...(await small)].flat())).toBe(0);
  });

  test('gives every ID up to 2^63 - 1 exactly, and then fails rather than wrap', async () => {
    const start = MAX_ID - 2_499n;
    const [client, key] = [await open(sdk, [server]), await createKey(server, { start: `${start}` })];
    const first = await client.ids('take', key, 1_000);
    // A batch is all or nothing, so this one strands none.
    expect(await failureOf(client.ids('take', key, 1_501))).toMatchObject({ code: 'OUT_OF_RANGE' });
    const { code, results } = await failureOf(client.ids('next', key, 1_510));
    expect(code).toBe('OUT_OF_RANGE');
    expect([...first, ...results.map(BigInt)]).toEqual(idsFrom(start, 2_500));
  });

  test('goes on by itself once a key that was used up has more room', async () => {
    const [client, appkey] = [await open(sdk, [server]), await createKey(server, { maxIndex: '40' })];
    expect((await failureOf(client.ids('next', appkey, 41))).results).toHaveLength(40);
    await using(server, (connection) => connection.call(connection.admin, 'updateKey', { appkey, maxIndex: '99' }));
    expect(await eventually(() => client.ids('next', appkey))).toEqual([41n]);
  });

  test('gives the scattered IDs of a scrambled key', async () => {
    const client = await open(sdk, [server]);
    const key = await createKey(server, { scramble: true, start: `${MAX_ID - 9_999_999n}`, maxIndex: `${MAX_ID}` });
    const ids = [...(await client.ids('next', key, 3_000)), ...(await client.ids('take', key, 20_000))];
    expect(repeatsIn(ids)).toBe(0);
    expect(ids).not.toEqual(sorted(ids));
    expect(ids.filter((id) => id <= MAX_ID - 10_000_000n)).toEqual([]);
  });

  test('keeps no stock of a strict key, and skips none of its IDs', async () => {
    const [one, other] = await times(2, () => open(sdk, [server]));
    const key = await createKey(server, { strict: true });
    for (const refused of [one.warm(key, 10), one.warm(key, 10)].map(failureOf)) {
      expect(await refused).toMatchObject({ code: 'FAILED_PRECONDITION' });
    }
    expect(await failureOf(one.ids('nextNow', key))).toMatchObject({ code: 'FAILED_PRECONDITION' });
    const ids: bigint[] = [];
    for (let turn = 0; turn < 10; turn++)
      ids.push(...(await one.ids('next', key)), ...(await other.ids('take', key, 3)));
    ids.push(...sorted((await times(8, () => one.ids('next', key, 20))).flat()));
    expect(ids).toEqual(idsFrom(1n, 200));
    expect(await one.stats(key)).toMatchObject({ stock: 0 });
  });

  test('takes more Snowflake IDs than one lease holds', async () => {
    const ids = await (await open(sdk, [server])).ids('take', SNOWFLAKE, 150_000);
    expect(ids.findIndex((id, at) => at > 0 && id <= ids[at - 1])).toBe(-1);
    expect(ids).toHaveLength(150_000);
  });

  test('leases by demand: little for one ID, and seldom for many', async () => {
    const [client, key] = [await open(sdk, [server]), await createKey(server)];
    await client.ids('next', key);
    expect(await client.stats(key)).toEqual({ stock: 31, leases: 1, leased: 32, waits: 1, failures: 0 });
    await client.ids('next', key, 100_000);
    const { leases, leased } = await client.stats(key);
    expect(leases).toBeLessThan(100);
    expect(leased).toBeLessThan(1_000_000);
  });

  test('keeps a warm source stocked, and throws rather than wait when it has none', async () => {
    const [client, key] = [await open(sdk, [server]), await createKey(server)];
    expect(await failureOf(client.ids('nextNow', key))).toMatchObject({ code: 'UNAVAILABLE' });
    await client.warm(key, 200);
    const ids: bigint[] = [];
    for (const way of ['nextNow', 'nextStringNow', 'nextNow'] as const) {
      ids.push(...(await client.ids(way, key, 200)));
      await eventually(async () => (await client.stats(key)).stock >= 200);
    }
    expect(ids).toEqual(idsFrom(1n, 600));
    expect(await client.stats(key)).toMatchObject({ waits: 0 });
  });

  test('tells of each lease, wait and failure, and survives a listener that throws', async () => {
    const [client, key, { address }] = [await open(sdk, [server]), await createKey(server), server];
    await client.ids('next', key);
    await failureOf(client.ids('next', 'missing'));
    expect(await client.events('lease')).toEqual([{ key, address, count: 32, code: 'OK' }]);
    expect(await client.events('failure')).toEqual([{ key: 'missing', address, count: 0, code: 'NOT_FOUND' }]);
    expect((await client.events('wait')).map(({ code }) => code)).toEqual(['OK', 'NOT_FOUND']);
    expect(await (await open(sdk, [server], { faultyListener: true })).ids('next', key)).toEqual([33n]);
  });

  test('refuses bad input with a code', async () => {
    const [client, key] = [await open(sdk, [server]), await createKey(server)];
    const calls = [
      ...['', 'two words', 'k'.repeat(129)].map((name) => client.ids('next', name)),
      ...[0, -1, 100_000_001].flatMap((count) => [client.ids('take', key, count), client.warm(key, count)]),
      ...['', '7410', 'host:0', 'host:65536', 'http://user:secret@host'].map((address) => open(sdk, [{ address }])),
      open(sdk, [server], { token: 'a secret' }),
      open(sdk, [server], { fleet: [''] }),
    ];
    for (const failure of await all(calls, failureOf)) {
      expect(failure).toMatchObject({ code: 'INVALID_ARGUMENT', message: expect.not.stringContaining('secret') });
    }
    const untidy = await open(sdk, [{ address: ` LocalHost:${server.port} ` }, server, server]);
    expect(await untidy.ids('next', key)).toEqual([1n]);
  });

  test('has a fake that needs no server', async () => {
    const fake = await open(sdk, [], { fake: true });
    expect(await fake.ids('nextNow', 'any', 2)).toEqual([1n, 2n]);
    expect(await fake.ids('take', 'any', 2)).toEqual([3n, 4n]);
    expect(await fake.texts('nextString', 'order', 2)).toEqual(['ORD-500', 'ORD-501']);
    expect(await fake.ids('next', SNOWFLAKE)).toEqual([2n ** 60n + 1n]);
    await fake.failWith('UNAVAILABLE');
    expect(await failureOf(fake.ids('next', 'any'))).toMatchObject({ code: 'UNAVAILABLE' });
    await fake.failWith('OK');
    await fake.warm('any', 10);
    expect(await fake.ids('next', 'any')).toEqual([5n]);
    await fake.close();
    expect(await failureOf(fake.ids('next', 'any'))).toMatchObject({ code: 'CANCELLED' });
  });
});

test('a Snowflake ID is never older than its lease allows, and a warm source always has one', async () => {
  const [idle, warm] = [await openAll([server]), await openAll([server])];
  await all(idle, (client) => client.ids('next', SNOWFLAKE, 2));
  await all(warm, (client) => client.warm(SNOWFLAKE, 10));
  for (let round = 0; round < 2; round++) {
    await sleep(1_300);
    const calledMs = Date.now();
    const drawn = [
      ...(await all(idle, (client) => client.ids('next', SNOWFLAKE))),
      // Asking for the figures starts no lease, so only the source itself can have kept its stock fresh.
      ...(await all(warm, async (client) => {
        await eventually(async () => (await client.stats()).stock >= 10);
        return eventually(() => client.ids('nextNow', SNOWFLAKE));
      })),
    ];
    for (const timeMs of await all(drawn.flat(), timeOf)) expect(timeMs).toBeGreaterThan(calledMs - 1_100);
  }
});

test('after its stock is dropped a client holds none, even if it was warm, until it is asked again', async () => {
  await all(await openAll([server]), async (client) => {
    const key = await createKey(server);
    await client.warm(key, 1_000);
    await client.ids('next', key, 2);
    const { leased } = await client.stats(key);
    await client.dropStock();
    await sleep(500);
    expect(await client.stats(key)).toMatchObject({ stock: 0 });
    expect((await client.ids('next', key))[0]).toBeGreaterThan(leased);
  });
});
