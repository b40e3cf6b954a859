import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ActiveKey } from '../../server/ids/segment/active-key.js';
import { DEFAULT_SETTINGS, type KeyRecord } from '../../server/ids/segment/key.js';
import { refusalOf } from '../../server/ids/segment/key-rules.js';
import { Elsewhere } from '../../server/monitoring/elsewhere.js';
import { KeyFigures } from '../../server/monitoring/key-figures.js';
import { Pacer } from '../../server/monitoring/pacer.js';
import { fleetProblems, keyProblem } from '../../server/monitoring/problems.js';
import { ORDERS, Ranking } from '../../server/monitoring/ranking.js';
import { Interval, Rate } from '../../server/monitoring/rate.js';
import { CallTimer } from '../../server/service/call-timer.js';

const record = (changes: Partial<KeyRecord>): KeyRecord => ({
  ...DEFAULT_SETTINGS,
  name: 'order',
  assigned: 0n,
  max: 1_000_000n,
  ...changes,
});

const figures = (changes: Partial<KeyRecord> = {}, around = {}) =>
  new KeyFigures(record(changes), { storeFailure: undefined, elsewhere: new Elsewhere([], true), ...around }, 0);

function served(key: KeyFigures, parts: object, stock = 0) {
  const active = { record: record({}), issued: 0, allocator: { levels: [{ left: stock }] }, ...parts };
  key.sample(active as unknown as ActiveKey, new Interval(2, 2), 0);
  return key;
}

/** The time to run out after each sample, for traffic that is given by the second. */
function forecasts(seconds: number, drawnAt: (second: number) => number) {
  const key = figures({ max: 1_000_000_000n });
  let issued = 0;
  return Array.from({ length: seconds / 2 }, (_, at) => {
    issued += drawnAt(2 * at) + drawnAt(2 * at + 1);
    return served(key, { issued }).runoutSeconds;
  });
}

test('a steady rate is right from its first interval, and falls to nothing once the traffic stops', () => {
  const rate = new Rate();
  rate.plot = [];
  for (let seconds = 2; seconds <= 200; seconds += 2) {
    rate.sample(100 * seconds, new Interval(2, seconds));
    expect(rate.perSecond).toBeCloseTo(100);
  }
  expect(rate.plot).toEqual(Array(60).fill(100));
  for (let seconds = 202; seconds <= 1_200; seconds += 2) rate.sample(rate.count, new Interval(2, seconds));
  expect(rate.perSecond).toBe(0);
});

test('a burst never shortens the forecast, whenever it comes', () => {
  const property = fc.property(fc.nat(300), fc.nat(5), (burstAt, steady) => {
    const drawnAt = (second: number) => steady + (second >= burstAt && second < burstAt + 3 ? 100_000 : 0);
    expect(Math.min(...forecasts(900, drawnAt))).toBe(1e9 / steady);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('a steady load is forecast within seconds, and an hourly job within hours', () => {
  expect(forecasts(12, () => 100).at(-1)).toBe(1e7);
  const hourly = forecasts(4 * 3_600, (second) => (second % 3_600 === 0 ? 360_000 : 0));
  expect(hourly.at(-1)).toBeCloseTo(1.11e7, -5);
});

test("a key that only unlisted servers draw from runs out at its counter's pace", () => {
  const key = figures();
  key.adopt(record({ assigned: 6_000n }), 600_000);
  expect(key).toMatchObject({ runoutSeconds: Infinity, state: 'ok' });
  key.adopt(record({ assigned: 12_000n }), 1_200_000);
  key.adopt(record({ assigned: 18_000n }), 1_800_000);
  expect(key).toMatchObject({ runoutSeconds: 98_200, state: 'low' });
});

test('advancing a key is not taken for demand', () => {
  const key = figures();
  for (const to of [1n, 2n, 3n, 4n, 5n]) {
    key.adopt(record({ assigned: to * 100_000n, floor: to * 100_000n }), Number(to) * 600_000);
  }
  expect(key).toMatchObject({ runoutSeconds: Infinity, used: 0.5 });
});

const SCRAMBLED = { type: 'scrambled', secret: 'a'.repeat(64), first: 9_000_001n, last: 10_000_000n };

test("a scrambled key's share is that of its own span", () => {
  expect(figures({ kind: SCRAMBLED, assigned: 9_250_000n, max: 10_000_000n }).used).toBe(0.25);
});

test.each([
  [{ disabled: true }, 'disabled'],
  [{ halted: true }, 'refused'],
  [{}, 'ok'],
])('a key that became %o since the last survey is %s', (changes, state) => {
  expect(served(figures(), { refusal: refusalOf(record(changes)), ...changes }).state).toBe(state);
});

test('a key that cannot be reserved is ok only while the store is lost and its stock lasts', () => {
  const lost = { storeFailure: 'lost' };
  const locked = { failure: new Error('locked') };
  const keys = [figures({}, lost), served(figures({}, lost), {}), served(figures({}, lost), {}, 5)];
  expect(keys.map(({ state }) => state)).toEqual(['unavailable', 'stalled', 'ok']);
  expect([0, 5].map((stock) => served(figures(), locked, stock).state)).toEqual(['stalled', 'failing']);
});

test.each([
  ['holds some', { keys: [['order', 0, 0, 3]] }, 'all_reserved'],
  ['has not written since', { writtenMs: -1 }, 'all_reserved'],
  ['lists only some of its keys', { moreKeys: true }, 'all_reserved'],
  ['holds none', {}, 'used_up'],
  ['has vanished with them', { keys: [['order', 0, 0, 3]], presence: 'vanished' }, 'used_up'],
])('when the last IDs are reserved and another server %s, the key is as it says', (_, other, state) => {
  const elsewhere = new Elsewhere([{ keys: [], writtenMs: 60_000, presence: 'present', ...other }], true);
  expect(figures({ assigned: 1_000_000n }, { elsewhere }).state).toBe(state);
});

test.each([
  [{}, 'keys update order --max N'],
  [{ name: '-a' }, 'keys update --max N -- -a'],
  [{ kind: SCRAMBLED, max: 10_000_000n, assigned: 10_000_000n }, 'keys update order --disable'],
  [{ importedMax: 1_000_000n }, undefined],
  [{ halted: true }, 'keys advance order --to N'],
])('a key at its end is given only advice that it can follow (%#)', (changes, command) => {
  const problem = keyProblem(figures({ assigned: 1_000_000n, ...changes }), (words) => words);
  expect(problem).toMatchObject({ command });
});

test('a fleet that runs two versions needs attention, unless the other one has vanished', () => {
  const idsWith = (state: string) => {
    const servers = [
      { name: 'a', state: 'well', version: '1.0.0' },
      { name: 'b', state, version: '1.1.0', silentSeconds: 60 },
    ];
    return fleetProblems({ servers }, (words) => words).map(({ id }) => id);
  };
  expect([idsWith('well'), idsWith('vanished')]).toEqual([['versions'], ['server b']]);
});

test('every call is timed on a quiet server, and few on a busy one', () => {
  const timer = new CallTimer();
  const timedOf = (calls: number) => {
    const timed = Array.from({ length: calls }, () => timer.start()).filter(Boolean).length;
    timer.retune();
    return timed;
  };
  expect(timedOf(15)).toBe(15);
  expect(timedOf(100_000)).toBeLessThan(250);
  expect(timedOf(100_000)).toBeLessThan(20);
  timedOf(0);
  expect(timedOf(10)).toBe(10);
});

test('a ranking keeps the keys that a full sort would put first', () => {
  const counters = fc.uniqueArray(fc.bigInt(0n, 1_000_000n), { maxLength: 200, size: 'max' });
  const property = fc.property(counters, fc.integer({ min: 1, max: 20 }), (values, places) => {
    const ranking = new Ranking(ORDERS.fullest, places);
    for (const assigned of values) ranking.offer(figures({ name: `${assigned}`, assigned }));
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
