import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sleep } from '../../core/clock.js';
import { countOf, MAX_ID } from '../../core/ranges.js';
import { BufferedAllocator, FetchPolicy } from '../../server/ids/segment/buffered-allocator.js';
import { leftOf } from '../../server/ids/segment/key-rules.js';
import { ManualClock } from '../client/manual-clock.js';

const [SECOND, MINUTE, DAY] = [1_000, 60_000, 86_400_000];
const SEEDED = { seed: 11, numRuns: 30 };

/** One key's counter, and servers that each reserve from it in 5 ms. */
function keyOf(settings: { step?: number; maxStep?: number; max?: bigint }) {
  const clock = new ManualClock();
  const record = {
    name: 'order',
    kind: { type: 'plain' },
    assigned: 0n,
    floor: 0n,
    step: 1_000,
    maxStep: 0,
    max: MAX_ID,
    ...settings,
  };
  const key = {
    record,
    get left() {
      return leftOf(record as never);
    },
    usable: (stock) => stock,
    refresh: () => sleep(clock, 5),
    async reserve(plan) {
      const range = { start: record.assigned + 1n, count: plan(leftOf(record as never)) };
      record.assigned += BigInt(range.count);
      return [range];
    },
  };
  function startServer() {
    const allocator = new BufferedAllocator(key as never, clock, new FetchPolicy());
    const server = {
      issued: 0,
      stock: () => allocator.levels.reduce((sum, { left }) => sum + left, 0),
      async draw(count: number) {
        const ranges = await allocator.take(count, {});
        server.issued += countOf(ranges);
      },
    };
    return server;
  }
  return { clock, record, startServer };
}

const spells = fc.oneof(
  fc.record({
    type: fc.constant('steady'),
    perSecond: fc.integer({ min: 1, max: 20_000 }),
    seconds: fc.integer({ min: 61, max: 400 }),
  }),
  fc.record({ type: fc.constant('burst'), count: fc.integer({ min: 1, max: 100_000 }) }),
  fc.record({ type: fc.constant('idle'), ms: fc.oneof(fc.integer({ min: 1, max: 3 * MINUTE }), fc.constant(DAY)) }),
);

test('whatever came before, steady load has five minutes of stock after one, and stock is never out of proportion', async () => {
  const story = fc.asyncProperty(
    fc.array(spells, { minLength: 3, maxLength: 8 }),
    fc.constantFrom(1, 1_000, 50_000),
    async (traffic, step) => {
      const { clock, startServer } = keyOf({ step });
      const server = startServer();
      const drawAndCheck = async (count: number) => {
        await Promise.all([server.draw(count), clock.advance(SECOND)]);
        expect(server.stock()).toBeGreaterThan(0);
        expect(server.stock()).toBeLessThanOrEqual(10 * server.issued + 2 * step);
      };
      for (const spell of traffic) {
        if (spell.type === 'idle') await clock.advance(spell.ms);
        if (spell.type === 'burst') await drawAndCheck(spell.count);
        for (let second = 1; spell.type === 'steady' && second <= spell.seconds; second++) {
          await drawAndCheck(spell.perSecond);
          if (second >= 60) expect(server.stock() / spell.perSecond).toBeGreaterThanOrEqual(300);
        }
      }
    },
  );
  await fc.assert(story, SEEDED);
});

test('a daily job has five minutes of stock on every day', async () => {
  const { clock, startServer } = keyOf({});
  const server = startServer();
  for (let day = 0; day < 3; day++) {
    await Promise.all([server.draw(1), clock.advance(MINUTE)]);
    for (let second = 1; second <= 900; second++) {
      await Promise.all([server.draw(5_000), clock.advance(SECOND)]);
      if (second >= 60) expect(server.stock() / 5_000).toBeGreaterThanOrEqual(300);
    }
    await clock.advance(DAY);
  }
});

test('stock comes down again when demand does', async () => {
  const { clock, startServer } = keyOf({ step: 10 });
  const server = startServer();
  for (let second = 0; second < 120; second++) await Promise.all([server.draw(100), clock.advance(SECOND)]);
  for (let tick = 0; tick < 1_000; tick++) await Promise.all([server.draw(100), clock.advance(10 * SECOND)]);
  expect(server.stock() / 10).toBeLessThanOrEqual(750);
});

test('ten batches of 50,000, each on a new server, use under 0.3% of a 32-bit key', async () => {
  const { clock, record, startServer } = keyOf({ max: 2n ** 31n - 1n });
  for (let run = 0; run < 10; run++) await Promise.all([startServer().draw(50_000), clock.advance(MINUTE)]);
  expect(Number(record.assigned) / Number(record.max)).toBeLessThan(0.003);
});

test('the maximum step limits what a restart skips', async () => {
  const { clock, startServer } = keyOf({ step: 100, maxStep: 5_000 });
  const server = startServer();
  for (let second = 0; second < 100; second++) {
    await Promise.all([server.draw(1_234), clock.advance(SECOND)]);
    expect(server.stock()).toBeLessThanOrEqual(5_000);
  }
});

test('three servers that restart five times each issue 90% of a six-digit key', async () => {
  const restarts = fc.uniqueArray(fc.integer({ min: 0, max: 899 }), { minLength: 15, maxLength: 15 });
  const story = fc.asyncProperty(restarts, fc.constantFrom(100, SECOND, MINUTE), async (restartAt, everyMs) => {
    const { clock, startServer } = keyOf({ max: 999_999n });
    const servers = [startServer(), startServer(), startServer()];
    for (let thousand = 0; thousand < 900; thousand++) {
      if (restartAt.includes(thousand)) servers[restartAt.indexOf(thousand) % 3] = startServer();
      const drawn = Promise.all([servers[0].draw(400), servers[1].draw(300), servers[2].draw(300)]);
      await expect(Promise.all([drawn, clock.advance(everyMs)])).resolves.toBeDefined();
    }
  });
  await fc.assert(story, { ...SEEDED, numRuns: 10 });
});
