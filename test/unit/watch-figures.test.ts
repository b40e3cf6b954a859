import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ActiveKey } from '../../server/ids/segment/active-key.js';
import { DEFAULT_SETTINGS, type KeyRecord } from '../../server/ids/segment/key.js';
import { refusalOf } from '../../server/ids/segment/key-rules.js';
import { KeyFigures } from '../../server/monitoring/key-figures.js';
import { Pacer } from '../../server/monitoring/pacer.js';
import { Ranking } from '../../server/monitoring/ranking.js';
import { Interval, Rate } from '../../server/monitoring/rate.js';

const record = (changes: Partial<KeyRecord>): KeyRecord => ({
  ...DEFAULT_SETTINGS,
  name: 'order',
  assigned: 0n,
  max: 1_000_000n,
  ...changes,
});

test('a steady rate is right from its first interval, and falls to nothing once the traffic stops', () => {
  const rate = new Rate();
  rate.plot = [];
  rate.sample(5_000, undefined);
  for (let seconds = 2; seconds <= 200; seconds += 2) {
    rate.sample(5_000 + 100 * seconds, new Interval(2, seconds));
    expect(rate.perSecond).toBeCloseTo(100);
  }
  expect(rate.plot).toEqual(Array(60).fill(100));
  for (let seconds = 202; seconds <= 1_200; seconds += 2) rate.sample(rate.count, new Interval(2, seconds));
  expect(rate.perSecond).toBe(0);
});

test("a key that only other servers draw from runs out at its counter's pace", () => {
  const key = new KeyFigures(record({}), 0);
  key.adopt(record({ assigned: 6_000n }), 10);
  expect(key).toMatchObject({ runoutSeconds: Infinity, state: 'ok' });
  key.adopt(record({ assigned: 18_000n }), 1_800);
  expect(key).toMatchObject({ runoutSeconds: 98_200, state: 'low' });
});

test('advancing a key is not taken for demand', () => {
  const key = new KeyFigures(record({}), 0);
  key.adopt(record({ assigned: 500_000n, floor: 500_000n }), 1_800);
  expect(key).toMatchObject({ runoutSeconds: Infinity, used: 0.5 });
});

test("a scrambled key's share is that of its own span", () => {
  const kind = { type: 'scrambled', secret: 'a'.repeat(64), first: 9_000_001n, last: 10_000_000n };
  expect(new KeyFigures(record({ kind, assigned: 9_250_000n, max: 10_000_000n }), 0).used).toBe(0.25);
});

test.each([
  [{ disabled: true }, 'disabled'],
  [{ halted: true }, 'refused'],
  [{}, 'ok'],
])('a key that became %o since the last survey is %s', (changes, state) => {
  const key = new KeyFigures(record({}), 0);
  const active = {
    record: record({}),
    refusal: refusalOf(record(changes)),
    ...changes,
    issued: 0,
    allocator: { levels: [] },
  };
  key.sample(active as unknown as ActiveKey, undefined, false);
  expect(key.state).toBe(state);
});

test('a ranking keeps the keys that a full sort would put first', () => {
  const counters = fc.uniqueArray(fc.bigInt(0n, 1_000_000n), { maxLength: 200, size: 'max' });
  const property = fc.property(counters, fc.integer({ min: 1, max: 20 }), (values, places) => {
    const ranking = new Ranking('fullest', places);
    for (const assigned of values) ranking.offer(new KeyFigures(record({ name: `${assigned}`, assigned }), 0));
    const expected = values.toSorted((a, b) => Number(b - a)).slice(0, places);
    expect(ranking.leaders().map(({ assigned }) => assigned)).toEqual(expected);
  });
  fc.assert(property, { seed: 1 });
});

test('a long pass lets other work in, and passes cannot pile up', async () => {
  const pacer = new Pacer();
  let visited = 0;
  const passes = Array.from({ length: 16 }, () => pacer.each(Array(100_000).keys(), () => visited++));
  expect(() => pacer.checkRoom()).toThrow('too many searches');
  await new Promise(setImmediate);
  expect(visited).toBeLessThan(1_600_000);
  await Promise.all(passes);
  expect(visited).toBe(1_600_000);
  pacer.checkRoom();
});
