import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.js';
import { runCli } from '../support/leafmint.js';
import type { Load } from './load.js';
import { allServe, counterOf, expectNoError, KEY, type Scene, SharedStores, TIGHT, test } from './scene.js';

const stores = new SharedStores();

/** Two nodes under load, and a caller that only reads the counter. */
async function watchedKey(scene: Scene) {
  const { both, database } = await stores.fleet();
  const servers = [await scene.server(both), await scene.server(both)] as const;
  await scene.createKey(servers[0], TIGHT);
  const counters: bigint[] = [];
  scene.loadOf('segment', async () => {
    counters.push(await counterOf(database));
    await sleep(100);
    return [];
  });
  const loads = servers.map((server) => scene.load(server, 'segment'));
  await allServe(loads);
  return {
    database,
    loads,
    update: async (...flags: string[]) =>
      (await runCli(['keys', 'update', KEY, '--addr', servers[0].address, ...flags])).code,
    async expectSound() {
      await scene.expectNoRepeat();
      expect(counters.length).toBeGreaterThan(5);
      expect(counters).toEqual(counters.toSorted((a, b) => Number(a - b)));
      for (const load of loads) expect(load.rises).toBe(true);
    },
  };
}

function allFail(loads: Load[], ...failure: Parameters<Load['fails']>): Promise<unknown> {
  return Promise.all(loads.map((load) => load.fails(...failure)));
}

describe.concurrent('under running nodes', () => {
  test('a step that changes, by command or by SQL, troubles no caller', async ({ scene }) => {
    const { database, loads, update, expectSound } = await watchedKey(scene);
    expect(await update('--step', '1', '--max-step', '20')).toBe(0);
    await allServe(loads);
    expect(await update('--step', '0')).not.toBe(0);
    await database.query('UPDATE leafmint_settings SET step = 1000000000, max_step = 0');
    await allServe(loads);

    await expectSound();
    expectNoError(...loads);
    expect(await counterOf(database)).toBeGreaterThan(2_000_000_000n);
  });

  test('`keys advance` reaches a node that has stock left below it', async ({ scene }) => {
    const { both } = await stores.fleet();
    const [asked, other] = [await scene.server(both), await scene.server(both)];
    await scene.createKey(asked, { step: 100_000_000 });
    const load = scene.load(other, 'segment');
    await load.serves();
    const connection = scene.connect(asked);
    await connection.call(connection.admin, 'advanceKey', { appkey: KEY, to: 1_000_000_000 });
    const advancedMs = performance.now();
    await eventually(() => load.lastId > 1_000_000_000n);

    await scene.expectNoRepeat({ reachedAfterMs: Math.round(performance.now() - advancedMs) });
    expectNoError(load);
  });

  test('a step that SQL sets to nonsense is refused by name, until it is mended', async ({ scene }) => {
    const { database, loads, expectSound } = await watchedKey(scene);
    for (const [nonsense, complaint] of [
      ['step = 0', /step must be .*got 0/],
      ['step = -500', /step must be .*got -500/],
      ['step = 9223372036854775807', /step must be .*got 9223/],
      ['max_step = -1', /maximum step \(-1\)/],
    ] as const) {
      await database.query(`UPDATE leafmint_settings SET ${nonsense}`);
      await allFail(loads, 'FAILED_PRECONDITION', complaint);
      await database.query('UPDATE leafmint_settings SET step = 200, max_step = 200');
      await allServe(loads, 10);
    }
    await expectSound();
  });

  test('a max_index that SQL sets below the counter ends the key, and raising it revives it', async ({ scene }) => {
    const { database, loads, update, expectSound } = await watchedKey(scene);
    for (const nonsense of ['assigned_index - 1000', '0', '-9223372036854775808']) {
      await database.query(`UPDATE \`sequence\` SET max_index = ${nonsense}`);
      await allFail(loads, 'OUT_OF_RANGE');
      expect(await update('--max', '9223372036854775807')).toBe(0);
      await allServe(loads, 10);
    }
    await expectSound();
  });

  test('a max_index that is lowered to just ahead of the counter is reached, and not passed', async ({ scene }) => {
    const { database, loads, expectSound } = await watchedKey(scene);
    await database.query('UPDATE `sequence` SET max_index = assigned_index + 1234');
    await allFail(loads, 'OUT_OF_RANGE');

    await expectSound();
    const [row] = await database.query('SELECT max_index FROM `sequence`');
    expect(await counterOf(database)).toBe(BigInt(row?.max_index));
    for (const load of loads) expect(load.lastId).toBeLessThanOrEqual(BigInt(row?.max_index));
  });
});
