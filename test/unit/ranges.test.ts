import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countOf, type IdRange, idsOf, lastOf, MAX_ID, RangeQueue, slicesOf } from '../../core/ranges.js';

const boundary = fc.constantFrom(100n, 2n ** 32n, 2n ** 53n, MAX_ID - 40n);
const range = fc
  .tuple(boundary, fc.bigInt(-20n, 20n), fc.integer({ min: 1, max: 21 }))
  .map(([near, offset, count]) => ({ start: near + offset, count }));
const ranges = fc.array(range, { maxLength: 8 });

const spelledOut = (all: IdRange[]) =>
  all.flatMap(({ start, count }) => Array.from({ length: count }, (_, offset) => start + BigInt(offset)));

test('ranges spell out exactly, across 2^32 and 2^53', () => {
  fc.assert(
    fc.property(ranges, (all) => void expect([...idsOf(all)]).toEqual(spelledOut(all))),
    { seed: 1 },
  );
});

test('a long range that ends at 2^63 - 1 does not wrap', () => {
  const top = { start: MAX_ID - 999_999n, count: 1_000_000 };
  const ids = idsOf([top]);
  expect(ids.every((id, index) => id === top.start + BigInt(index))).toBe(true);
  expect([ids.at(-1), lastOf(top)]).toEqual([MAX_ID, MAX_ID]);
});

test('a queue gives each ID once and in order, however it is cut', () => {
  fc.assert(
    fc.property(ranges, fc.array(fc.nat(30)), (all, cuts) => {
      const queue = new RangeQueue(all);
      const taken: IdRange[] = [];
      for (const cut of [...cuts, Infinity]) {
        const { left, consecutive } = queue;
        const part = queue.take(cut);
        expect(countOf(part)).toBe(Math.min(cut, left));
        expect(part[0]?.count ?? 0).toBe(Math.min(cut, consecutive));
        taken.push(...part);
      }
      expect(spelledOut(taken)).toEqual(spelledOut(all));
    }),
    { seed: 2 },
  );
});

test('slices of ranges and lists are full but for the last, and hold each ID once and in order', () => {
  const parts = fc.array(
    fc.oneof(
      range,
      ranges.map((all) => idsOf(all)),
    ),
  );
  fc.assert(
    fc.property(parts, fc.integer({ min: 1, max: 30 }), (all, size) => {
      const slices = [...slicesOf(all, size)];
      expect(slices.map(countOf).slice(0, -1)).toEqual(slices.slice(1).map(() => size));
      expect(slices).toHaveLength(Math.ceil(countOf(all) / size));
      expect(idsOf(slices.flat())).toEqual(idsOf(all));
    }),
    { seed: 3 },
  );
});
