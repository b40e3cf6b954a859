import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { LeafmintError } from '../../client/index.js';
import { type Clock, systemClock } from '../../core/clock.js';
import { closeStores, openStores } from '../../server/app/open-stores.js';
import { readStoreSettings } from '../../server/app/store-settings.js';
import type { Fleet } from '../../server/fleet/fleet.js';
import { join } from '../../server/fleet/founding.js';
import { partsOf } from '../../server/fleet/registers.js';
import { SlotCopies } from '../../server/fleet/slots.js';
import { fleetHome, slotStoresOf, Workers } from '../../server/fleet/workers.js';
import { Reservation } from '../../server/ids/snowflake/reservation.js';
import { Snowflake } from '../../server/ids/snowflake/snowflake.js';
import type { Claim } from '../../server/ids/snowflake/worker-slots.js';
import { eventually } from '../support/eventually.js';
import { tempDir } from '../support/temp.js';
import {
  allServe,
  expectNoError,
  FEW_WORKERS,
  LAYOUT,
  type Scene,
  SharedStores,
  stopAll,
  TIGHT,
  test,
  workerOf,
} from './scene.js';

const stores = new SharedStores();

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
      const both = [...(await stores.fleet()).both, ...FEW_WORKERS];
      const onlooker = await scene.server(both);
      await scene.createKey(onlooker, TIGHT);
      const sleeper = await scene.server(both);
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

/** A fleet with one real node under load, which this process has joined too. */
async function busyFleet(scene: Scene) {
  const { both, zookeeper, database } = await stores.fleet();
  const resident = await scene.server(both);
  const opened = await openStores(readStoreSettings({ mysql: database.url, zookeeper: zookeeper[1] } as object));
  scene.atEnd(() => closeStores(opened));
  const fleet = join(opened, { layout: {} }, systemClock);
  await fleet.check();
  return { both, resident, load: scene.load(resident, 'snowflake'), fleet };
}

/** The life of a node's generator. One that is killed loses its timers, and gives nothing back. */
async function live(fleet: Fleet, name: string, killed: boolean) {
  const clock: Clock = { ...systemClock, after: (ms, action) => systemClock.after(ms, () => dead || action()) };
  let dead = false;
  const slots = new Workers(fleetHome(fleet, undefined));
  const reservation = new Reservation({ slots, holder: randomUUID(), clock, report: () => {} });
  const snowflake = new Snowflake(LAYOUT, 0, reservation, clock);
  try {
    await reservation.start(name);
    const ranges = await snowflake.lease(200_000, { timeoutMs: 10_000 });
    if (!killed) await snowflake.close(new LeafmintError('UNAVAILABLE', 'stopped'));
    return ranges;
  } finally {
    dead = true;
  }
}

describe.concurrent('worker IDs', () => {
  test('last through 1,100 starts under new names, one in ten of them killed', async ({ scene }) => {
    const { both, resident, load, fleet } = await busyFleet(scene);
    let starts = 0;
    const inProcess = async () => {
      for (let start = ++starts; start <= 1_100; start = ++starts) {
        scene.record('snowflake', await live(fleet, `pod-${start}:7410`, start % 10 === 0));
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
    expect(slotsUsed).toBeLessThan(160);
  });

  test('are refused in plain words while all 1,024 are held, and not once one is free', async ({ scene }) => {
    const { both, load, fleet } = await busyFleet(scene);
    const nowMs = await fleet.now();
    const claim = { holder: 'settled', name: 'elsewhere', renewedMs: nowMs, wantedMs: nowMs + 3_600_000 } as Claim;
    const hold = async (id: number) => (await SlotCopies.read(slotStoresOf(fleet), id)).reserve(claim, nowMs);
    // With the highest held first, ZooKeeper has a node for each of the others.
    await hold(1_022);
    const others = Array.from({ length: 1_021 }, (_, at) => at + 1);
    for (const ids of partsOf(others, 50)) await Promise.all(ids.map(hold));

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
