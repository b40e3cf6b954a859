// A fleet has two stores, and either may forget anything.
import { describe, expect } from 'vitest';
import { step } from '../support/checkout.js';
import { eventually } from '../support/eventually.js';
import { startMariadb } from '../support/mariadb.js';
import { startPostgres } from '../support/postgres.js';
import { ensureProgram } from '../support/programs.js';
import { startRedis } from '../support/redis.js';
import { startZooKeeper } from '../support/zookeeper.js';
import { allServe, counterOf, expectNoError, KEY, type Scene, SharedStores, TIGHT, test, workerOf } from './scene.js';
import { flagsFor, Host, NO_WITNESS, SetUp, workerTakenBy } from './set-up.js';
import {
  copyTables,
  directoryStore,
  mysqlStore,
  postgresStore,
  redisStore,
  type TestStore,
  zooKeeperStore,
} from './test-stores.js';

const stores = new SharedStores({ testsAtOnce: 6 });

const KINDS = {
  MySQL: async () => mysqlStore((await stores.fleet()).database),
  PostgreSQL: async (scene: Scene) => postgresStore(await scene.own(startPostgres())),
  Redis: async (scene: Scene) => redisStore(await scene.own(startRedis())),
  ZooKeeper: async (scene: Scene) => zooKeeperStore(await scene.own(startZooKeeper())),
};
type Kind = keyof typeof KINDS;
type Pair = { setUp: SetUp; pair: [TestStore, TestStore] };

function embedded(restoreBy: 'cp' | 'tar') {
  return async (scene: Scene): Promise<Pair> => {
    const host = new Host();
    const pair = [directoryStore(host.dataDir, restoreBy), directoryStore(host.stateDir, restoreBy)];
    return { setUp: new SetUp(scene, [], host), pair: pair as Pair['pair'] };
  };
}

function byDefault(kind: Kind) {
  return async (scene: Scene): Promise<Pair> => {
    const first = await KINDS[kind](scene);
    const setUp = new SetUp(scene, flagsFor([first]));
    return { setUp, pair: [first, directoryStore(setUp.host.dataDir)] };
  };
}

function shared(...kinds: [Kind, Kind]) {
  return async (scene: Scene) => {
    const pair = await Promise.all([KINDS[kinds[0]](scene), KINDS[kinds[1]](scene)]);
    return { setUp: new SetUp(scene, flagsFor(pair)), pair };
  };
}

describe.concurrent('with every server down, a restore heals itself, so that the other store can then be wiped', () => {
  for (const [name, arrange, restored] of [
    ['the embedded store, by cp in place', embedded('cp'), 0],
    ['the embedded store, by rm -rf and tar', embedded('tar'), 0],
    ["the embedded store's witness", embedded('tar'), 1],
    ['MySQL with no witness named', byDefault('MySQL'), 0],
    ['the witness file of Redis', byDefault('Redis'), 1],
    ['MySQL, witnessed by ZooKeeper', shared('MySQL', 'ZooKeeper'), 0],
    ['ZooKeeper, the witness of MySQL', shared('MySQL', 'ZooKeeper'), 1],
    ['Redis, witnessed by MySQL', shared('Redis', 'MySQL'), 0],
    ['PostgreSQL, witnessed by Redis', shared('PostgreSQL', 'Redis'), 0],
  ] as const) {
    test(name, async ({ scene }) => {
      const { setUp, pair } = await arrange(scene);
      const server = await setUp.serve();
      for (const appkey of [KEY, 'idle']) await scene.createKey(server, { appkey });
      await scene.createKey(server, { appkey: 'coupon', scramble: true, maxIndex: 1_000_000 });
      await scene.draw(server, KEY, 'idle', 'coupon', 'snowflake');
      await server.stop();
      const restore = await pair[restored].backUp();
      await server.start();
      await scene.createKey(server, { appkey: 'late' });
      await scene.draw(server, KEY, 'idle', 'coupon', 'late', 'snowflake');
      const workers = [await workerTakenBy(server)];
      await server.kill();

      await restore();
      await server.start();
      await scene.draw(server, KEY, 'coupon', 'snowflake');
      workers.push(await workerTakenBy(server));
      await setUp.healed();
      await server.kill();

      await pair[1 - restored]?.wipe();
      const said = await setUp.follow(await setUp.refusal(/is empty/, ...pair), 'reseed');
      await server.start();
      // A witness has no scramble secret to give back.
      await scene.draw(server, KEY, 'idle', 'late', 'snowflake', ...(restored === 0 ? ['coupon'] : []));
      workers.push(await workerTakenBy(server));

      await scene.expectNoRepeat();
      expect(said, 'nothing to wait for, and nothing more to do').toMatch(/^Re-seeded the fleet \S+\n$/);
      expect(workers, 'no reservation of a killed server was forgotten').toEqual([0, 1, 2]);
    });
  }
});

describe.concurrent('under load', () => {
  for (const [name, arrange, restored] of [
    ['MySQL', shared('MySQL', 'Redis'), 0],
    ['ZooKeeper', shared('MySQL', 'ZooKeeper'), 1],
  ] as const) {
    test(`${name} is restored while one server is cut off, and just before another starts`, async ({ scene }) => {
      const { setUp, pair } = await arrange(scene);
      const workerFlags = ['--worker-id', 'mysql'];
      await setUp.init(...workerFlags);
      const restore = await pair[restored].backUp();
      const proxies = await Promise.all(pair.map((store) => scene.proxy(store)));
      const cutOff = await scene.server([
        ...flagsFor(
          pair,
          proxies.map(({ port }) => port),
        ),
        ...workerFlags,
      ]);
      await scene.createKey(cutOff, TIGHT);
      const old = scene.bothLoads(cutOff);
      await allServe(old);

      for (const proxy of proxies) proxy.refuse();
      await restore();
      const newcomer = await scene.server([...setUp.flags, ...workerFlags]);
      await workerTakenBy(newcomer);
      const fresh = scene.bothLoads(newcomer);
      await allServe([old[1], ...fresh], 60);
      for (const proxy of proxies) proxy.heal();
      await allServe([...old, ...fresh]);

      await scene.expectNoRepeat();
      expectNoError(old[1], ...fresh);
      expect([old[1], fresh[1]].map(workerOf)).toEqual([0, 1]);
    });
  }

  for (const [name, arrange, wiped] of [
    ['ZooKeeper', shared('MySQL', 'ZooKeeper'), 1],
    ['MySQL', shared('MySQL', 'Redis'), 0],
    ['Redis', shared('Redis', 'MySQL'), 0],
  ] as const) {
    test(`${name} is wiped: old servers and new refuse it, and IDs flow after \`reseed\``, async ({ scene }) => {
      const { setUp, pair } = await arrange(scene);
      const running = await setUp.serve();
      await scene.createKey(running, TIGHT);
      const [segments, snowflake] = scene.bothLoads(running);
      await allServe([segments, snowflake]);

      await pair[wiped].wipe();
      const { message } = await segments.fails('FAILED_PRECONDITION', /is empty.*leafmint reseed/);
      await setUp.refusal(/is empty/);
      await setUp.follow(message, 'reseed');
      const backAfterMs = await segments.serves();
      const newcomer = await setUp.serve();
      await workerTakenBy(newcomer);
      const fresh = scene.bothLoads(newcomer);
      await allServe([segments, snowflake, ...fresh], 60);

      await scene.expectNoRepeat({ backAfterMs });
      expectNoError(snowflake, ...fresh);
      expect([snowflake, fresh[1]].map(workerOf)).toEqual([0, 1]);
    });
  }

  test('MySQL is loaded from a dump, and gets its later keys and settings back', async ({ scene }) => {
    const { both, database } = await stores.fleet();
    const setUp = new SetUp(scene, both);
    const server = await setUp.serve();
    await scene.createKey(server, TIGHT);
    await scene.createKey(server, { appkey: 'paused' });
    const loads = scene.bothLoads(server);
    const asRoot = ['--no-defaults', '-h', '127.0.0.1', '-P', String(stores.mariadb.port), '-u', 'root', database.name];
    const dump = await step([ensureProgram('mariadb-dump', 'mariadb-client'), ...asRoot], {});
    const connection = scene.connect(server);
    await connection.call(connection.admin, 'updateKey', { appkey: 'paused', disabled: true });
    await scene.createKey(server, { appkey: 'late', strict: true });
    await scene.draw(server, 'late');
    await allServe(loads, 60);

    await step([ensureProgram('mariadb', 'mariadb-client'), ...asRoot], { input: dump });
    await allServe(loads, 60);
    await setUp.healed();
    const rows = await database.query('SELECT appkey, disabled, strict FROM leafmint_settings ORDER BY appkey');
    await scene.draw(server, 'late');
    await scene.expectNoRepeat();
    expectNoError(loads[1]);
    expect(rows.map((row) => Object.values(row).join())).toEqual(['late,0,1', 'order,0,0', 'paused,1,0']);
  });

  test('Redis with no witness named fails over to a replica whose link had dropped', async ({ scene }) => {
    const primary = await scene.own(startRedis({ args: ['--repl-diskless-sync-delay', '0'] }));
    const [link, address] = [await scene.proxy(primary), await scene.proxy(primary)];
    const replica = await scene.own(startRedis({ args: ['--replicaof', '127.0.0.1', String(link.port)] }));
    const server = await scene.server(flagsFor([redisStore(primary)], [address.port]));
    await scene.createKey(server, TIGHT);
    const loads = scene.bothLoads(server);
    const replicated = async () => Number(await replica.command('HGET', `leafmint:key:${KEY}`, 'assigned_index'));
    await eventually(async () => (await replicated()) > 0);
    link.refuse();
    await allServe(loads, 100);

    await Promise.all([server.kill(), primary.kill(), replica.command('REPLICAOF', 'NO', 'ONE')]);
    const forgotten = Number(loads[0].lastId) - (await replicated());
    address.targetPort = replica.port;
    await server.start();
    await allServe(loads, 100);
    await scene.expectNoRepeat({ forgotten });
    expect(forgotten).toBeGreaterThan(2_000);
  });
});

describe.concurrent('MySQL', () => {
  test('is restored at another address, and later from before a re-seed, with its scramble secrets', async ({
    scene,
  }) => {
    const [old, next] = [await stores.fleet(), await stores.fleet()];
    const first = await scene.server(old.both);
    await scene.createKey(first, { scramble: true, maxIndex: 1_000_000 });
    await copyTables(old.database, next.database.name);
    await scene.draw(first, KEY, KEY);
    await first.kill();
    await mysqlStore(old.database).wipe();

    const setUp = new SetUp(scene, [...next.mysql, ...old.zookeeper]);
    const store = mysqlStore(next.database);
    const restore = await store.backUp();
    const second = await setUp.serve();
    await scene.draw(second, KEY, KEY);
    await second.kill();
    await store.wipe();
    await setUp.run('reseed');
    await restore();
    await setUp.follow(await setUp.refusal(/is from before the last re-seed/, store), 'reseed');
    await scene.draw(await second.start(), KEY, KEY);
    await scene.expectNoRepeat();
  });

  test('that does not sync its commits is refused alone, and loses them harmlessly with a witness', async ({
    scene,
  }) => {
    const args = ['--innodb-flush-log-at-trx-commit=0', '--innodb-flush-log-at-timeout=2700'];
    const mariadb = await scene.own(startMariadb({ args }));
    const { mysql, alone, database } = await stores.fleet({ mariadb });
    await new SetUp(scene, alone).refusal(
      /innodb_flush_log_at_trx_commit is 0.*or add a witness/,
      mysqlStore(database),
    );
    const server = await scene.server(mysql);
    await scene.createKey(server, { strict: true });
    await mariadb.restart();
    // MariaDB also writes its log for reasons of its own, so not every crash loses a commit.
    let forgotten = 0;
    for (let crashes = 0; crashes < 10 && forgotten === 0; crashes++) {
      await scene.draw(server, KEY, KEY);
      const reached = await counterOf(database);
      await Promise.all([server.kill(), mariadb.kill()]);
      await mariadb.start();
      forgotten = Number(reached - (await counterOf(database)));
      await server.start();
    }
    await scene.draw(server, KEY, KEY);
    await scene.expectNoRepeat({ forgotten });
    expect(forgotten).toBeGreaterThan(0);
  });

  for (const [before, flags] of [
    ['no witness', NO_WITNESS],
    ['a witness file', []],
  ] as const) {
    test(`with ${before} is given ZooKeeper, and is restored before any refill`, async ({ scene }) => {
      const { mysql, both, database, zookeeper } = await stores.fleet();
      const lone = new SetUp(scene, [...mysql, ...flags]);
      const server = await lone.serve();
      await scene.createKey(server);
      const restore = await mysqlStore(database).backUp();
      await scene.draw(server, KEY);

      const witnessed = lone.with(both);
      const message = await new SetUp(scene, both).refusal(/leafmint move/);
      await lone.follow(message, 'move');
      await eventually(() => /fenced|has a witness/.test(server.output));
      await server.kill();
      await restore();
      expect(await witnessed.doctor()).toContainEqual(expect.stringMatching(/^warn: not alike.*"order"/));
      await lone.with(mysql).refusal(/is empty|is fenced|no witness/);
      await scene.draw(await witnessed.serve(), KEY);
      await scene.expectNoRepeat();
      expect(message).toContain(`--to-witness zookeeper://${zookeeper[1]}`);
    });
  }
});
