import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { countOf, idsOf, MAX_ID } from '../../core/ranges.js';
import type { KeyRecord } from '../../server/ids/segment/key.js';
import { newKey } from '../contracts/counter-store.js';
import { Rig } from './allocator-rig.js';

const SEEDED = { seed: 1, numRuns: 40 };

async function setUp(key: Partial<KeyRecord> = {}, { witnessed = false, ...node } = {}) {
  const rig = await Rig.found({ witnessed });
  await rig.counters.create(newKey('order', key));
  return { rig, ...rig.segmentNode(node) };
}

function run(first: bigint, count: number): bigint[] {
  return Array.from({ length: count }, (_, n) => first + BigInt(n));
}

describe('fetches', () => {
  test('the next buffer is fetched once a tenth of the current one is used', async () => {
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 2, max: 500 }), async (tenth) => {
        const { rig, take } = await setUp({ step: tenth * 10 });
        await take(tenth - 1);
        await rig.pass(1_000);
        expect(rig.fetches).toEqual([tenth * 10]);
        await take(1);
        await rig.pass(1_000);
        expect(rig.fetches).toHaveLength(2);
      }),
      SEEDED,
    );
  });

  test('a fetch is the step at least, and beyond it within the maximum step and 1% of what is left', async () => {
    const keys = fc.record({
      step: fc.integer({ min: 20, max: 200 }),
      maxStep: fc.constantFrom(0, 200, 700),
      max: fc.bigInt({ min: 20_000n, max: 2_000_000n }),
    });
    await fc.assert(
      fc.asyncProperty(keys, fc.array(fc.integer({ min: 1, max: 900 }), { minLength: 5 }), async (key, counts) => {
        const { rig, take } = await setUp(key);
        for (const count of counts) await take(count);
        let left = Number(key.max);
        for (const size of rig.fetches) {
          expect(size).toBeGreaterThanOrEqual(key.step);
          expect(size).toBeLessThanOrEqual(Math.max(key.step, Math.min(left / 100, key.maxStep || Infinity)));
          left -= size;
        }
      }),
      SEEDED,
    );
  });

  test('keys that run low together fetch ahead 32 at a time, and a dry key does not wait for them', async () => {
    const { rig, allocators, issue } = await setUp({ step: 100 }, { latencyMs: 50 });
    const names = Array.from({ length: 80 }, (_, n) => `key-${n}`);
    for (const name of names) await rig.counters.create(newKey(name, { step: 100 }));
    await rig.finish(Promise.all(names.map((name) => issue(1, name))));
    const drawFromEach = async () => {
      for (const name of names) {
        expect(allocators.tryIssue('segment', name, 10)).toBeDefined();
        await rig.pass(0);
      }
    };
    const fetchesAfter = async (...actions) => {
      rig.events.length = 0;
      for (const action of actions) await action();
      await rig.pass(120_000);
      return rig.fetches.length;
    };
    // The dry key fetches once for its caller, and once more because that left it empty.
    expect(await fetchesAfter(drawFromEach, () => rig.finish(issue(500, 'key-79')))).toBe(32 + 2);
    expect(await fetchesAfter(drawFromEach)).toBe(32);
    expect(await fetchesAfter(drawFromEach)).toBe(80 - 33 - 32);
  });

  test('a lease takes no more than 1% of what is left', async () => {
    const { rig, allocators } = await setUp({ step: 10, max: 100_000n });
    const leased = await rig.finish(allocators.lease({ mode: 'segment', key: 'order', count: 90_000 }, false));
    expect(countOf(leased)).toBe(1_000);
  });

  test.each([false, true])('1,000 cold callers with step 10 cost a handful (witnessed: %s)', async (witnessed) => {
    const { rig, issue } = await setUp({ step: 10 }, { witnessed, latencyMs: 100 });
    const calls = [];
    for (let wave = 0; wave < 100; wave++) {
      for (let caller = 0; caller < 10; caller++) calls.push(issue());
      await rig.pass(10);
    }
    expect(new Set(idsOf((await rig.finish(Promise.all(calls))).flat())).size).toBe(1_000);
    expect(rig.fetches.length).toBeLessThanOrEqual(5);
  });

  test('callers that wait together on a strict key share one increment, and nothing is kept', async () => {
    const { rig, issue, take } = await setUp({ kind: { type: 'strict' } });
    await take();
    const answers = await rig.finish(Promise.all(Array.from({ length: 64 }, () => issue(2))));
    expect([...idsOf(answers.flat())]).toEqual(run(2n, 128));
    expect(rig.fetches).toEqual([1, 128]);
  });
});

describe.each([
  { type: 'plain', witnessed: false },
  { type: 'plain', witnessed: true },
  { type: 'strict', witnessed: false },
  { type: 'strict', witnessed: true },
])('limits ($type, witnessed: $witnessed)', ({ type, witnessed }) => {
  const kind = { type };
  test('every ID up to the last comes out exactly, across 2^53 and up to 2^63 - 1, and then none', async () => {
    const maxes = fc.constantFrom(1_000n, 2n ** 53n + 3n, 2n ** 62n + 1n, MAX_ID);
    const counts = fc.array(fc.integer({ min: 4, max: 40 }), { minLength: 1 });
    await fc.assert(
      fc.asyncProperty(maxes, counts, fc.integer({ min: 1, max: 99 }), async (max, counts, step) => {
        const total = counts.reduce((sum, count) => sum + count);
        const assigned = max - BigInt(total);
        const { take } = await setUp({ kind, step, assigned, max }, { witnessed });
        const ids = [];
        for (const count of counts) ids.push(...(await take(count)));
        expect(ids).toEqual(run(assigned + 1n, total));
        await expect(take()).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
      }),
      SEEDED,
    );
  });

  test('a batch that is too large is refused and loses nothing', async () => {
    const { take } = await setUp({ kind, step: 10, max: 95n }, { witnessed });
    await expect(take(96)).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
    expect(await take(95)).toEqual(run(1n, 95));
  });

  test('raising the last ID revives a used-up key', async () => {
    const { rig, segments, take } = await setUp({ kind, max: 5n }, { witnessed });
    await take(5);
    for (let tries = 0; tries < 10; tries++) await expect(take()).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
    await rig.finish(segments.admin.update('order', { max: 7n }));
    expect(await take(2)).toEqual([6n, 7n]);
  });

  test('a change made on one node reaches another within 5 s', async () => {
    const { rig, take } = await setUp({ kind }, { witnessed });
    const { admin } = rig.segmentNode().segments;
    const arrives = (change: Promise<unknown>) => Promise.all([change, rig.pass(5_000)]);
    await take();
    await arrives(admin.update('order', { disabled: true }));
    await expect(take()).rejects.toMatchObject({ code: 'FAILED_PRECONDITION' });
    await arrives(admin.update('order', { disabled: false }));
    expect(await take()).toEqual([2n]);
    await arrives(admin.advance('order', 50n));
    expect(await take()).toEqual([51n]);
    await arrives(admin.update('order', { max: 51n }));
    await expect(take()).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
  });
});

describe('stores that go wrong', () => {
  test('with no witness, a counter that went back halts the key on every node until it is advanced', async () => {
    const { rig, take } = await setUp({ kind: { type: 'strict' } });
    const backup = rig.first.backUp();
    await take(10);
    rig.first.restore(backup);
    const halted = { code: 'FAILED_PRECONDITION', message: expect.stringContaining('went back') };
    await expect(take()).rejects.toMatchObject(halted);
    const restarted = rig.segmentNode();
    await expect(restarted.take()).rejects.toMatchObject(halted);

    const { admin } = restarted.segments;
    await expect(rig.finish(admin.advance('order', 9n))).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    await rig.finish(admin.advance('order', 100n));
    await rig.pass(5_000);
    expect([await take(), await restarted.take()]).toEqual([[101n], [102n]]);
  });

  test('with a witness, it heals even though every node has restarted', async () => {
    const { rig, take } = await setUp({ kind: { type: 'strict' } }, { witnessed: true });
    const backup = rig.first.backUp();
    await take(10);
    rig.first.restore(backup);
    expect(await rig.segmentNode().take()).toEqual([11n]);
    expect(rig.events).toContainEqual({ type: 'rollback-healed', key: 'order', mark: 10n });
  });

  test('a priority that nobody ends holds up one fetch only', async () => {
    const { rig, take } = await setUp({ kind: { type: 'strict' } }, { witnessed: true });
    await take();
    rig.witness.registers.put('priority/order', 'asked');
    await rig.pass(200);
    await take();
    const askedMs = rig.world.nowMs;
    await take();
    expect(rig.world.nowMs - askedMs).toBeLessThan(100);
  });

  test('a counter that is spoiled by hand is refused, and served again once it is mended', async () => {
    const { rig, take } = await setUp({ kind: { type: 'strict' } });
    await take();
    await rig.pass(5_000);
    rig.counters.edit('order', { assigned: -1n });
    await expect(take()).rejects.toMatchObject({ code: 'FAILED_PRECONDITION' });
    rig.counters.edit('order', { assigned: 1n });
    await rig.pass(5_000);
    expect(await take()).toEqual([2n]);
  });
});

describe('a flood of unknown keys', () => {
  test('costs at most 100 queries a second, is not remembered, and hides no key made since', async () => {
    const { rig, segments, issue } = await setUp({}, { latencyMs: 0 });
    const read = vi.spyOn(rig.counters, 'read');
    const codes = [];
    for (let n = 0; n < 1_000; n++) {
      for (const letter of 'abc') codes.push(issue(1, letter + n).catch((error) => error.code));
      await rig.pass(1);
    }
    expect(read.mock.calls.length).toBeGreaterThan(0);
    expect(read.mock.calls.length).toBeLessThanOrEqual(100);
    expect(new Set(await rig.finish(Promise.all(codes)))).toEqual(new Set(['NOT_FOUND']));
    expect(segments.keys.size).toBe(0);
    await rig.counters.create(newKey('a7'));
    expect(await rig.finish(issue(1, 'a7'))).toEqual([{ start: 1n, count: 1 }]);
  });

  test('is refused past 10,000 waiting calls, while known keys are still refilled', async () => {
    const { rig, issue, take } = await setUp({ step: 10 });
    await take();
    const codes = Array.from({ length: 10_050 }, (_, n) => issue(1, `unknown-${n}`).catch((error) => error.code));
    expect(await take(500)).toEqual(run(2n, 500));
    const refused = (await rig.finish(Promise.all(codes))).filter((code) => code === 'RESOURCE_EXHAUSTED');
    expect(refused).toHaveLength(50);
  });
});
