import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sleep } from '../../core/clock.js';
import { type BufferPolicy, DoubleBuffer } from '../../core/double-buffer.js';
import { LeafmintError } from '../../core/errors.js';
import { countOf, type IdRange, idsOf } from '../../core/ranges.js';
import { ManualClock } from '../client/manual-clock.js';

const POLICY: BufferPolicy = { windowMs: 2_500, windowsInStock: 4, graceMs: Infinity, maxWaiters: 1_000 };

/** A stock over a counter. A fetch that fails has still used its range, as when a reply is lost. */
function setUp(policy: Partial<BufferPolicy> = {}, { step = 100, ration = Infinity, keepMs = Infinity } = {}) {
  const clock = new ManualClock();
  const store = { next: 1n, delayMs: 10, down: false, wanted: [] as number[], open: 0, mostOpen: 0 };
  const confirmed: IdRange[] = [];
  const fetch = async (wanted: number) => {
    const range = { start: store.next, count: Math.min(ration, wanted) };
    store.next += BigInt(range.count);
    store.wanted.push(wanted);
    store.mostOpen = Math.max(store.mostOpen, ++store.open);
    await sleep(clock, store.delayMs);
    store.open--;
    if (store.down) throw new LeafmintError('UNAVAILABLE', 'the store is down');
    confirmed.push(range);
    return { ranges: [range], keepMs };
  };
  const supplier = { fetch, smallestFetch: () => step, mostAhead: () => Infinity };
  const stock = new DoubleBuffer(clock, { ...POLICY, ...policy }, supplier);
  const fill = async () => {
    stock.tryTake(1, 1);
    await clock.advance(store.delayMs);
  };
  return { clock, store, stock, confirmed, fill };
}

const steps = fc.array(
  fc.record({
    action: fc.constantFrom('try', 'wait', 'cancel', 'run', 'pause', 'flip'),
    amount: fc.integer({ min: 1, max: 150 }),
  }),
  { minLength: 20, maxLength: 60 },
);

test('through any mix of calls, cancels and failures, each confirmed ID is given once or is still in stock', async () => {
  const story = fc.asyncProperty(steps, fc.constantFrom(40, Infinity), async (script, ration) => {
    const { clock, store, stock, confirmed } = setUp({}, { ration });
    const given: IdRange[] = [];
    const keep = (ranges: IdRange[] = []) => given.push(...ranges);
    const patient: Promise<unknown>[] = [];
    for (const { action, amount } of script) {
      if (action === 'try') keep(stock.tryTake(amount, amount));
      if (action === 'wait') patient.push(stock.take(amount, amount).then((ranges) => keep(ranges) && countOf(ranges)));
      if (action === 'cancel') stock.take(amount, amount, { timeoutMs: amount % 20 }).then(keep, () => {});
      if (action === 'pause') await clock.advance(amount);
      if (action === 'flip') store.down = !store.down;
      const run = action === 'run' && stock.tryTakeRun();
      if (run) {
        const { start, count } = run.range;
        keep([{ start, count: 1 }]);
        stock.putBack({ ...run, range: { start: start + 1n, count: count - 1 } });
      }
    }
    store.down = false;
    await clock.advance(10_000);
    const asked = script.filter(({ action }) => action === 'wait').map(({ amount }) => amount);
    expect(await Promise.all(patient)).toEqual(asked);
    keep(stock.tryTake(0, Infinity));
    expect(idsOf(given).sort().join()).toBe(idsOf(confirmed).join());
    expect(store.mostOpen).toBeLessThanOrEqual(1);
  });
  await fc.assert(story, { seed: 3, numRuns: 150 });
});

test('at low demand, the next buffer is fetched when a tenth of the current one is used', async () => {
  const { clock, store, stock, fill } = setUp();
  await fill();
  const fetchesAfterTaking = async (count: number) => {
    stock.tryTake(count, count);
    await clock.advance(10_000);
    return store.wanted.length;
  };
  expect(await fetchesAfterTaking(9)).toBe(1);
  expect(await fetchesAfterTaking(1)).toBe(2);
  for (let draws = 0; draws < 9; draws++) expect(await fetchesAfterTaking(11)).toBe(2);
  expect(await fetchesAfterTaking(1)).toBe(3);
});

test('one burst claims no more than a few times itself', async () => {
  const { clock, stock } = setUp();
  void stock.take(5_000, 5_000);
  await clock.advance(60_000);
  expect(stock.size).toBe(5_000 * POLICY.windowsInStock);
});

test('rations are not piled up, however high the demand', async () => {
  const { clock, stock } = setUp({}, { ration: 500 });
  void stock.take(5_000, 5_000);
  await clock.advance(60_000);
  expect(stock.size).toBeGreaterThan(0);
  expect(stock.size).toBeLessThan(1_000);
});

test('a large call and a crowd of small ones are all served, though each fetch is small', async () => {
  const { clock, stock } = setUp({}, { ration: 100 });
  const served = { large: false, small: 0 };
  const drawSmall = async () => {
    for (; !served.large; served.small++) await stock.take(100, 100);
  };
  for (let caller = 0; caller < 8; caller++) void drawSmall();
  void stock.take(1_000, 1_000).then(() => Object.assign(served, { large: true }));
  await clock.advance(200);
  expect(served.large).toBe(false);
  expect(served.small).toBeGreaterThan(12);
  await clock.advance(100);
  expect(served.large).toBe(true);
});

test('what was set aside for a large call goes to the others when fetches fail', async () => {
  const { clock, store, stock } = setUp({}, { ration: 100 });
  void stock.take(1_000, 1_000);
  await clock.advance(10);
  store.down = true;
  const small = stock.take(80, 80);
  await clock.advance(10);
  expect(await small).toEqual([{ start: 1n, count: 80 }]);
});

test('a least stock is replaced before it goes stale', async () => {
  const { clock, stock } = setUp({}, { keepMs: 1_000 });
  stock.keepAtLeast(300);
  for (let tick = 0; tick < 50; tick++) {
    stock.topUp();
    if (tick > 0) expect(stock.size).toBeGreaterThanOrEqual(300);
    expect(stock.size).toBeLessThanOrEqual(800);
    await clock.advance(200);
  }
});

test('IDs that may not be kept go only to the call that waited, and none are fetched ahead', async () => {
  const { clock, store, stock } = setUp({}, { keepMs: 0 });
  const waiting = stock.take(1, 1);
  await clock.advance(10_000);
  expect(await waiting).toEqual([{ start: 1n, count: 1 }]);
  expect(store.wanted).toHaveLength(1);
  expect(stock.tryTake(1, 1)).toBeUndefined();
});

test('clearing drops the stock and the fetch under way, and fetches nothing until someone asks', async () => {
  const { clock, store, stock, fill } = setUp();
  await fill();
  stock.tryTake(50, 50);
  await clock.advance(1);
  stock.clear();
  await clock.advance(10_000);
  expect([stock.size, store.wanted.length]).toEqual([0, 2]);
  const start = store.next;
  await fill();
  expect(stock.tryTake(1, 1)).toEqual([{ start, count: 1 }]);
});

test('while fetches fail, they ask only for what waiting callers need', async () => {
  const { clock, store, stock, fill } = setUp({}, { step: 1 });
  await fill();
  store.down = true;
  stock.tryTake(1, 1);
  void stock.take(3, 3);
  await clock.advance(1_000);
  expect(new Set(store.wanted.slice(2))).toEqual(new Set([3]));
});

test('a cancelled call takes nothing, even when there is stock', async () => {
  const { clock, stock } = setUp();
  const controller = new AbortController();
  const waiting = stock.take(5, 5, { signal: controller.signal });
  controller.abort();
  await expect(waiting).rejects.toMatchObject({ code: 'CANCELLED' });
  await clock.advance(10);
  await expect(stock.take(5, 5, { signal: controller.signal })).rejects.toMatchObject({ code: 'CANCELLED' });
  expect(stock.tryTake(1, 1)).toEqual([{ start: 1n, count: 1 }]);
});

test('callers past the limit are refused at once', async () => {
  const { stock } = setUp({ maxWaiters: 2 });
  void stock.take(1, 1);
  void stock.take(1, 1);
  await expect(stock.take(1, 1)).rejects.toMatchObject({ code: 'RESOURCE_EXHAUSTED' });
});

test('stock past its shelf life is dropped, and nothing is fetched until someone asks', async () => {
  const { clock, store, stock, fill } = setUp({}, { keepMs: 1_000 });
  await fill();
  await clock.advance(400);
  expect(stock.tryTakeRun()).toMatchObject({ range: { start: 1n }, staleAtMs: 1_000 });
  await clock.advance(60_000);
  expect(store.wanted).toHaveLength(1);
  expect(stock.tryTakeRun()).toBeUndefined();
});

test('a slow fetch serves those who waited for it, but not a caller who came after its shelf life', async () => {
  const { clock, store, stock } = setUp({}, { keepMs: 1_000 });
  store.delayMs = 3_000;
  const early = stock.take(1, 1);
  await clock.advance(2_000);
  const late = stock.take(1, 1);
  await clock.advance(4_000);
  expect([await early, await late]).toEqual([[{ start: 1n, count: 1 }], [{ start: 101n, count: 1 }]]);
});

test('nothing enters a closed stock, from a fetch under way or from a run put back', async () => {
  const { clock, stock, fill } = setUp();
  await fill();
  stock.tryTake(50, 50);
  await clock.advance(1);
  stock.close(new LeafmintError('CANCELLED', 'closed'));
  stock.putBack({ range: { start: 50n, count: 1 }, staleAtMs: Infinity });
  await clock.advance(100);
  expect(stock.tryTake(1, 1)).toBeUndefined();
  await expect(stock.take(1, 1)).rejects.toThrow('closed');
});
