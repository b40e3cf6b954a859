// What no second store can make up for, and the steps that docs/recovery.md gives for it.
import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.js';
import { fakeClock } from '../support/fake-clock.js';
import { runCli } from '../support/leafmint.js';
import { startRedis } from '../support/redis.js';
import { draw } from '../support/watching.js';
import { startZooKeeper } from '../support/zookeeper.js';
import { allServe, KEY, LAYOUT, type Scene, SharedStores, stopAll, test } from './scene.js';
import { flagsFor, NO_WITNESS, SetUp } from './set-up.js';
import { mysqlStore, redisStore, zooKeeperStore } from './test-stores.js';

const stores = new SharedStores({ testsAtOnce: 6 });
/** A clock that is ahead, but within the tolerated skew, shortens the minute that Snowflake IDs are held back. */
const clockAhead = () => fakeClock('+58').env;

function resumeMsOf(said: string): number {
  return Date.parse(/resume at (\S+)\./.exec(said)?.[1] ?? '');
}

describe.concurrent('ZooKeeper with no second store', () => {
  for (const fault of ['wiped', 'restored']) {
    test(`once ${fault}, holds Snowflake IDs back for an hour, or a minute with all stopped`, async ({ scene }) => {
      const zookeeper = zooKeeperStore(await scene.own(startZooKeeper()));
      const setUp = new SetUp(scene, flagsFor([zookeeper]));
      const fleetId = await setUp.init();
      const restore = await zookeeper.backUp();
      const server = await setUp.serve();
      const load = scene.load(server, 'snowflake');
      await load.serves();

      await (fault === 'wiped' ? zookeeper.wipe() : restore());
      if (fault === 'wiped')
        await setUp.follow((await load.fails('FAILED_PRECONDITION', /is empty/)).message, 'reseed');
      const { message } = await load.fails('UNAVAILABLE', /held back until/);
      expect(Date.parse(/until (\S+),/.exec(message)?.[1] ?? '')).toBeGreaterThan(Date.now() + 3_600_000);

      await stopAll([load]);
      await server.stop();
      const stoppedMs = Date.now();
      const said = await setUp.run('reseed', '--all-stopped');
      const resumed = scene.load(await setUp.serve(clockAhead()), 'snowflake');
      await allServe([resumed]);
      await scene.expectNoRepeat();
      expect(said).toContain(fleetId);
      expect(resumeMsOf(said)).toBeGreaterThan(stoppedMs + 60_000);
      expect(LAYOUT.decode(resumed.ranges[0]?.start as bigint).timeMs).toBeGreaterThanOrEqual(resumeMsOf(said));
    });
  }
});

describe.concurrent('a fleet goes on above its old IDs after `reseed --all-stopped` and `keys advance`', () => {
  for (const [name, count, fault] of [
    ['both stores are restored', 2, 'restore'],
    ['both stores are wiped', 2, 'wipe'],
    ['its only store is restored', 1, 'restore'],
  ] as const) {
    test(`when ${name}`, async ({ scene }) => {
      const pair = [mysqlStore((await stores.fleet()).database), redisStore(await scene.own(startRedis()))].slice(
        0,
        count,
      );
      const setUp = new SetUp(scene, [...flagsFor(pair), ...(count === 1 ? NO_WITNESS : []), '--worker-id', 'stores']);
      const fleetId = await setUp.init();
      const server = await setUp.serve();
      await scene.createKey(server);
      const restores = await Promise.all(pair.map((store) => store.backUp()));
      await scene.draw(server, KEY, 'snowflake');
      await server.kill();
      const stoppedMs = Date.now();
      await Promise.all(fault === 'wipe' ? pair.map((store) => store.wipe()) : restores.map((restore) => restore()));

      const said = await setUp.run('reseed', '--all-stopped', '--fleet', fleetId);
      const next = await setUp.serve(clockAhead());
      const step = fault === 'wipe' ? ['create', KEY, '--start', '1000001'] : ['advance', KEY, '--to', '1000000'];
      expect((await runCli(['keys', ...step, '--addr', next.address, '--fleet', fleetId])).code).toBe(0);
      await scene.draw(next, KEY, 'snowflake');
      await scene.expectNoRepeat();
      expect(said).toContain('leafmint keys advance KEY --to N');
      expect(resumeMsOf(said)).toBeGreaterThan(stoppedMs + 60_000);
    });
  }
});

/** Store flags, and a way to lose a key's scramble settings that gives the way to put them back. */
type Secretive = (scene: Scene) => Promise<[SetUp, lose: () => Promise<() => Promise<unknown>>]>;

function inMysql(witness: 'alone' | 'mysql' | 'both', loss: 'row' | 'database'): Secretive {
  return async (scene) => {
    const fleet = await stores.fleet();
    const { query } = fleet.database;
    const setUp = new SetUp(scene, fleet[witness]);
    const lose = async () => {
      const [row] = await query('SELECT scramble_secret, scramble_first, scramble_last FROM leafmint_settings');
      if (loss === 'row') await query('DELETE FROM leafmint_settings');
      else
        await mysqlStore(fleet.database)
          .wipe()
          .then(() => setUp.run('reseed'));
      return () => query("INSERT leafmint_settings SET appkey = 'coupon', ? ON DUPLICATE KEY UPDATE ?", [row, row]);
    };
    return [setUp, lose];
  };
}

const inRedis: Secretive = async (scene) => {
  const redis = await scene.own(startRedis());
  const [key, fields] = ['leafmint:key:coupon', ['scramble_secret', 'scramble_first', 'scramble_last']];
  const lose = async () => {
    const values = (await redis.command('HMGET', key, ...fields)) as string[];
    await redis.command('HDEL', key, ...fields);
    return () => redis.command('HSET', key, ...fields.flatMap((field, at) => [field, values[at] as string]));
  };
  return [new SetUp(scene, ['--redis', redis.url, ...NO_WITNESS]), lose];
};

describe.concurrent('a scrambled key is refused until its secret is put back', () => {
  for (const [name, arrange] of Object.entries({
    'MySQL with no witness loses its row': inMysql('alone', 'row'),
    'MySQL with a witness file loses its row': inMysql('mysql', 'row'),
    'MySQL is wiped, and re-seeded from ZooKeeper': inMysql('both', 'database'),
    'Redis with no witness loses its fields': inRedis,
  })) {
    test(`when ${name}`, async ({ scene }) => {
      const [setUp, lose] = await arrange(scene);
      const server = await setUp.serve();
      await scene.createKey(server, { appkey: 'coupon', scramble: true, maxIndex: 1_000_000 });
      await scene.draw(server, 'coupon', 'coupon');
      await server.kill();
      const putBack = await lose();

      await server.start();
      const lost = /scramble settings or format are lost/;
      await eventually(async () => expect(await draw(server, 'coupon')).toMatch(lost));
      expect(await setUp.doctor()).toContainEqual(expect.stringMatching(/^fail.*scramble settings or format are lost/));
      await expect(scene.createKey(server, { appkey: 'coupon', scramble: true, ifMissing: true })).rejects.toThrow(
        lost,
      );
      await putBack();
      await scene.draw(server, 'coupon', 'coupon');
      await scene.expectNoRepeat();
    });
  }
});
