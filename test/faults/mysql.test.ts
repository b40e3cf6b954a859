import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import type { FaultProxy } from '../support/fault-proxy.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';
import { single } from './load.js';
import { allServe, counterOf, expectNoError, KEY, SharedStores, statusesOf, TIGHT, test } from './scene.js';

const stores = new SharedStores();
/** Part of the statement that claims a range. */
const CLAIM = 'LAST_INSERT_ID';

/** Counts the claims that pass the proxy from now until it is healed. */
function watchClaims(proxy: FaultProxy): { count: number } {
  const claims = { count: 0 };
  void proxy.cutBeforeReply((request) => {
    if (request.includes(CLAIM)) claims.count++;
    return false;
  });
  return claims;
}

const OUTAGES: Record<string, [begin: (mariadb: Mariadb) => unknown, end: (mariadb: Mariadb) => unknown]> = {
  down: [(mariadb) => mariadb.kill(), (mariadb) => mariadb.start()],
  frozen: [(mariadb) => mariadb.freeze(), (mariadb) => mariadb.thaw()],
  'read-only': [
    (mariadb) => mariadb.query('SET GLOBAL read_only = 1'),
    (mariadb) => mariadb.query('SET GLOBAL read_only = 0'),
  ],
};

describe.concurrent('with MySQL', () => {
  test('and ZooKeeper both away for a minute, no caller notices', async ({ scene }) => {
    const proxies = [await scene.proxy(stores.mariadb), await scene.proxy(stores.zookeeper)] as const;
    const { both } = await stores.fleet({ mysqlPort: proxies[0].port, zookeeperPort: proxies[1].port });
    const server = await scene.server(both);
    await scene.createKey(server);
    const client = scene.client([server]);
    const loads = [...scene.bothLoads(server), scene.sdkLoad(client, 'segment'), scene.sdkLoad(client, 'snowflake')];
    // Stock and reservation both grow with use, and cover a minute after about this long.
    await sleep(15_000);

    for (const proxy of proxies) proxy.refuse();
    await sleep(30_000);
    for (const proxy of proxies) {
      proxy.heal();
      proxy.hold();
    }
    await sleep(30_000);
    for (const proxy of proxies) proxy.heal();
    await allServe(loads);

    const slowestMs = Math.max(...loads.map((load) => load.slowestMs));
    await scene.expectNoRepeat({ slowestMs });
    expectNoError(...loads);
  });

  for (const [fault, [begin, end]] of Object.entries(OUTAGES)) {
    test(`${fault}, stock is served, then UNAVAILABLE comes and retries back off`, async ({ scene }) => {
      const mariadb = await scene.own(startMariadb());
      const proxy = await scene.proxy(mariadb);
      const { both, database } = await stores.fleet({ mariadb, mysqlPort: proxy.port });
      const server = await scene.server(both);
      await scene.createKey(server, { step: 3_000, maxStep: 3_000 });
      const [segments, snowflake] = scene.bothLoads(server);
      await segments.serves(20);
      const reserved = await counterOf(database);

      await begin(mariadb);
      await segments.fails('UNAVAILABLE');
      const leftInStock = Number(reserved - segments.lastId);
      const [claims, { connections }, refused] = [watchClaims(proxy), proxy, segments.failures.length];
      await sleep(10_000);
      const inTenSeconds = { retries: claims.count + proxy.connections - connections };
      const refusals = segments.failures.length - refused;
      await end(mariadb);
      const backAfterMs = await segments.serves();

      await scene.expectNoRepeat({ slowestMs: segments.slowestMs, inTenSeconds, refusals, backAfterMs });
      expectNoError(snowflake);
      expect(statusesOf(segments)).toEqual(['UNAVAILABLE']);
      expect(leftInStock).toBeLessThanOrEqual(0);
      expect(refusals).toBeGreaterThan(0);
      expect(inTenSeconds.retries).toBeGreaterThan(0);
      // The routine checks of the stores count too. With no backoff there would be thousands.
      expect(inTenSeconds.retries).toBeLessThan(100);
    });
  }

  for (const fleet of ['both', 'alone'] as const) {
    const witness = fleet === 'both' ? 'witnessed' : 'alone';
    test(`${witness}, cut between commit and reply, the range is dropped and callers go on`, async ({ scene }) => {
      const proxy = await scene.proxy(stores.mariadb);
      const flags = (await stores.fleet({ mysqlPort: proxy.port }))[fleet];
      const servers = [await scene.server(flags), await scene.server(flags)] as const;
      await scene.createKey(servers[0], TIGHT);
      const loads = servers.map((server) => scene.load(server, 'segment'));
      for (let cuts = 0; cuts < 10; cuts++) {
        await proxy.cutBeforeReply(CLAIM);
        await allServe(loads, 15);
      }
      await scene.expectNoRepeat();
      expectNoError(...loads);
    });
  }

  test('200 ms away, 1,000 callers on a cold key of step 10 are served by a handful of fetches', async ({ scene }) => {
    const proxy = await scene.proxy(stores.mariadb);
    const { both, direct } = await stores.fleet({ mysqlPort: proxy.port });
    const [cold, other] = [await scene.server(both), await scene.server(direct)];
    await scene.createKey(other, { step: 10 });
    const connection = scene.connect(cold);
    proxy.delay(100);
    const claims = watchClaims(proxy);

    const startedMs = performance.now();
    const calls = Array.from({ length: 1_000 }, () => connection.call(connection.ids, 'nextId', { appkey: KEY }));
    const ids = (await Promise.all(calls)).map(({ id }) => single(id));
    const figures = { fetches: claims.count, tookMs: Math.round(performance.now() - startedMs) };
    scene.record('segment', ids);
    await scene.load(other, 'segment').serves();

    await scene.expectNoRepeat(figures);
    expect(figures.fetches).toBeGreaterThan(0);
    expect(figures.fetches).toBeLessThanOrEqual(6);
  });

  test('set to autocommit=0, every claim lasts through cut connections and a crash', async ({ scene }) => {
    const mariadb = await scene.own(startMariadb({ args: ['--autocommit=0'] }));
    const proxy = await scene.proxy(mariadb);
    // No witness, which would mend a claim that was rolled back.
    const { alone, database } = await stores.fleet({ mariadb, mysqlPort: proxy.port });
    const servers = [await scene.server(alone), await scene.server(alone)] as const;
    await scene.createKey(servers[0], TIGHT);
    const loads = servers.map((server) => scene.load(server, 'segment'));
    for (const fault of [() => proxy.cut(), () => mariadb.kill().then(() => mariadb.start()), () => proxy.cut()]) {
      await allServe(loads);
      await fault();
    }
    await allServe(loads);

    await scene.expectNoRepeat();
    expect(['UNAVAILABLE']).toEqual(expect.arrayContaining(statusesOf(...loads)));
    for (const load of loads) expect(await counterOf(database)).toBeGreaterThanOrEqual(load.lastId);
  });
});
