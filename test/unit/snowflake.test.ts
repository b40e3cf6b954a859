import { describe, expect, test, vi } from 'vitest';
import { countOf, lastOf } from '../../core/ranges.js';
import { reseed } from '../../server/fleet/reseed.js';
import { PRESETS } from '../../server/ids/snowflake/layout.js';
import { FIXED_TERMS } from '../../server/ids/snowflake/terms.js';
import { Rig } from './allocator-rig.js';

const HOUR_MS = 3_600_000;

describe('the generator', () => {
  test.each([1, 7, 1_000])('spreads `id % n` evenly at one ID every %i ms', async (gapMs) => {
    const rig = await Rig.found();
    const { next } = await rig.snowflakeNode();
    const ids: bigint[] = [];
    while (ids.length < 3_200) {
      ids.push((await next()).id);
      await rig.pass(gapMs);
    }
    for (const shards of [2, 3, 10, 16]) {
      const counts = new Array(shards).fill(0);
      for (const id of ids) counts[Number(id % BigInt(shards))]++;
      for (const count of counts) expect(Math.abs((count * shards) / ids.length - 1)).toBeLessThan(0.25);
    }
  });

  test('serves small calls at once while large batches wait, and those at the full rate', async () => {
    const rig = await Rig.found();
    const { snowflake } = await rig.snowflakeNode();
    let done = 0;
    for (let batch = 0; batch < 40; batch++) void snowflake.take(100_000, {}).then(() => done++);
    for (let ms = 0; ms < 800; ms++) {
      expect(snowflake.tryTake(10)).toBeDefined();
      await rig.pass(1);
    }
    expect(done).toBeLessThan(40);
    await rig.pass(150);
    expect(done).toBe(40);
  });

  test('leaves room for small calls beside a large batch, even when a tick is longer than the lead', async () => {
    const rig = await Rig.found();
    const { snowflake } = await rig.snowflakeNode({ spec: { ...PRESETS.js, tickMs: 1_000 }, last: 63 });
    const batch = snowflake.take(2_000, {});
    for (let ms = 0; ms < 3_000; ms += 100) {
      await rig.pass(100);
      expect(snowflake.tryTake(1)).toBeDefined();
    }
    expect(countOf(await rig.finish(batch))).toBe(2_000);
  });

  test('leases no further than 100 ms ahead, however much is asked for', async () => {
    const rig = await Rig.found();
    const { snowflake } = await rig.snowflakeNode();
    for (let lease = 0; lease < 20; lease++) {
      const ranges = await rig.finish(snowflake.lease(100_000_000, {}));
      expect(countOf(ranges)).toBeGreaterThanOrEqual(20 * 4_096);
      expect(snowflake.layout.decode(lastOf(ranges.at(-1))).timeMs).toBeLessThanOrEqual(rig.world.nowMs + 100);
    }
  });

  test.each([-5, -2_000, -HOUR_MS, 365 * 24 * HOUR_MS])('keeps true time when the clock steps %i ms', async (ms) => {
    const rig = await Rig.found();
    const { process, next } = await rig.snowflakeNode();
    process.host.skewMs = ms;
    await rig.pass(10_000);
    expect(Math.abs((await next()).timeMs - rig.world.nowMs)).toBeLessThan(3);
    expect(rig.slot(0).untilMs).toBeLessThan(rig.world.nowMs + 80_000);
  });

  test('does not follow a clock that jumped while the process was frozen for as long', async () => {
    const rig = await Rig.found();
    const { process, reservation } = await rig.snowflakeNode();
    await reservation.time.follow(async () => {
      await rig.pass(600_000);
      process.host.skewMs = 600_000;
      return rig.first.now();
    });
    expect(Math.abs(reservation.time.nowMs() - rig.world.nowMs)).toBeLessThan(3);
  });

  test('refuses to start on a clock that is over a minute out, and starts once it is corrected', async () => {
    const rig = await Rig.found();
    const { process, next } = await rig.snowflakeNode({ skewMs: 90_000 });
    await expect(next()).rejects.toMatchObject({
      code: 'FAILED_PRECONDITION',
      message: expect.stringContaining('clock is 90 s ahead'),
    });
    process.host.skewMs = 0;
    await rig.pass(3_000);
    expect(await next()).toMatchObject({ worker: 0 });
  });

  test('gives the last ID of the timestamp bits, and then OUT_OF_RANGE', async () => {
    const rig = await Rig.found();
    const spec = { ...PRESETS.default, epochMs: rig.world.nowMs, timeBits: 9, workerBits: 0, sequenceBits: 0 };
    const { next } = await rig.snowflakeNode({ spec, last: 0 });
    for (let id = (await next()).id + 1n; id < 512n; id++) expect((await next()).id).toBe(id);
    await expect(next()).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
    await rig.pass(1_000);
    await expect(next()).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
  });
});

describe('the reservation', () => {
  test('reaches 30 s ahead at first, and grows to an hour', async () => {
    const rig = await Rig.found();
    const { snowflake } = await rig.snowflakeNode();
    expect(snowflake.headroomMs / 1_000).toBeCloseTo(30, 0);
    await rig.pass(60_000);
    expect(snowflake.headroomMs).toBeGreaterThan(200_000);
    await rig.pass(HOUR_MS);
    expect(snowflake.headroomMs).toBeGreaterThan(HOUR_MS - 4_000);
    expect(snowflake.headroomMs).toBeLessThanOrEqual(HOUR_MS);
  });

  test('reaches five minutes ahead at first with a witness, and grows to six hours', async () => {
    const rig = await Rig.found({ witnessed: true });
    const { snowflake, process } = await rig.snowflakeNode();
    expect(snowflake.headroomMs / 1_000).toBeCloseTo(300, 0);
    process.freeze(2 * HOUR_MS);
    await rig.pass(2 * HOUR_MS + 1_000);
    expect(snowflake.headroomMs / HOUR_MS).toBeCloseTo(6, 2);
  });

  test('is served to its end with the store away, and is renewed when the store is back', async () => {
    const rig = await Rig.found();
    const { next } = await rig.snowflakeNode();
    rig.world.outages.set(rig.first, rig.world.nowMs + 40_000);
    await rig.pass(29_000);
    await next();
    await rig.pass(2_000);
    await expect(next()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    await rig.pass(15_000);
    expect(await next()).toMatchObject({ worker: 0 });
  });

  test('is given back by a clean stop, from just after the last ID leased', async () => {
    const rig = await Rig.found();
    const { snowflake, stop } = await rig.snowflakeNode();
    const last = lastOf((await snowflake.lease(1_000_000, {})).at(-1));
    await stop();
    expect(rig.slot(0)).toMatchObject({ holder: '', untilMs: snowflake.layout.decode(last).timeMs + 1 });
    const { id, worker } = await (await rig.snowflakeNode()).next();
    expect(worker).toBe(0);
    expect(id).toBeGreaterThan(last);
  });

  test('of a fixed worker ID is waited out after a crash, even with the clock 8 s back', async () => {
    const rig = await Rig.found();
    const crashed = await rig.snowflakeNode({ terms: FIXED_TERMS, last: 0 });
    const before = await crashed.next();
    crashed.process.alive = false;
    const { next } = await rig.snowflakeNode({ terms: FIXED_TERMS, last: 0, skewMs: -8_000 });
    expect((await next()).id).toBeGreaterThan(before.id);
    expect(rig.world.nowMs - before.timeMs).toBeLessThan(5_000);
  });

  test('of a fixed worker ID is refused to a second live process', async () => {
    const rig = await Rig.found();
    await rig.snowflakeNode({ terms: FIXED_TERMS, last: 0 });
    const { next } = await rig.snowflakeNode({ terms: FIXED_TERMS, last: 0 });
    await expect(next()).rejects.toMatchObject({ code: 'FAILED_PRECONDITION' });
  });

  test('is not used if the store was wiped and re-seeded while it was being made', async () => {
    const rig = await Rig.found();
    await rig.snowflakeNode();
    const list = rig.first.registers.list.bind(rig.first.registers);
    vi.spyOn(rig.first.registers, 'list').mockImplementationOnce(async (...folder) => {
      rig.first.wipe();
      await reseed([rig.first], { layout: {} }, rig.operator, { fleetId: rig.fleetId });
      return list(...folder);
    });
    const { next } = await rig.snowflakeNode();
    await expect(next()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  });
});
