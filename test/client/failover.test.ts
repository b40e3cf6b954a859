import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ConnectionError, type LeafmintClient } from '../../client/index.js';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { clientOf, createKey, repeatsIn, serverForTest } from './fixtures.js';

async function pair({ shared }: { shared: boolean }) {
  const first = await serverForTest();
  const second = await serverForTest(shared ? { dataDir: first.dataDir } : {});
  for (const server of shared ? [first] : [first, second]) await createKey(server, { appkey: 'order' });
  return [first, second] as const;
}

/** The worker IDs behind a run of Snowflake leases. */
async function workersServing(client: LeafmintClient): Promise<Set<bigint>> {
  const ids = await client.snowflake().take(1_000_000);
  return new Set(ids.filter((_, index) => index % 1_000 === 0).map((id) => (id >> 12n) & 1023n));
}

describe('two servers on one store', () => {
  test('no caller sees an error or a repeat through kill -9 and a rolling restart', async () => {
    const [first, second] = await pair({ shared: true });
    await createKey(first, { appkey: 'tight', step: 50, maxStep: 50 });
    await createKey(first, { appkey: 'strict', strict: true });
    const client = clientOf([first, second]);
    let drawing = true;
    const draws = [client.segment('tight'), client.segment('strict'), client.snowflake()].map(async (source) => {
      const ids: bigint[] = [];
      for (; drawing; await sleep(1)) ids.push(...(await source.take(50)), await source.next());
      return ids;
    });
    const faults = async () => {
      for (const server of [first, second]) {
        await sleep(300);
        await server.kill();
        await server.start();
      }
      for (const server of [first, second]) await server.stop().then(() => server.start());
      drawing = false;
    };
    const [drawn] = await Promise.all([Promise.all(draws), faults()]);
    for (const ids of drawn) {
      expect(ids.length).toBeGreaterThan(500);
      expect(repeatsIn(ids)).toBe(0);
    }
  });

  test('leases are spread; a frozen server is avoided, and used again once it thaws', async () => {
    const [first, second] = await pair({ shared: true });
    const client = clientOf([first, second]);
    expect((await workersServing(client)).size).toBe(2);

    first.freeze();
    await workersServing(client);
    // Shorter than one try on the frozen server, so none of these leases went there.
    await client.snowflake().take(1_000_000, { timeoutMs: 2_900 });
    await client.segment('order').next({ timeoutMs: 2_900 });

    first.thaw();
    await eventually(async () => (await workersServing(client)).size === 2, { intervalMs: 2_000 });
  });

  test("a key's last IDs are found on whichever server holds them", async () => {
    const [first, second] = await pair({ shared: true });
    await createKey(first, { appkey: 'small', maxIndex: 1_000, step: 1_000 });
    const source = clientOf([first, second]).segment('small');
    expect(repeatsIn(await source.take(1_000))).toBe(0);
    await expect(source.next()).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
  });
});

describe('two servers on different stores', () => {
  test('are refused by name before the first ID, in both modes', async () => {
    const servers = await pair({ shared: false });
    const client = clientOf([...servers]);
    for (const source of [client.segment('order'), client.snowflake()]) {
      const error = await source.next().catch((caught) => caught);
      expect(error.code).toBe('FAILED_PRECONDITION');
      for (const { address } of servers) expect(error.message).toContain(address);
    }
  });

  test('are refused for good, and the stock dropped, when the second turns up later', async () => {
    const [first, second] = await pair({ shared: false });
    for (const appkey of ['other', 'new']) await createKey(first, { appkey });
    await second.stop();
    const client = clientOf([first, second]);
    const [orders, others] = [client.segment('order'), client.segment('other')];
    await orders.next();
    await others.take(10_000);
    await others.next();

    await second.start();
    const failure = await eventually(() => orders.take(100_000).then(() => false, String), { intervalMs: 300 });
    expect(failure).toContain('use different stores');
    await second.stop();
    expect(others.tryNext()).toBeUndefined();
    for (const source of [others, client.segment('new')])
      await expect(source.next()).rejects.toThrow('different stores');
  });
});

test('a server that comes back with an empty store is refused', async () => {
  const server = await serverForTest();
  const source = clientOf([server]).snowflake();
  await source.next();
  await server.stop();
  await serverForTest({ port: server.port });
  await expect(source.take(100_000)).rejects.toThrow(`${server.address} has answered from two different stores`);
});

test('callers wait through an outage, and get its cause if their time runs out first', async () => {
  const server = await serverForTest();
  await createKey(server, { appkey: 'order' });
  await server.kill();
  const client = clientOf([server], { timeoutMs: 60_000 });
  const patient = Promise.all([client.segment('order').next(), client.uuids({ version: 4 })]);

  const error = await client
    .segment('order')
    .next({ timeoutMs: 1_000 })
    .catch((caught) => caught);
  expect(error).toBeInstanceOf(ConnectionError);
  expect(error.message).toBe(`cannot reach ${server.address}: connection refused`);

  await server.start();
  expect(await patient).toEqual([1n, [expect.any(String)]]);
});

test('a connection that goes silent in its handshake is given up for a new one', async () => {
  const server = await serverForTest();
  const proxy = await startFaultProxy(server.port);
  onTestFinished(() => proxy.stop());
  proxy.drop('replies');
  const source = clientOf([proxy]).snowflake();
  await expect(source.next({ timeoutMs: 1_000 })).rejects.toThrow();
  proxy.heal();
  expect(await eventually(() => source.next({ timeoutMs: 1_000 }))).toBeGreaterThan(0n);
  expect(proxy.connections).toBe(2);
});
