import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type IdRange, type Ids, idsOf, MAX_ID } from '../../core/ranges.js';
import { IdService } from '../../core/stubs.js';
import { encodeId, encodeIds } from '../../server/grpc/id-codec.js';
import { encodeUuids } from '../../server/grpc/uuid-codec.js';
import { decimalLines } from '../../server/ids/decimal-lines.js';

const SEEDED = { seed: 1, numRuns: 400 };

/** Where an ID grows by a digit or a varint byte, or outgrows a number. */
const EDGES = [
  ...Array.from({ length: 19 }, (_, power) => 10n ** BigInt(power)),
  ...Array.from({ length: 10 }, (_, bytes) => 128n ** BigInt(bytes)),
  2n ** 32n,
  2n ** 53n,
];

const range = fc
  .tuple(
    fc.oneof(fc.constantFrom(...EDGES), fc.bigInt(0n, MAX_ID)),
    fc.bigInt(0n, 300n),
    fc.integer({ min: 1, max: 400 }),
  )
  .map(([near, before, count]): IdRange => {
    const start = near > before ? near - before : 0n;
    return { start: start + BigInt(count) > MAX_ID ? MAX_ID - BigInt(count - 1) : start, count };
  });
const list = fc.array(range, { minLength: 1, maxLength: 3 }).map((ranges) => idsOf(ranges).reverse());
const ranges = fc.array(fc.oneof(range, list), { minLength: 1, maxLength: 5 });

function decimalsOf(parts: Ids[]): string[] {
  return Array.from(idsOf(parts), String);
}

test('decimal lines are what a bigint prints', () => {
  fc.assert(
    fc.property(ranges, (ranges) => {
      expect(decimalLines(ranges).toString()).toBe(`${decimalsOf(ranges).join('\n')}\n`);
    }),
    SEEDED,
  );
});

test('the generated decoder reads one encoded ID', () => {
  fc.assert(
    fc.property(
      fc.oneof(
        fc.constantFrom(0n, MAX_ID),
        range.map(({ start }) => start),
      ),
      (start) => {
        const reply = IdService.service.NextId.responseDeserialize(encodeId([{ start, count: 1 }]));
        expect(reply).toEqual({ id: String(start) });
      },
    ),
    SEEDED,
  );
});

test('the generated decoders read an encoded batch', () => {
  fc.assert(
    fc.property(ranges, fc.constantFrom('NextIds', 'StreamIds'), (ranges, method) => {
      const { ids } = IdService.service[method].responseDeserialize(encodeIds(ranges));
      expect(ids.join()).toBe(decimalsOf(ranges).join());
    }),
    SEEDED,
  );
});

test.each([
  { start: 1n, count: 127 },
  { start: 0n, count: 128 },
  { start: 128n, count: 8_191 },
  { start: 128n, count: 8_192 },
  { start: MAX_ID - 99_999n, count: 100_000 },
])('a batch of $count has the bytes that the generated encoder writes', (range) => {
  const expected = IdService.service.NextIds.responseSerialize({ ids: decimalsOf([range]) });
  expect(encodeIds([range]).equals(expected)).toBe(true);
});

test('UUIDs have the bytes that the generated encoder writes', () => {
  fc.assert(
    fc.property(fc.array(fc.uuid(), { minLength: 1 }), (uuids) => {
      const expected = IdService.service.NextUuids.responseSerialize({ uuids });
      expect(encodeUuids(Buffer.from(`${uuids.join('\n')}\n`)).equals(expected)).toBe(true);
    }),
    SEEDED,
  );
});
