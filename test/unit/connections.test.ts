import { afterEach, expect, test, vi } from 'vitest';
import { MAX_BATCH } from '../../core/requests.js';
import { Connections } from '../../server/service/connections.js';
import { ReplyBudget } from '../../server/service/reply-budget.js';

afterEach(() => vi.useRealTimers());

function connect(count: number, limits = {}) {
  const all = new Connections({ connections: 1_000, calls: 10, requestBytes: 10, ...limits });
  const cut: number[] = [];
  return { all, cut, each: Array.from({ length: count }, (_, at) => all.add(() => cut.push(at))) };
}

test('a new connection takes the place of the one that has been silent the longest', () => {
  const { all, cut, each } = connect(3, { connections: 3 });
  all.use(each[0]);
  all.add(() => {});
  expect(cut).toEqual([1]);
});

test('room for a call comes from the connection with the most, which frees its calls once only', () => {
  const { all, cut, each } = connect(3);
  for (const [at, calls] of [3, 7, 1].entries()) all.hold(each[at], 'calls', calls);
  all.hold(each[1], 'calls', -7);
  all.remove(each[1]);
  expect(cut).toEqual([1]);
  expect(all.totals.calls).toBe(4);
});

test('large replies are refused while others are being read, and replace them once those have stalled', () => {
  vi.useFakeTimers();
  const { cut, each } = connect(101);
  const budget = new ReplyBudget();
  for (const connection of each.slice(0, 100)) budget.hold(connection, MAX_BATCH);
  expect(() => budget.hold(each[100], MAX_BATCH)).toThrow('too many large replies');

  vi.advanceTimersByTime(1_000);
  budget.hold(each[100], MAX_BATCH)();
  expect(cut).toEqual([0]);
  vi.advanceTimersByTime(90_000);
  expect(cut).toHaveLength(100);
});
