import { describe, expect, test, vi } from 'vitest';
import { LeafmintError } from '../../core/errors.js';
import { bind, fixedHome } from '../../server/fleet/fixed-workers.js';
import { join } from '../../server/fleet/founding.js';
import { membershipOf } from '../../server/fleet/membership.js';
import { move, planMove } from '../../server/fleet/move.js';
import { reseed } from '../../server/fleet/reseed.js';
import { upgrade } from '../../server/fleet/upgrade.js';
import { Workers } from '../../server/fleet/workers.js';
import { Reservation } from '../../server/ids/snowflake/reservation.js';
import { MemoryStore } from '../simulation/memory-stores.js';
import { Process } from '../simulation/process.js';
import { Rig } from './allocator-rig.js';

const NO_WISHES = { layout: {} };
const refused = (message: RegExp) => ({ code: 'FAILED_PRECONDITION', message: expect.stringMatching(message) });

/** A fleet with a strict key, three spare stores, and an operator's commands. */
async function setUp({ witnessed = true } = {}) {
  const rig = await Rig.found({ witnessed });
  const spares = ['spare-1', 'spare-2', 'spare-3'].map((label) => rig.newStore(label));
  const all = [rig.first, rig.witness, ...spares];
  const lookAt = (place: string) => membershipOf(all.find((store) => store.place === place));
  const onNewServer = async (stores, use) => {
    rig.stores = stores;
    const node = rig.segmentNode();
    return use(node).finally(() => {
      node.process.alive = false;
    });
  };
  await onNewServer(rig.stores, ({ segments }) => rig.finish(segments.admin.create({ name: 'order', strict: true })));
  return {
    rig,
    spares,
    /** The last of ten IDs from a server that then ends. */
    draw: (...stores): Promise<bigint> => onNewServer(stores, async ({ take }) => (await take(10)).at(-1)),
    reseed: (...stores) => rig.finish(reseed(stores, NO_WISHES, rig.operator, { lookAt })),
    move: async (stores, position, to) => rig.finish(move(await planMove(stores, position, to), rig.operator)),
    /** It is killed while it waits after its fence. */
    async halfMove(stores, position, to) {
      const process = new Process('move', rig.operator.host, rig.world);
      void move(await planMove(stores, position, to), process);
      await rig.pass(1_000);
      process.alive = false;
    },
  };
}

describe('a move that was cut short', () => {
  test.each([0, 1])('at position %i is called off by a re-seed, once the other store is wiped', async (position) => {
    const { rig, spares, draw, reseed, halfMove } = await setUp();
    const stores = [rig.first, rig.witness];
    await draw(...stores);
    await halfMove(stores, position, spares[0]);
    stores[1 - position].wipe();
    await reseed(...stores);
    expect(await draw(...stores)).toBe(20n);
  });

  test('is called off on a lone store only once its target is lost', async () => {
    const { rig, spares, draw, reseed, halfMove } = await setUp({ witnessed: false });
    await draw(rig.first);
    await halfMove([rig.first], 0, spares[0]);
    await expect(reseed(rig.first)).rejects.toMatchObject(refused(/being moved to memory:..spare-1/));
    spares[0].wipe();
    await reseed(rig.first);
    expect(await draw(rig.first)).toBe(20n);
  });

  test('is not taken for finished by a re-seed onto its target, which has none of the secrets', async () => {
    const { rig, spares, reseed, halfMove } = await setUp();
    await halfMove([rig.first, rig.witness], 0, spares[0]);
    await expect(reseed(spares[0], rig.witness)).rejects.toMatchObject(refused(/being moved/));
  });
});

describe('a move', () => {
  test('is not recorded if its target is wiped meanwhile', async () => {
    const { rig, spares, move } = await setUp();
    rig.world.clock.after(1_000, () => spares[0].wipe());
    await expect(move([rig.first, rig.witness], 0, spares[0])).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  });

  test('of the witness carries its marks over, even if the first store is restored during the copy', async () => {
    const { rig, spares, draw, move } = await setUp();
    const { first, witness } = rig;
    const backup = first.backUp();
    await draw(first, witness);
    const list = first.counters.list.bind(first.counters);
    vi.spyOn(first.counters, 'list').mockImplementation((...page) => {
      first.restore(backup);
      return list(...page);
    });
    await move([first, witness], 1, spares[0]);
    expect(await draw(first, spares[0])).toBe(20n);
  });

  test('of both stores is noticed by a server whose host was paused through it, clocks and all', async () => {
    const { rig, spares, draw, move } = await setUp();
    const sleeper = rig.segmentNode();
    await sleeper.take(10);
    sleeper.segments.close(new LeafmintError('UNAVAILABLE', 'its timers stand still'));
    vi.spyOn(sleeper.process, 'monotonicMs').mockReturnValue(sleeper.process.monotonicMs());
    vi.spyOn(sleeper.process, 'wallMs').mockReturnValue(sleeper.process.wallMs());
    const [key] = await rig.counters.read(['order']);
    await move([rig.first, rig.witness], 0, spares[0]);
    await move([spares[0], rig.witness], 1, spares[1]);
    expect(await draw(spares[0], spares[1])).toBe(20n);
    await expect(rig.finish(sleeper.keys.reserve(key, 10))).rejects.toMatchObject(refused(/is fenced/));
  });

  test('of a lone store loses to another that began with it', async () => {
    const { rig, spares } = await setUp({ witnessed: false });
    const plans = await Promise.all(spares.map((store) => planMove([rig.first], 0, store)));
    const outcomes = await rig.finish(Promise.allSettled(plans.map((plan) => move(plan, rig.operator))));
    expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  });
});

describe('a first store that is restored to before its witness was replaced', () => {
  test('is not given yet another witness by old flags', async () => {
    const { rig, spares, draw, reseed, move } = await setUp();
    const { first, witness } = rig;
    const backup = first.backUp();
    await move([first, witness], 1, spares[0]);
    await draw(first, spares[0]);
    first.restore(backup);
    await expect(reseed(first, witness)).rejects.toMatchObject(refused(/has left these stores/));
    await expect(reseed(first, spares[1])).rejects.toMatchObject(refused(/spare-1/));
    await expect(move([first, witness], 1, spares[2])).rejects.toMatchObject(refused(/spare-1/));
    expect(await draw(first, spares[0])).toBe(20n);
  });

  test('is not re-seeded onto a mistyped witness', async () => {
    const { rig, spares, draw, reseed } = await setUp();
    const { first, witness } = rig;
    const backup = first.backUp();
    witness.wipe();
    await reseed(first, witness);
    await draw(first, witness);
    first.restore(backup);
    await expect(reseed(first, spares[0])).rejects.toMatchObject(refused(/has left these stores/));
    expect(await draw(first, witness)).toBe(20n);
  });
});

test('a re-seed with every server stopped holds Snowflake IDs back, if one store was restored and one wiped', async () => {
  const rig = await Rig.found({ witnessed: true });
  const backup = rig.first.backUp();
  const ahead = await rig.snowflakeNode({ skewMs: 50_000 });
  const { timeMs } = await ahead.next();
  await ahead.stop();
  rig.first.restore(backup);
  rig.witness.wipe();
  const { fleet } = await rig.finish(
    reseed(rig.stores, NO_WISHES, rig.operator, { allStopped: true, lookAt: vi.fn() }),
  );
  expect(fleet.notBeforeMs).toBeGreaterThan(timeMs);
});

test("an upgrade keeps format 1's marks, even if the first store is restored as it ends", async () => {
  const { rig, draw } = await setUp();
  const { first, witness } = rig;
  const fleet = join(rig.stores, NO_WISHES, rig.operator);
  await fleet.revise(() => ({ format1: { mixed: true, storeId: '', workers: 'zookeeper', tree: true } }));
  const backup = first.backUp();
  // A format-1 server reserves ten IDs.
  await first.counters.claim('order', 10);
  witness.registers.put('marks/order', JSON.stringify({ value: '10', form: 'plain' }));
  const revise = fleet.revise.bind(fleet);
  vi.spyOn(fleet, 'revise').mockImplementation((change) => revise(change).finally(() => first.restore(backup)));
  await rig.finish(upgrade(fleet));
  expect(await draw(first, witness)).toBe(20n);
});

test('a server is refused by name if its lone store is wiped while it joins', async () => {
  const { first, operator } = await Rig.found();
  const read = first.registers.read.bind(first.registers);
  vi.spyOn(first.registers, 'read').mockImplementationOnce((names) => read(names).finally(() => first.wipe()));
  await expect(join([first], NO_WISHES, operator).check()).rejects.toMatchObject(refused(/hold no fleet/));
});

describe('a fixed worker ID', () => {
  const found = () => Rig.found({ witnessed: true, wishes: { workerSource: 'fixed' } });
  const workerIn = (directory: string, nowMs?: () => number) => ({
    id: 7,
    directory,
    store: new MemoryStore(directory, nowMs),
  });

  test('goes to one of two that race for it, even if the first store forgets the winner', async () => {
    const rig = await found();
    const fleet = () => join(rig.stores, NO_WISHES, rig.operator);
    const backup = rig.first.backUp();
    const { registers } = rig.first;
    const swap = registers.swap.bind(registers);
    vi.spyOn(registers, 'swap').mockImplementationOnce(async (...write) => {
      await bind(fleet(), workerIn('quick'));
      rig.first.restore(backup);
      return swap(...write);
    });
    await expect(bind(fleet(), workerIn('slow'))).rejects.toMatchObject(refused(/belongs to another.*quick/));
    await bind(fleet(), workerIn('quick'));
  });

  test("does not follow its host's clock a year ahead, which would use its future up", async () => {
    const rig = await found();
    const clock = new Process('server', { name: 'host', latencyMs: 1, skewMs: 0 }, rig.world);
    const worker = workerIn('data', () => clock.wallMs());
    const slots = new Workers(fixedHome(join(rig.stores, NO_WISHES, clock), worker));
    const reservation = new Reservation({ slots, holder: 'server', clock, report: () => {} });
    await rig.finish(reservation.start('host'));
    clock.host.skewMs = 365 * 86_400_000;
    await rig.pass(10_000);
    expect(reservation.grant.untilMs - rig.world.nowMs).toBeGreaterThan(0);
    expect(reservation.grant.untilMs - rig.world.nowMs).toBeLessThan(4_000);
  });
});
