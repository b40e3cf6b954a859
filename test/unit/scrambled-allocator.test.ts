import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countOf, idsOf } from '../../core/ranges.js';
import { Permutation } from '../../server/ids/segment/permutation.js';
import { ScrambledAllocator, Slicer } from '../../server/ids/segment/scrambled-allocator.js';
import { ManualClock } from '../client/manual-clock.js';

const permutation = new Permutation({ secret: 'ab'.repeat(32), first: 1n, last: 2_000_000n });

/** An allocator over a counter that the test may move. */
function setUp() {
  const clock = new ManualClock();
  const counter = {
    next: 1n,
    tryTake(count: number) {
      counter.next += BigInt(count);
      return [{ start: counter.next - BigInt(count), count }];
    },
    take: async (count: number) => counter.tryTake(count),
  };
  return {
    clock,
    counter,
    allocator: new ScrambledAllocator(counter as never, { permutationAt: () => permutation }, new Slicer(clock)),
  };
}

test("each ID is that of its own counter value, whatever the sizes and jumps, up to the key's last", async () => {
  const draws = fc.array(
    fc.record({ count: fc.constantFrom(1, 1, 1, 7, 256, 300, 2_500), jump: fc.constantFrom(0n, 0n, 3n, -9n, 500n) }),
    { minLength: 10 },
  );
  const story = fc.asyncProperty(draws, async (script) => {
    const { clock, counter, allocator } = setUp();
    counter.next = 2_000_001n - script.reduce((sum, { count, jump }) => sum + BigInt(count) + jump, 1_000n);
    for (const { count, jump } of [...script, { count: 999, jump: 0n }, { count: 1, jump: 0n }]) {
      counter.next += jump;
      const expected = permutation.forward({ start: counter.next, count });
      const [ids] = await Promise.all([allocator.tryTake(count) ?? allocator.take(count, {}), clock.advance()]);
      expect(idsOf(ids).join()).toBe(expected.join());
    }
  });
  await fc.assert(story, { seed: 5, numRuns: 30 });
});

test('a small caller does not wait for a batch of 100,000', async () => {
  const { clock, allocator } = setUp();
  const large = allocator.take(100_000, {});
  expect(countOf(await Promise.race([large, allocator.take(1_000, {})]))).toBe(1_000);
  await clock.advance();
  expect(new Set(idsOf(await large)).size).toBe(100_000);
});

test('a batch whose caller has left does not hold up the next', async () => {
  const { clock, allocator } = setUp();
  const controller = new AbortController();
  const abandoned = allocator.take(100_000, { signal: controller.signal }).catch(({ code }) => code);
  const next = allocator.take(2_000, {});
  controller.abort();
  await clock.advance();
  expect([await abandoned, countOf(await next)]).toEqual(['CANCELLED', 2_000]);
});
