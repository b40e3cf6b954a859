import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.js';
import { fakeClock } from '../support/fake-clock.js';
import type { LeafmintServer } from '../support/leafmint.js';
import { scrape } from '../support/watching.js';
import { allServe, expectNoError, LAYOUT, type Scene, SharedStores, statusesOf, stopAll, test } from './scene.js';

const stores = new SharedStores();
const TWO_RENEWALS_MS = 6_500;

async function stepsSeen(server: LeafmintServer): Promise<number> {
  const series = Object.entries(await scrape(server)).filter(([name]) => name.startsWith('leafmint_clock_steps'));
  return series.reduce((sum, [, count]) => sum + count, 0);
}

describe.concurrent.each(['ZooKeeper', 'the embedded store'])('on %s', (store) => {
  async function nodeUnderLoad(scene: Scene, flags: string[] = []) {
    const clock = fakeClock();
    const storeFlags = store === 'ZooKeeper' ? (await stores.fleet()).both : [];
    const server = await scene.server([...storeFlags, ...flags], { env: clock.env });
    await scene.createKey(server);
    const loads = scene.bothLoads(server);
    await allServe(loads);
    /** Steps the clock, and waits until the server has seen it. */
    const step = async (offset: string) => {
      const before = await stepsSeen(server);
      clock.set(offset);
      await eventually(async () => (await stepsSeen(server)) > before, { intervalMs: 500 });
      await allServe(loads);
    };
    return { clock, server, loads, step };
  }

  test('a clock that steps back 5 ms, 2 s and 1 h causes no error or stall, and IDs still rise', async ({ scene }) => {
    const { loads, step } = await nodeUnderLoad(scene);
    for (const offset of ['-0.005', '-2.005', '-3602.005']) await step(offset);

    const slowestMs = Math.max(...loads.map((load) => load.slowestMs));
    await scene.expectNoRepeat({ slowestMs });
    expectNoError(...loads);
    expect(loads.map((load) => load.rises)).toEqual([true, true]);
  });

  for (const [signal, how] of [
    ['kill -9', 'kill'],
    ['a clean stop', 'stop'],
  ] as const) {
    test(`after ${signal}, a node whose clock is 8 s back serves its first call`, async ({ scene }) => {
      const { clock, server, loads } = await nodeUnderLoad(scene);
      await server[how]();
      await stopAll(loads);
      clock.set('-8');

      const startedMs = performance.now();
      await server.start();
      const after = scene.bothLoads(server);
      await allServe(after, 1);
      const servingAfterMs = Math.round(performance.now() - startedMs);
      // Long enough to pass through all the time that the first process used.
      await sleep(9_000);
      await scene.expectNoRepeat({ servingAfterMs });
      expectNoError(...after);
    });
  }

  test('a clock that jumps a year ahead and returns leaves no ID or reservation in next year', async ({ scene }) => {
    const { server, loads, step } = await nodeUnderLoad(scene);
    await step('+1y');
    await sleep(TWO_RENEWALS_MS);
    await step('+0');

    await scene.expectNoRepeat();
    expectNoError(...loads);
    expect(loads[1].rises).toBe(true);
    expect(LAYOUT.decode(loads[1].lastId).timeMs).toBeLessThan(Date.now() + 1_000);
    await server.restart();
    const workers = await scene.workers(server);
    expect(workers).toHaveLength(1);
    expect(workers[0]?.reservedUntilMs).toBeLessThan(Date.now() + 3_600_000);
  });

  test('once the timestamp bits are used up, Snowflake is OUT_OF_RANGE and segments go on', async ({ scene }) => {
    const epochMs = Date.now() + 25_000 - 2 ** 20;
    const { loads } = await nodeUnderLoad(scene, ['--bits', '20,10,12', '--epoch', String(epochMs)]);
    const [segments, snowflake] = loads;
    await snowflake.fails('OUT_OF_RANGE', /timestamp bits/);
    const { answers } = snowflake;
    await segments.serves(60);

    await scene.expectNoRepeat({ idsShortOfTheLast: Number(2n ** 42n - 1n - snowflake.lastId) });
    expectNoError(segments);
    expect(statusesOf(snowflake)).toEqual(['OUT_OF_RANGE']);
    expect(snowflake).toMatchObject({ answers, rises: true });
    expect(snowflake.lastId).toBeLessThan(2n ** 42n);
  });
});

test.concurrent('a node that starts a year ahead of ZooKeeper is refused, and takes no slot', async ({ scene }) => {
  const { both } = await stores.fleet();
  const sound = await scene.server(both);
  const load = scene.load(sound, 'snowflake');
  await expect(scene.server(both, { env: fakeClock('+1y').env })).rejects.toThrow(/clock is \d+ s ahead/);
  await load.serves();
  await scene.expectNoRepeat();
  expect(await scene.workers(sound)).toHaveLength(1);
});
