import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { LeafmintError } from '../../core/errors.js';
import { Waiters } from '../../core/waiters.js';
import { ManualClock } from '../client/manual-clock.js';

const codeOf = (call: Promise<unknown>) => call.catch((error) => error.code);

test('calls wait oldest first, and a settled call leaves no timer or listener behind', async () => {
  const clock = new ManualClock();
  const waiters = new Waiters<string, number>(clock, 10);
  const { signal } = new AbortController();
  const calls = ['a', 'b', 'c'].map((ask) => waiters.wait(ask, { timeoutMs: 100, signal }));
  for (const [index, waiter] of [...waiters].entries()) waiter.resolve(index);
  expect(await Promise.all(calls)).toEqual([0, 1, 2]);
  expect([waiters.size, clock.timers.size, getEventListeners(signal, 'abort').length]).toEqual([0, 0, 0]);
});

test('a full queue refuses at once, and has room again when a call times out', async () => {
  const clock = new ManualClock();
  const waiters = new Waiters<void, void>(clock, 1);
  const first = codeOf(waiters.wait(undefined, { timeoutMs: 100 }));
  expect(await codeOf(waiters.wait(undefined, {}))).toBe('RESOURCE_EXHAUSTED');
  await clock.advance(100);
  expect(await first).toBe('DEADLINE_EXCEEDED');
  void waiters.wait(undefined, {});
  expect(waiters.size).toBe(1);
});

test('a call that times out gets the underlying cause when one is known', async () => {
  const clock = new ManualClock();
  const waiters = new Waiters<void, void>(clock, 1, () => new LeafmintError('UNAVAILABLE', 'the store is down'));
  const call = codeOf(waiters.wait(undefined, { timeoutMs: 5 }));
  await clock.advance(5);
  expect(await call).toBe('UNAVAILABLE');
});

test('one signal cancels all of its calls, through one listener, and no others', async () => {
  const waiters = new Waiters<void, void>(new ManualClock(), 1_000);
  const controller = new AbortController();
  const calls = Array.from({ length: 100 }, () => codeOf(waiters.wait(undefined, { signal: controller.signal })));
  void waiters.wait(undefined, { signal: new AbortController().signal });
  expect(getEventListeners(controller.signal, 'abort')).toHaveLength(1);
  controller.abort();
  calls.push(codeOf(waiters.wait(undefined, { signal: controller.signal })));
  expect(new Set(await Promise.all(calls))).toEqual(new Set(['CANCELLED']));
  expect(waiters.size).toBe(1);
});

test('an endless timeout sets no timer', () => {
  const clock = new ManualClock();
  void new Waiters<void, void>(clock, 1).wait(undefined, { timeoutMs: Infinity });
  expect(clock.timers.size).toBe(0);
});

test('calls that begin together share a timer, and each still times out by its own limit', async () => {
  const clock = new ManualClock();
  const waiters = new Waiters<string, void>(clock, 10);
  const wait = (ask: string, timeoutMs: number) => codeOf(waiters.wait(ask, { timeoutMs }));
  for (const ask of ['served', 'first', 'second']) void wait(ask, 100);
  expect(clock.timers.size).toBe(1);
  const [served] = waiters;
  served.resolve();
  served.resolve();
  waiters.oldest.resolve();
  await clock.advance(5);
  void wait('later', 100);
  void wait('patient', 200);
  const leftAfter = (ms: number) => clock.advance(ms).then(() => Array.from(waiters, ({ ask }) => ask));
  expect(await leftAfter(95)).toEqual(['later', 'patient']);
  expect(await leftAfter(5)).toEqual(['patient']);
});
