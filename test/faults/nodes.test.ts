import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { LeafmintError } from '../../client/index.js';
import { type Clock, systemClock } from '../../core/clock.js';
import { Reservation, SHARED_TERMS } from '../../server/ids/snowflake/reservation.js';
import { Snowflake } from '../../server/ids/snowflake/snowflake.js';
import { openMysql } from '../../server/stores/mysql/open.js';
import { TREE_FACT } from '../../server/stores/names.js';
import { parseAddress } from '../../server/stores/zookeeper/address.js';
import { Nodes } from '../../server/stores/zookeeper/nodes.js';
import { ZooKeeperSlots } from '../../server/stores/zookeeper/slots.js';
import { Tree } from '../../server/stores/zookeeper/tree.js';
import { eventually } from '../support/eventually.js';
import { tempDir } from '../support/temp.js';
import type { Load } from './load.js';
import { allServe, expectNoError, LAYOUT, type Scene, SharedStores, stopAll, TIGHT, test } from './scene.js';

const stores = new SharedStores();

function workerOf(load: Load): number {
  return LAYOUT.decode(load.lastId).worker;
}

describe.concurrent('two nodes that could be taken for one', () => {
  test('both serve under one host name and port', async ({ scene }) => {
    const { both } = await stores.fleet();
    const first = await scene.server(both);
    await scene.createKey(first, TIGHT);
    const twin = { address: `127.0.0.2:${first.port}` };
    const loads = scene.bothLoads(first);
    await scene.server([...both, '--listen', twin.address]);
    loads.push(...scene.bothLoads(twin));
    await allServe(loads, 150);

    await scene.expectNoRepeat();
    expectNoError(...loads);
    const [one, other] = await scene.workers(first);
    expect(other).toMatchObject({ name: one?.name, alive: true });
  });

  test("both serve when one runs on a copy of the other's data directory", async ({ scene }) => {
    const { zookeeper } = await stores.fleet();
    const first = await scene.server(zookeeper);
    const loads = [scene.load(first, 'snowflake')];
    await allServe(loads);
    const dataDir = tempDir('copy');
    cpSync(first.dataDir, dataDir, { recursive: true });
    const twin = { address: `127.0.0.2:${first.port}` };
    await scene.server([...zookeeper, '--listen', twin.address], { dataDir });
    loads.push(scene.load(twin, 'snowflake'));
    await allServe(loads, 150);

    await scene.expectNoRepeat();
    expectNoError(...loads);
  });

  for (const past of ['session', 'reservation']) {
    test(`both serve when one is frozen past its ${past}, replaced and woken`, async ({ scene }) => {
      const { both } = await stores.fleet();
      const [sleeper, onlooker] = [await scene.server(both), await scene.server(both)];
      await scene.createKey(sleeper, TIGHT);
      const woken = scene.bothLoads(sleeper);
      await allServe(woken, 10);
      sleeper.freeze();
      const slot = async () => (await scene.workers(onlooker))[workerOf(woken[1])];
      await eventually(async () => !(await slot())?.alive, { intervalMs: 500 });
      if (past === 'reservation') await sleep(((await slot())?.reservedUntilMs as number) - Date.now());

      const replacing = scene.bothLoads(await scene.server(both));
      await allServe(replacing);
      expect(workerOf(replacing[1]) === workerOf(woken[1]), 'it took the slot over').toBe(past === 'reservation');
      sleeper.thaw();
      const servingAfterMs = await allServe([...woken, ...replacing], 150);

      await scene.expectNoRepeat({ servingAfterMs });
      expectNoError(...replacing);
      expect(woken[1].rises).toBe(true);
      expect(workerOf(woken[1])).not.toBe(workerOf(replacing[1]));
    });
  }
});

/** A fleet with one real node under load, and a way to open further sessions on its tree from this process. */
async function busyFleet(scene: Scene) {
  const { both, zookeeper, database } = await stores.fleet();
  const resident = await scene.server(both);
  const load = scene.load(resident, 'snowflake');
  const store = await openMysql({ url: database.url, tlsCa: undefined });
  scene.atEnd(() => store.close());
  const agreement = { layout: `${LAYOUT}`, datacenter: 0, workers: 'zookeeper' };
  const options = { ...agreement, facts: store.facts, factName: TREE_FACT, factsAreShared: true };
  const openTree = () => new Tree(new Nodes(parseAddress(zookeeper[1] as string)), options);
  return { both, resident, load, openTree };
}

/** The life of a node's generator. One that is killed loses its session and its timers, and gives nothing back. */
async function live(tree: Tree, name: string, killed: boolean) {
  const clock: Clock = { ...systemClock, after: (ms, action) => systemClock.after(ms, () => dead || action()) };
  let dead = false;
  const reservation = new Reservation({
    slots: new ZooKeeperSlots(tree),
    range: { first: 0, last: LAYOUT.workers - 1 },
    terms: SHARED_TERMS,
    holder: randomUUID(),
    notBefore: async () => (await tree.verify()).notBeforeMs,
    clock,
    report: () => {},
  });
  const snowflake = new Snowflake(LAYOUT, 0, reservation, clock);
  try {
    await reservation.start(name);
    const ranges = await snowflake.lease(200_000, { timeoutMs: 10_000 });
    if (!killed) await snowflake.close(new LeafmintError('UNAVAILABLE', 'stopped'));
    return ranges;
  } finally {
    dead = true;
    tree.nodes.close();
  }
}

describe.concurrent('worker IDs', () => {
  test('last through 2,000 starts under new names, one in ten of them killed', async ({ scene }) => {
    const { both, resident, load, openTree } = await busyFleet(scene);
    let starts = 0;
    const inProcess = async () => {
      for (let start = ++starts; start <= 2_000; start = ++starts) {
        scene.record('snowflake', await live(openTree(), `pod-${start}:7410`, start % 10 === 0));
      }
    };
    const asProcesses = async () => {
      for (const how of ['stop', 'kill', 'stop', 'kill', 'stop'] as const) {
        const server = await scene.server(both);
        const brief = scene.load(server, 'snowflake');
        await brief.serves(10);
        await stopAll([brief]);
        expectNoError(brief);
        await server[how]();
      }
    };
    await Promise.all([inProcess(), inProcess(), inProcess(), asProcesses()]);

    const slotsUsed = (await scene.workers(resident)).length;
    await scene.expectNoRepeat({ slotsUsed });
    expectNoError(load);
    expect(slotsUsed).toBeLessThan(250);
  });

  test('are refused in plain words while all 1,024 are held, and not once one is free', async ({ scene }) => {
    const { both, load, openTree } = await busyFleet(scene);
    const tree = openTree();
    scene.atEnd(() => tree.nodes.close());
    const slots = new ZooKeeperSlots(tree);
    await slots.growTo(1_023);
    const nowMs = await slots.now();
    const settled = {
      holder: 'settled',
      name: 'elsewhere',
      fromMs: nowMs,
      untilMs: nowMs + 3_600_000,
      renewedMs: nowMs,
    };
    for (const slot of (await slots.list()).slice(1, -1)) expect(await slots.swap(slot, settled)).toBe(true);

    const last = await scene.server(both);
    await expect(scene.server(both)).rejects.toThrow('every worker ID from 0 to 1023 is held');
    await last.stop();
    const heir = scene.load(await scene.server(both), 'snowflake');
    await allServe([load, heir]);
    await scene.expectNoRepeat();
    expectNoError(load, heir);
    expect(workerOf(heir)).toBe(1_023);
  });
});
