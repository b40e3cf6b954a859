import { expect, test } from 'vitest';
import { FakeClient } from '../../client/index.js';
import { MAX_ID } from '../../core/ranges.js';

test('each key counts up by itself, through every way of drawing and with no warming', async () => {
  const client = new FakeClient({ keys: { order: { start: 100, format: (id) => `ORD-${id}` } } });
  const orders = client.segment('order');
  expect([
    orders.nextSync(),
    await orders.nextString(),
    ...(await orders.takeStrings(2)),
    await orders.nextNumber(),
  ]).toEqual([100n, 'ORD-101', 'ORD-102', 'ORD-103', 104]);
  expect([...(await client.segment('constructor').take(2)), client.segment('constructor').nextStringSync()]).toEqual([
    1n,
    2n,
    '3',
  ]);
});

test('it refuses what a real client refuses', async () => {
  const client = new FakeClient({ keys: { top: { start: MAX_ID } } });
  expect(() => client.segment('two words')).toThrow('a key is');
  await expect(client.snowflake().nextNumber()).rejects.toThrow('would round');
  expect(await client.segment('top').next()).toBe(MAX_ID);
  await expect(client.segment('top').next()).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
  await client.close();
  await expect(client.segment('order').next()).rejects.toMatchObject({ code: 'CANCELLED' });
});

test('it fails when told to, until it is told to stop', async () => {
  const client = new FakeClient();
  client.failWith('UNAVAILABLE');
  await expect(client.segment('order').next()).rejects.toMatchObject({ code: 'UNAVAILABLE', retryable: true });
  expect(() => client.segment('order').nextSync()).toThrow('told to fail');
  client.failWith();
  expect(await client.segment('order').next()).toBe(1n);
});
