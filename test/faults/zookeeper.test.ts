import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.js';
import { startZooKeeper } from '../support/zookeeper.js';
import {
  allServe,
  counterOf,
  expectNoError,
  FEW_WORKERS,
  LAYOUT,
  SharedStores,
  statusesOf,
  TIGHT,
  test,
} from './scene.js';

import { workerTakenBy } from './set-up.js';

const stores = new SharedStores();

const WRITES = {
  'the create of a slot': /workers\/worker-\0/,
  'the first claim of a slot': /workers\/worker-\d{10}.*"holder"/s,
  'a renewal': /workers\/worker-\d{10}.*"holder"/s,
  "the raise of a key's mark": /keys\/\w+\/key-order.*"value"/s,
};

describe.concurrent('with ZooKeeper', () => {
  for (const [fault, begin, end] of [
    ['down', 'kill', 'start'],
    ['frozen', 'freeze', 'thaw'],
  ] as const) {
    test(`${fault}, a node serves out its reservation, burns no range and recovers`, async ({ scene }) => {
      const zookeeper = await scene.own(startZooKeeper());
      const { both, database } = await stores.fleet({ zookeeperPort: zookeeper.port });
      const server = await scene.server([...both, ...FEW_WORKERS]);
      await scene.createKey(server, TIGHT);
      const [segments, snowflake] = scene.bothLoads(server);
      await allServe([segments, snowflake], 5);
      const [slot] = await scene.workers(server);

      await zookeeper[begin]();
      const faultMs = Date.now();
      const counterBefore = await counterOf(database);
      await segments.fails('UNAVAILABLE');
      const refusal = snowflake.failures[0] ?? (await snowflake.fails('UNAVAILABLE', /ZooKeeper/));
      const lastIdMs = LAYOUT.decode(snowflake.lastId).timeMs;
      const burnt = Number((await counterOf(database)) - counterBefore);
      await zookeeper[end]();
      const backAfterMs = await allServe([segments, snowflake]);

      await scene.expectNoRepeat({ servedForMs: lastIdMs - faultMs, burnt, backAfterMs });
      expect(statusesOf(segments, snowflake)).toEqual(['UNAVAILABLE']);
      expect(refusal.atMs).toBeGreaterThan((slot?.reservedUntilMs as number) - 500);
      expect(burnt, 'at most the fetch that was under way').toBeLessThanOrEqual(TIGHT.step);
    });
  }

  test("expiring a node's session, no caller notices, and the node keeps its worker ID", async ({ scene }) => {
    const proxy = await scene.proxy(stores.zookeeper);
    const { both, direct } = await stores.fleet({ zookeeperPort: proxy.port });
    const [server, onlooker] = [await scene.server(both), await scene.server(direct)];
    await scene.createKey(server);
    const loads = [...scene.bothLoads(server), scene.load(onlooker, 'snowflake')];
    await allServe(loads);
    const isRenewing = async () => (await scene.workers(onlooker))[0]?.alive;

    proxy.hold();
    await eventually(async () => !(await isRenewing()), { intervalMs: 500 });
    proxy.heal();
    await eventually(isRenewing, { intervalMs: 500 });
    await allServe(loads);

    await scene.expectNoRepeat();
    expectNoError(...loads);
    expect(await scene.workers(server)).toMatchObject([{ current: true }, { current: false }]);
  });

  test('applying renewals whose replies never come, a node uses none of them', async ({ scene }) => {
    const proxy = await scene.proxy(stores.zookeeper);
    const { both, direct } = await stores.fleet({ zookeeperPort: proxy.port });
    const onlooker = await scene.server(direct);
    const server = await scene.server([...both, ...FEW_WORKERS]);
    const cut = proxy.cutBeforeReply(WRITES['a renewal']);
    const load = scene.load(server, 'snowflake');
    const reservedUntilMs = async () => (await scene.workers(onlooker))[1]?.reservedUntilMs as number;
    const confirmedMs = await reservedUntilMs();
    await cut;
    proxy.drop('replies');
    expect(await reservedUntilMs()).toBeGreaterThan(confirmedMs);

    await load.fails('UNAVAILABLE');
    const lastIdMs = LAYOUT.decode(load.lastId).timeMs;
    proxy.heal();
    await scene.expectNoRepeat({ backAfterMs: await load.serves(), unusedMs: confirmedMs - lastIdMs });
    expect(lastIdMs).toBeLessThan(confirmedMs);
    expect(lastIdMs).toBeGreaterThan(confirmedMs - 3_000);
  });

  for (const [write, request] of Object.entries(WRITES)) {
    test(`losing the reply to ${write}, a node goes on and ties up no second slot`, async ({ scene }) => {
      const proxy = await scene.proxy(stores.zookeeper);
      const { both, direct } = await stores.fleet({ zookeeperPort: proxy.port });
      const other = await scene.server(direct);
      await scene.createKey(other, TIGHT);
      const atStart = write.endsWith('a slot') ? proxy.cutBeforeReply(request) : undefined;
      const server = await scene.server(both);
      await workerTakenBy(server);
      const loads = [...scene.bothLoads(server), ...scene.bothLoads(other)];
      await (atStart ?? proxy.cutBeforeReply(request));
      await sleep(3_500);
      await allServe(loads);

      await scene.expectNoRepeat();
      expectNoError(...loads);
      expect(await scene.workers(server)).toMatchObject([{ current: false }, { current: true }]);
    });
  }
});
