import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { MAX_ID } from '../../core/ranges.js';
import { eventually } from '../support/eventually.js';
import { runCli } from '../support/leafmint.js';
import { clientOf, countingFrom, mockForTest } from './fixtures.js';

const format = (id: bigint) => `订单 ${id}`;
const scramble = (value: bigint) => MAX_ID - value * 7n;

describe.each([
  { kind: 'plain', key: {} },
  { kind: 'formatted', key: { format } },
  { kind: 'packed', key: { scramble } },
  { kind: 'packed and formatted', key: { scramble, format, keepMs: 3_600_000 } },
  { kind: 'strict and formatted', key: { format, keepMs: 0 } },
])('$kind IDs', ({ key }) => {
  const textOf = key.format ?? String;
  const expected = (count: number) => countingFrom(1n, count).map((value) => textOf(key.scramble?.(value) ?? value));

  test('come as one series through every way of drawing, as numbers or as text', async () => {
    const source = clientOf([await mockForTest({ order: { ...key } })]).segment('order');
    const texts: string[] = [];
    for (let round = 0; round < 50; round++) {
      texts.push(await source.nextString(), textOf(await source.next()), ...(await source.takeStrings(round + 1)));
      texts.push(source.tryNextString() ?? (await source.nextString({ timeoutMs: 5_000 })));
      texts.push(...Array.from(await source.take(3), textOf), textOf(source.tryNext() ?? (await source.next())));
    }
    expect(texts).toEqual(expected(texts.length));
  });

  test('are printed by `leafmint next`', async () => {
    const { address } = await mockForTest({ order: { ...key } });
    const { stdout } = await runCli(['next', 'order', '-n', '3', '--json', '--addr', address]);
    expect(JSON.parse(stdout)).toEqual(expected(3));
  });
});

test('a packed ID is never rounded to a number', async () => {
  const source = clientOf([await mockForTest({ order: { scramble } })]).segment('order');
  await source.warm(1);
  expect(() => source.nextNumberSync()).toThrow('would round');
  expect(source.nextSync()).toBe(scramble(1n));
});

test('a lease of long texts may pass 4 MB', async () => {
  const mock = await mockForTest({ order: { format: (id) => String(id).padStart(60, '0') } });
  expect(new Set(await clientOf([mock]).segment('order').takeStrings(150_000)).size).toBe(150_000);
});

test.each([
  ['0 texts', { textLines: '' }],
  ['1 texts', { textLines: 'A1\n' }],
  ['part of an ID', { packedIds: Buffer.alloc(12) }],
  ['no IDs', { ranges: [] }],
])('a lease with %s is refused', async (fault, change) => {
  const mock = await mockForTest({ order: { format } });
  mock.tamper = (lease) => ({ ...lease, ...change });
  await expect(clientOf([mock]).segment('order').nextString()).rejects.toThrow(fault);
});

test("a segment key's stock is dropped when its lease says so", async () => {
  const source = clientOf([await mockForTest({ order: { format, keepMs: 300 } })]).segment('order');
  expect(await source.next()).toBe(1n);
  await eventually(() => source.stats().stock === 0);
  expect(source.tryNextString()).toBeUndefined();
  expect(await source.next()).toBeGreaterThan(32n);
});

describe('a warmed source', () => {
  test('serves its least stock with no wait, again and again', async () => {
    const source = clientOf([await mockForTest({ order: {} })]).segment('order');
    expect(() => source.nextSync()).toThrow(/warm\(\)/);
    await source.warm(200);
    for (let start = 1n; start < 1_000n; start += 200n) {
      expect(Array.from({ length: 200 }, () => source.nextSync())).toEqual(countingFrom(start, 200));
      await eventually(() => source.stats().stock >= 200);
    }
    expect(source.stats().waits).toBe(0);
  });

  test('replaces stock that goes stale, with no call to prompt it', async () => {
    const mock = await mockForTest({ order: { keepMs: 1_000 } });
    const source = clientOf([mock]).segment('order');
    await source.warm(100);
    await eventually(() => mock.leases >= 4 && source.stats().stock >= 100);
    expect(source.nextSync()).toBeGreaterThan(100n);
  });

  test('fills up by itself after an outage, and meanwhile says what is wrong', async () => {
    const mock = await mockForTest({ order: {} });
    const source = clientOf([mock]).segment('order');
    mock.down = true;
    await expect(source.warm(100, { timeoutMs: 100 })).rejects.toMatchObject({ retryable: true });
    await eventually(() => expect(() => source.nextSync()).toThrow('the store is away'));
    mock.down = false;
    await eventually(() => source.stats().stock >= 100);
  });

  test('cannot be a strict key', async () => {
    const source = clientOf([await mockForTest({ order: { keepMs: 0 } })]).segment('order');
    await expect(source.warm(1)).rejects.toThrow('a strict key has no stock');
    expect(await source.next()).toBe(1n);
  });
});

test('after dropStock(), nothing that was leased or asked for is used, and nothing is leased until the next call', async () => {
  const key = { next: 1n };
  const mock = await mockForTest({ order: key });
  const client = clientOf([mock]);
  const source = client.segment('order');
  await source.warm(1_000);
  const { calls } = mock;
  mock.delayMs = 500;
  for (let count = 0; count < 500; count++) source.nextSync();
  await eventually(() => mock.calls > calls, { intervalMs: 1 });
  client.dropStock();
  await eventually(() => source.stats().leases === 2);
  await sleep(500);
  expect([source.stats().stock, mock.leases]).toEqual([0, 2]);
  const { next } = key;
  expect(await source.next()).toBe(next);
});

test('figures and events tell of leases, waits and failures, even to a listener that throws', async () => {
  const [well, ill] = [await mockForTest({ order: {} }), await mockForTest({})];
  ill.down = true;
  const events = [];
  const client = clientOf([well, ill], {
    onEvent(event) {
      if (events.push(event) === 2) throw new Error('a fault of the listener');
    },
  });
  await client.segment('order').next();
  await client.segment('order').next();
  const name = { mode: 'segment', key: 'order' };
  expect(client.stats()).toEqual([{ ...name, stock: 30, leases: 1, leased: 32, waits: 1, failures: 1 }]);
  expect(events).toMatchObject([
    { ...name, type: 'failure', address: ill.address, error: { code: 'UNAVAILABLE' } },
    { ...name, type: 'lease', address: well.address, count: 32, tookMs: expect.any(Number) },
    { ...name, type: 'wait', tookMs: expect.any(Number) },
  ]);
});
