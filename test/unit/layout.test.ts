import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_ID } from '../../core/ranges.js';
import { Layout, PRESETS } from '../../server/ids/snowflake/layout.js';

const layouts = fc
  .record({
    epochMs: fc.integer({ min: 0, max: 2e12 }),
    tickMs: fc.integer({ min: 1, max: 1_000 }),
    timeBits: fc.integer({ min: 1, max: 42 }),
    workerBits: fc.integer({ min: 0, max: 16 }),
    datacenterBits: fc.integer({ min: 0, max: 5 }),
    sequenceBits: fc.integer({ min: 0, max: 22 }),
  })
  .filter((spec) => spec.timeBits + spec.workerBits + spec.sequenceBits <= 63 && spec.datacenterBits <= spec.workerBits)
  .map((spec) => new Layout(spec));

function lastIdOf(layout: Layout): bigint {
  return layout.encode(layout.ticks - 1, layout.datacenters - 1, layout.workers - 1, layout.idsPerTick - 1);
}

test('any layout decodes what it encodes', () => {
  const cases = layouts.chain((layout) => {
    const sizes = [layout.ticks, layout.datacenters, layout.workers, layout.idsPerTick];
    return fc.tuple(fc.constant(layout), ...sizes.map((size) => fc.integer({ min: 0, max: size - 1 })));
  });
  fc.assert(
    fc.property(cases, ([layout, tick, datacenter, worker, sequence]) => {
      const timeMs = layout.spec.epochMs + tick * layout.spec.tickMs;
      const decoded = layout.decode(layout.encode(tick, datacenter, worker, sequence));
      expect(decoded).toMatchObject({ timeMs, datacenter, worker, sequence });
      expect(layout.tickAt(timeMs + layout.spec.tickMs - 1)).toBe(tick);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('any layout fills its bits, and refuses to decode what lies outside them', () => {
  fc.assert(
    fc.property(layouts, (layout) => {
      const { timeBits, workerBits, sequenceBits } = layout.spec;
      const end = 1n << BigInt(timeBits + workerBits + sequenceBits);
      expect(lastIdOf(layout)).toBe(end - 1n);
      for (const id of [-1n, end]) expect(() => layout.decode(id)).toThrow('is not an ID of the layout');
    }),
    { seed: 1 },
  );
});

test("the default is Twitter's layout: 41 bits of time, 10 of worker and 12 of sequence", () => {
  const id = ((1_700_000_000_000n - 1_288_834_974_657n) << 22n) | (1_001n << 12n) | 4_000n;
  const decoded = { time: '2023-11-14T22:13:20.000Z', datacenter: 0, worker: 1_001, sequence: 4_000 };
  expect(new Layout(PRESETS.default).decode(id)).toMatchObject(decoded);
});

test('the presets fit an int64, and the one for JavaScript a number', () => {
  const lastIds = [PRESETS.default, PRESETS.long, PRESETS.js].map((spec) => lastIdOf(new Layout(spec)));
  expect(lastIds).toEqual([MAX_ID, MAX_ID, BigInt(Number.MAX_SAFE_INTEGER)]);
});

test.each([{ timeBits: 42 }, { datacenterBits: 11 }, { tickMs: 0 }, { tickMs: 1.5 }, { epochMs: -1 }])(
  'the default layout with %j is refused',
  (change) => {
    expect(() => new Layout({ ...PRESETS.default, ...change })).toThrow('must be from');
  },
);
