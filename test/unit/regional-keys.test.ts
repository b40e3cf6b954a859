import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { idsOf, MAX_ID } from '../../core/ranges.js';
import type { NewKey } from '../../server/ids/segment/new-key.js';
import { Share } from '../../server/ids/segment/region.js';
import { regionalOrigin } from '../../server/ids/segment/regional-origin.js';
import { newKey } from '../contracts/counter-store.js';
import { Rig } from './allocator-rig.js';

const run = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, at) => BigInt(from + at));
const regionsOf = (ids: bigint[], count = 2n) => [...new Set(ids.map((id) => Number((id / 1_000n) % count)))];

async function region(datacenter: number, key?: Partial<NewKey>, { datacenterBits = 1, witnessed = true } = {}) {
  const rig = await Rig.found({ witnessed, wishes: { layout: { datacenterBits }, datacenter } });
  const node = rig.segmentNode();
  const { admin } = node.segments;
  if (key) await rig.finish(admin.create({ name: 'order', ...key }));
  const definition = () => regionalOrigin(node.segments.find('order'))?.keyDefinition;
  return { rig, node, admin, take: node.take, definition };
}

test('ranks and values of a share map one to one, up to the last ID', () => {
  fc.assert(
    fc.property(fc.nat(16), fc.nat(), fc.bigInt(0n, MAX_ID), (bits, any, value) => {
      const index = any % 2 ** bits;
      const share = new Share({ index, count: 2 ** bits });
      const next = share.valueAt(share.rankOf(value));
      expect(regionsOf([next], 2n ** BigInt(bits))).toEqual([index]);
      expect(next >= value && share.rankOf(next) === share.rankOf(value)).toBe(true);
      expect(next === value).toBe(regionsOf([value], 2n ** BigInt(bits))[0] === index);
    }),
    { seed: 15, numRuns: 500 },
  );
});

describe.each([{}, { step: 7 }, { strict: true }])('a key with %o', (key) => {
  test.each([true, false])("gives all of its region's blocks, and no other (witness: %s)", async (witnessed) => {
    const [zero, one] = [await region(0, key, { witnessed }), await region(1, key, { witnessed })];
    const draw = async ({ take }) => [...(await take(998)), ...(await take(3)), ...(await take(1_500))];
    expect(await draw(zero)).toEqual([...run(1, 999), ...run(2_000, 2_999), ...run(4_000, 4_501)]);
    expect(await draw(one)).toEqual([...run(1_000, 1_999), ...run(3_000, 3_999), ...run(5_000, 5_500)]);
    expect(one.definition()).toBe(zero.definition());
  });

  test('keeps to its first and last ID, to the very end of 63 bits', async () => {
    const { take } = await region(1, { ...key, start: MAX_ID - 2_000n });
    const ids = await take(1_001);
    expect([ids[0], ids.at(-1), regionsOf(ids)]).toEqual([MAX_ID - 2_000n, MAX_ID, [1]]);
    await expect(take()).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
  });
});

test('servers that race for a strict key leave no gap in its blocks', async () => {
  const { rig, node } = await region(2, { strict: true }, { datacenterBits: 2 });
  const nodes = [node, rig.segmentNode(), rig.segmentNode()];
  const draw = async ({ issue }) => {
    const ids = [];
    for (let call = 0; call < 10; call++) ids.push(...idsOf(await issue(170)));
    return ids;
  };
  const ids = (await rig.finish(Promise.all(nodes.map(draw)))).flat();
  expect(new Set(ids).size).toBe(5_100);
  expect(regionsOf(ids, 4n)).toEqual([2]);
  // A lost race for the witness costs its range, as it does any strict key. No block is thrown away.
  expect(Number(rig.counters.rows.get('order').assigned) / 4).toBeLessThan(5_100 * 3);
});

test('a row made by hand is regional, and keeps the meaning of its two numbers', async () => {
  const { rig, take } = await region(1);
  await rig.counters.create(newKey('order', { assigned: 1_500n, max: 3_010n }));
  expect(await take(510)).toEqual([...run(1_501, 1_999), ...run(3_000, 3_010)]);
  await expect(take()).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
});

test("a scrambled key permutes its region's share, however its range is defined", async () => {
  const zero = await region(0, { scramble: true, start: 1_234n, max: 9_999_999n });
  const one = await region(1, { scramble: true, max: 2_000_000n, step: 100_000 });
  const all = [];
  for (let batch = 0; batch < 10; batch++) all.push(await one.take(100_000));
  const ids = all.flat();
  expect([new Set(ids.map(Number)).size, regionsOf(ids)]).toEqual([1_000_000, [1]]);
  await expect(one.take()).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
  expect(regionsOf([...(await zero.take(5_000)), ...(await zero.take(3))])).toEqual([0]);
  expect(await one.rig.finish(one.admin.unscramble('order', ids[1_000]))).toBe(3_000n);
  await expect(one.rig.finish(one.admin.unscramble('order', 5n))).rejects.toThrow('another region');
  expect(zero.definition()).not.toBe(one.definition());
});

test("with a reset, the region is that of the sequence, though a period's size is no multiple of the blocks", async () => {
  const key = { format: '{yyyy}{MM}{dd}{base58:4}', scramble: true };
  for (const datacenter of [0, 1]) {
    const { rig, take, admin, node } = await region(datacenter, key);
    const ids = await take(2_000);
    expect(regionsOf(ids.map((id) => id % 58n ** 4n))).toEqual([datacenter]);
    const text = node.allocators.formatOf('segment', 'order').textOf(ids[0]);
    expect(await rig.finish(admin.parse('order', text))).toMatchObject({ date: '2030-01-01', region: datacenter });
  }
});

test.each([
  [{ max: 999n }, 'region 1 would have no IDs'],
  [{ format: '{yyyy}{seq:3}' }, 'region 1 would have no IDs'],
  [{ format: '{yyyy}{seq:6}', scramble: true }, 'in each period of each region'],
  [{ max: 1_500_000n, scramble: true }, 'of each region'],
])('a key whose share is too small is refused: %o', async (key, reason) => {
  await expect(region(1, key)).rejects.toThrow(reason);
});

test('a key may ask for every ID', async () => {
  const { take, definition } = await region(1, { regional: false });
  expect(await take(1_500)).toEqual(run(1, 1_500));
  expect(definition()).toBeUndefined();
});

describe('a key from before', () => {
  async function older(parts = {}) {
    const fleet = await region(1);
    await fleet.rig.counters.create(newKey('order', { region: 'older', ...parts }));
    return { ...fleet, regionalize: (above: bigint) => fleet.rig.finish(fleet.admin.regionalize('order', above)) };
  }

  test('keeps its IDs until it is made regional, and then every server drops its stock', async () => {
    const { rig, take, regionalize, definition } = await older();
    const other = rig.segmentNode();
    expect(await take(3)).toEqual(run(1, 3));
    await other.take();
    await expect(regionalize(10n)).rejects.toThrow('has reserved IDs up to');
    await regionalize(10_500n);
    expect(await take(2)).toEqual(run(11_000, 11_001));
    await rig.pass(3_000);
    const later = await other.take(1_500);
    expect([regionsOf(later), later[0] > 11_001n]).toEqual([[1], true]);
    expect(definition()).toContain('above 10500');
  });

  test.each([{}, { kind: { type: 'strict' } }])(
    'is made regional under load with no error or repeat: %o',
    async (parts) => {
      const { rig, regionalize } = await older(parts);
      const ids = [];
      let running = true;
      const callers = [rig.segmentNode(), rig.segmentNode()].map(async ({ issue, process }) => {
        while (running) {
          ids.push(...idsOf(await issue(300)));
          await new Promise((resolve) => process.after(20, resolve));
        }
      });
      await rig.pass(500);
      await regionalize(10_000_000n);
      await rig.pass(4_000);
      running = false;
      await rig.finish(Promise.all(callers));
      expect(new Set(ids).size).toBe(ids.length);
      expect(regionsOf(ids.filter((id) => id > 10_000_000n))).toEqual([1]);
      expect(ids.at(-1)).toBeGreaterThan(10_000_000n);
    },
  );

  test.each(['a restore', 'an edit by hand'])('stays regional through %s', async (cause) => {
    const { rig, take, regionalize } = await older();
    await take();
    const backup = rig.first.backUp();
    await regionalize(10_000n);
    if (cause === 'a restore') rig.first.restore(backup);
    else rig.counters.edit('order', { region: 'whole' });
    const ids = await rig.segmentNode().take(2_500);
    expect([regionsOf(ids), ids[0] > 10_000n]).toEqual([[1], true]);
  });

  test('cannot be made regional if it is scrambled', async () => {
    const kind = { type: 'scrambled', secret: 'ab'.repeat(32), first: 1n, last: 9_999_999n };
    await expect((await older({ kind })).regionalize(5n)).rejects.toThrow('create a new key');
  });
});
