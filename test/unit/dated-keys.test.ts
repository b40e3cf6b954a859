import { describe, expect, test } from 'vitest';
import { idsOf } from '../../core/ranges.js';
import type { NewKey } from '../../server/ids/segment/new-key.js';
import { Rig } from './allocator-rig.js';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const YEAR_MS = 365 * DAY_MS;

/** A witnessed fleet at the given time, with a daily key. */
async function fleetAt(time: string, key: Partial<NewKey> = {}) {
  const rig = await Rig.found({ witnessed: true });
  await rig.pass(Date.parse(time) - rig.world.nowMs);
  const nodes = [];
  function start(skewMs = 0) {
    const node = rig.segmentNode();
    node.process.host.skewMs = skewMs;
    const texts = async (count = 1): Promise<string[]> =>
      (await node.take(count)).map((id) => node.allocators.formatOf('segment', 'order').textOf(id));
    nodes.push(node);
    return { ...node, texts, next: async () => (await texts())[0] };
  }
  /** The servers sleep through it, which spares them every poll. */
  async function skipTo(later: string) {
    const forMs = Date.parse(later) - rig.world.nowMs;
    for (const { process } of nodes) process.freeze(forMs);
    await rig.pass(forMs);
  }
  /** As with the embedded store, the store's clock and the server's are one. */
  function stepEveryClock(skewMs: number) {
    for (const { process } of nodes) process.host.skewMs = skewMs;
    rig.witness.now = async () => Math.floor(rig.world.nowMs + skewMs);
    return rig.pass(3_000);
  }
  const node = start();
  const create = (request: Partial<NewKey>) =>
    rig.finish(node.segments.admin.create({ name: 'order', format: '{yyyy}{MM}{dd}-{seq:6}', ...request }));
  await create(key);
  return { rig, node, start, create, skipTo, stepEveryClock };
}

describe.each([{ strict: false }, { strict: true }])('a daily key with %o', (kind) => {
  test("starts again at 1 at its zone's midnight, and drops yesterday's stock", async () => {
    const { rig, node } = await fleetAt('2030-01-01T23:59:58+08:00', { ...kind, timezone: 'Asia/Shanghai' });
    expect(await node.texts(2)).toEqual(['20300101-000001', '20300101-000002']);
    await rig.pass(2_000);
    expect(node.allocators.tryIssue('segment', 'order', 1)).toBeUndefined();
    expect(await node.texts(2)).toEqual(['20300102-000001', '20300102-000002']);
  });

  test('is OUT_OF_RANGE once a day is full, takes nothing of the next, and recovers at midnight', async () => {
    const { rig, node, start } = await fleetAt('2030-01-01T23:59:30Z', {
      ...kind,
      format: '{yyyy}{MM}{dd}-{seq:2}',
      step: 10,
    });
    const other = start();
    const draws = Array.from({ length: 240 }, (_, at) => (at % 2 ? node : other).issue());
    const outcomes = await rig.finish(Promise.allSettled(draws));
    const ids = outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [...idsOf(outcome.value)] : []));
    expect(new Set(ids.map((id) => id % 100n)).size).toBe(99);
    expect(ids).toHaveLength(99);
    await expect(node.next()).rejects.toMatchObject({
      code: 'OUT_OF_RANGE',
      message: expect.stringContaining('for 2030-01-01: it starts again at 2030-01-02T00:00:00.000Z'),
    });
    await rig.pass(30_000);
    expect(await node.next()).toBe('20300102-01');
  });

  test('refuses at midnight while the stores are away, rather than give the date of yesterday', async () => {
    const { rig, node } = await fleetAt('2030-01-01T23:59:58Z', kind);
    await node.next();
    rig.world.outages.set(rig.first, rig.world.nowMs + 20_000);
    await rig.pass(2_000);
    await expect(node.next()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    await rig.pass(30_000);
    expect(await node.next()).toBe('20300102-000001');
  });

  test.each(['first', 'witness'])('goes on within today when the %s store is restored to yesterday', async (which) => {
    const { rig, node, start } = await fleetAt('2030-01-01T23:59:58Z', kind);
    await node.next();
    const yesterday = rig[which].backUp();
    await rig.pass(2_000);
    const before = await node.texts(5);
    node.process.alive = false;
    rig[which].restore(yesterday);
    const after = await start().next();
    expect(after).toMatch(/^20300102-/);
    expect(after > before[4]).toBe(true);
  });
});

test('a strict key has no gap or step back at the turn, with two servers 2 s apart', async () => {
  const { rig, start } = await fleetAt('2030-01-01T23:59:57Z', { strict: true });
  const [ahead, behind] = [start(1_000), start(-1_000)];
  const texts = [];
  for (let turn = 0; turn < 60; turn++) {
    texts.push(await (turn % 3 ? behind : ahead).next());
    await rig.pass(100);
  }
  const yesterday = texts.filter((text) => text.startsWith('20300101')).length;
  const day = (date, length) => Array.from({ length }, (_, at) => `${date}-${String(at + 1).padStart(6, '0')}`);
  expect(texts).toEqual([...day('20300101', yesterday), ...day('20300102', 60 - yesterday)]);
  expect(Math.min(yesterday, 60 - yesterday)).toBeGreaterThan(5);
});

test.each([
  ['a day of 23 hours', '2030-03-10T00:00-05:00', '2030-03-11T00:00-04:00', '20300310', '20300311'],
  ['a day of 25 hours', '2030-11-03T00:00-04:00', '2030-11-04T00:00-05:00', '20301103', '20301104'],
  ['29 February', '2032-02-29T00:00-05:00', '2032-03-01T00:00-05:00', '20320229', '20320301'],
])('%s runs from one midnight to the next', async (_, from, to, date, nextDate) => {
  const { node, skipTo } = await fleetAt(from, { timezone: 'America/New_York' });
  expect(await node.next()).toBe(`${date}-000001`);
  await skipTo(new Date(Date.parse(to) - 500).toISOString());
  expect(await node.next()).toBe(`${date}-000002`);
  await skipTo(new Date(Date.parse(to) + 2).toISOString());
  expect(await node.next()).toBe(`${nextDate}-000001`);
});

describe('clocks', () => {
  test('a step back over midnight does not bring yesterday back', async () => {
    const { node, start, stepEveryClock } = await fleetAt('2030-01-02T00:00:01Z');
    expect(await node.next()).toBe('20300102-000001');
    await stepEveryClock(-HOUR_MS);
    expect(await node.next()).toBe('20300102-000002');
    expect(await start(-HOUR_MS).next()).toMatch(/^20300102-/);

    await stepEveryClock(-DAY_MS);
    await expect(node.next()).rejects.toThrow("has reached 2030-01-02, but it is 2030-01-01 by this server's clock");
    await stepEveryClock(0);
    expect(await node.next()).toBe('20300102-000003');
  });

  test("a server whose clock jumps a year ahead of the store's keeps the right date, and one that starts so refuses", async () => {
    const { rig, node, start } = await fleetAt('2030-01-01T23:59:50Z');
    await node.next();
    node.process.host.skewMs = YEAR_MS;
    await rig.pass(5_000);
    expect(await node.next()).toBe('20300101-000002');
    await expect(start(YEAR_MS).next()).rejects.toThrow('the date is in doubt');
    await rig.pass(5_000);
    expect(await node.next()).toBe('20300102-000001');
  });

  test('when every clock jumps a year ahead, no future date is used up', async () => {
    const { node, stepEveryClock } = await fleetAt('2030-01-01T12:00Z');
    await node.next();
    await stepEveryClock(YEAR_MS);
    await expect(node.next()).rejects.toThrow('the clock has leapt to 2031-01-01');
    await stepEveryClock(0);
    expect(await node.next()).toBe('20300101-000002');
  });

  test('nor is one if they jump before the first ID', async () => {
    const { rig, node, stepEveryClock } = await fleetAt('2030-01-01T12:00Z');
    await rig.pass(100);
    await stepEveryClock(YEAR_MS);
    await expect(node.next()).rejects.toThrow('the clock has leapt');
  });

  test('skipping most of what today has left must be confirmed', async () => {
    const { rig, node } = await fleetAt('2030-01-01T12:00Z');
    const [id] = await node.take();
    const { admin } = node.segments;
    await rig.finish(admin.advance('order', id + 400_000n));
    await expect(rig.finish(admin.advance('order', id + 800_000n))).rejects.toThrow('in this period');
    await rig.finish(admin.advance('order', id + 800_000n, true));
    expect(await node.next()).toBe('20300101-800002');
  });

  test('a key cannot be advanced into tomorrow', async () => {
    const { rig, node } = await fleetAt('2030-01-01T12:00Z');
    const [id] = await node.take();
    await expect(rig.finish(node.segments.admin.advance('order', id + 1_000_000n))).rejects.toThrow('has not begun');
    await rig.finish(node.segments.admin.advance('order', id + 4_999n));
    expect(await node.next()).toBe('20300101-005001');
  });
});

test('a lease may be kept until midnight', async () => {
  const { rig, node } = await fleetAt('2030-01-01T23:00Z');
  const ids = await rig.finish(node.allocators.lease({ mode: 'segment', key: 'order', count: 10 }, false));
  const leftMs = Date.parse('2030-01-02') - rig.world.nowMs;
  expect(node.allocators.keepMs('segment', 'order', ids)).toBeCloseTo(leftMs, -1);
  await rig.pass(HOUR_MS / 1_000);
  expect(node.allocators.keepMs('segment', 'order', ids)).toBeLessThan(leftMs - 3_000);
});

test('three servers that restart thirty times issue over 90% of a six-digit day', async () => {
  const { rig, start } = await fleetAt('2030-01-01T01:00Z');
  const nodes = [start(), start(), start()];
  let issued = 0;
  for (let round = 1; ; round++) {
    const outcomes = await rig.finish(Promise.allSettled(nodes.map(({ issue }) => issue(1_000))));
    const served = outcomes.filter(({ status }) => status === 'fulfilled').length;
    if (served === 0) break;
    issued += served * 1_000;
    if (round % 5 !== 0 || round > 150) continue;
    await rig.pass(200);
    nodes.shift().process.alive = false;
    nodes.push(start());
  }
  expect(issued).toBeGreaterThan(900_000);
}, 120_000);

test('a scrambled sequence fills its day without a repeat, and differs from day to day', async () => {
  const { rig, node, skipTo } = await fleetAt('2030-01-01T12:00Z', { scramble: true, step: 100_000 });
  const today = [];
  for (let batch = 0; batch < 10; batch++) today.push(await node.take(batch === 9 ? 99_999 : 100_000));
  expect(new Set(today.flat().map((id) => Number(id - 21_915_000_000n))).size).toBe(999_999);
  expect(today.flat().every((id) => id / 1_000_000n === 21_915n)).toBe(true);
  expect(await rig.finish(node.segments.admin.unscramble('order', today[0][6]))).toBe(21_915_000_007n);
  await skipTo('2030-01-02T12:00Z');
  const tomorrow = await node.take(100);
  expect(tomorrow.every((id) => id / 1_000_000n === 21_916n)).toBe(true);
  expect(tomorrow.filter((id, at) => id - today[0][at] === 1_000_000n).length).toBeLessThan(3);
});

test('years of daily resets add no rows', async () => {
  const { rig, node, skipTo } = await fleetAt('2030-01-01T12:00Z');
  await node.next();
  await rig.pass(6_000);
  const sizes = () => rig.stores.flatMap(({ counters, registers }) => [counters.rows.size, registers.entries.size]);
  const before = sizes();
  for (let day = 1; day <= 800; day++) {
    const time = new Date(Date.UTC(2030, 0, 1 + day, 12)).toISOString();
    await skipTo(time);
    expect(await node.next()).toBe(`${time.slice(0, 10).replaceAll('-', '')}-000001`);
  }
  expect(sizes()).toEqual(before);
}, 120_000);

describe('a format is fixed', () => {
  test.each([
    ['changed', { format: { template: '{yyyy}{dd}{MM}-{seq:6}', timezone: 'UTC' } }],
    ['removed', { format: null, form: undefined }],
  ])('and comes back from the witness when it is %s by hand', async (_, edit) => {
    const { rig, node, start } = await fleetAt('2030-01-02T12:00Z');
    await node.next();
    rig.counters.edit('order', edit);
    // A row that contradicts its own form is refused until the background pass comes by.
    if (edit.format) await rig.finish(node.keys.mend(['order']));
    expect(await start().next()).toMatch(/^20300102-000[1-9]01$/);
  });

  test('and comes back when its row is lost', async () => {
    const { rig, node, start } = await fleetAt('2030-01-02T12:00Z');
    await node.next();
    rig.counters.rows.delete('order');
    expect(await start().next()).toMatch(/^20300102-000[1-9]01$/);
  });

  test('so --if-missing takes only a key of the same format and zone', async () => {
    const { create } = await fleetAt('2030-01-02T12:00Z');
    expect(await create({ ifMissing: true, reset: 'daily', timezone: 'utc' })).toMatchObject({ created: false });
    for (const other of [{ format: '' }, { format: '{yyyy}{MM}{dd}-{seq:7}' }, { timezone: 'Asia/Tokyo' }]) {
      await expect(create({ ifMissing: true, ...other })).rejects.toThrow(/already exists, and has the format/);
    }
  });

  test('and bounds the key, whatever is asked for later', async () => {
    const { rig, node, create } = await fleetAt('2030-01-02T12:00Z', { format: 'A{seq:2}', start: 98n });
    await expect(rig.finish(node.segments.admin.update('order', { max: 100n }))).rejects.toThrow('no text above 99');
    rig.counters.edit('order', { max: 1_000n });
    expect(await node.texts(2)).toEqual(['A98', 'A99']);
    await expect(node.next()).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
    await expect(create({ name: 'few', format: '{yyyy}{seq:5}', scramble: true })).rejects.toThrow('in each period');
  });
});
