import { expect, test } from 'vitest';
import { sleep } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { Refiller } from '../../core/refiller.js';
import { ManualClock } from '../client/manual-clock.js';

const DOWN = new LeafmintError('UNAVAILABLE', 'the store is down');

function setUp(graceMs = Infinity) {
  const clock = new ManualClock();
  const store = { failure: undefined as Error | undefined, fetchedAtMs: [] as number[] };
  const refiller: Refiller<void, string> = new Refiller(clock, { graceMs, maxWaiters: 1_000 }, async () => {
    store.fetchedAtMs.push(clock.monotonicMs());
    await sleep(clock, 10);
    if (store.failure) throw store.failure;
    for (const waiter of refiller.waiters) waiter.resolve('served');
  });
  const call = (timeoutMs?: number) => refiller.wait(undefined, { timeoutMs }).catch((error) => error.message);
  return { clock, store, refiller, call };
}

test('a burst of callers shares one fetch', async () => {
  const { clock, store, call } = setUp();
  const calls = Promise.all(Array.from({ length: 1_000 }, () => call()));
  await clock.advance(1_000);
  expect(new Set(await calls)).toEqual(new Set(['served']));
  expect(store.fetchedAtMs).toEqual([0]);
});

test('retries grow further apart up to 2 s, and the caller is served when the store returns', async () => {
  const { clock, store, call } = setUp();
  store.failure = DOWN;
  const answer = call();
  await clock.advance(8_000);
  const pausesMs = store.fetchedAtMs.slice(1).map((atMs, index) => atMs - Number(store.fetchedAtMs[index]) - 10);
  expect(pausesMs).toEqual([50, 100, 200, 400, 800, 1_600, 2_000, 2_000]);
  store.failure = undefined;
  await clock.advance(2_010);
  expect(await answer).toBe('served');
});

test('once nobody waits, nothing retries and no timer is left to keep the process alive', async () => {
  const { clock, store, call } = setUp();
  store.failure = DOWN;
  const answer = call(1_000);
  await clock.advance(1_000);
  expect(await answer).toBe(DOWN.message);
  expect(clock.timers.size).toBe(0);
});

test('after the grace, callers get the failure at once', async () => {
  const { clock, store, call } = setUp(100);
  store.failure = DOWN;
  const first = call();
  await clock.advance(200);
  expect(await first).toBe(DOWN.message);
  expect(await call()).toBe(DOWN.message);
});

test('a lasting failure is not waited out, and retry() ends the pause after it', async () => {
  const { clock, store, refiller, call } = setUp();
  store.failure = new LeafmintError('OUT_OF_RANGE', 'used up');
  const refused = call();
  await clock.advance(10);
  expect([await refused, await call()]).toEqual(['used up', 'used up']);
  store.failure = undefined;
  refiller.retry();
  const served = call();
  await clock.advance(10);
  expect(await served).toBe('served');
});

test("a bug's message is kept from callers", async () => {
  const { clock, store, call } = setUp();
  store.failure = new Error('password=hunter2');
  const answer = call();
  await clock.advance(10);
  expect(await answer).toBe('internal error');
});

test('closing fails waiting and later calls, and stops the retries', async () => {
  const { clock, store, refiller, call } = setUp();
  store.failure = DOWN;
  const waiting = call();
  await clock.advance(20);
  refiller.close(new LeafmintError('CANCELLED', 'closed'));
  expect([await waiting, await call()]).toEqual(['closed', 'closed']);
  await clock.advance(10_000);
  expect(store.fetchedAtMs).toEqual([0]);
});

test('the first caller long after an outage waits for a slow fetch, rather than get the old failure', async () => {
  const { clock, store, call } = setUp(5);
  store.failure = DOWN;
  const during = call();
  await clock.advance(60_000);
  expect(await during).toBe(DOWN.message);
  store.failure = undefined;
  const after = call();
  await clock.advance(10);
  expect(await after).toBe('served');
});
