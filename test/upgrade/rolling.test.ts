import { beforeAll, describe, expect } from 'vitest';
import { allServe, expectNoError, KEY, MODES, SharedStores, TIGHT, test } from '../faults/scene.js';
import { runCli } from '../support/leafmint.js';
import { startRedis } from '../support/redis.js';
import { tempDir } from '../support/temp.js';
import { buildRelease, type Release } from './released.js';

const stores = new SharedStores();
let release: Release;
let fleets = 0;

beforeAll(async () => {
  release = await buildRelease();
});

const zookeeperFlags = () => ['--zookeeper', `${stores.zookeeper.connectString}/rolling-${++fleets}`];

/** The flags of each set-up, and how its counter is taken back to the start. */
const SET_UPS = {
  async 'MySQL and ZooKeeper'() {
    const database = await stores.mariadb.createDatabase();
    return {
      flags: ['--mysql', database.url, ...zookeeperFlags()],
      goBack: () => database.query('UPDATE sequence SET assigned_index = 0'),
    };
  },
  async 'Redis and ZooKeeper'(scene) {
    const redis = await scene.own(startRedis());
    return {
      flags: ['--redis', redis.url, ...zookeeperFlags()],
      goBack: () => redis.command('HSET', `leafmint:key:${KEY}`, 'assigned_index', '0'),
    };
  },
  async 'MySQL alone'() {
    return { flags: ['--mysql', (await stores.mariadb.createDatabase()).url, '--worker-id', 'mysql'] };
  },
};

describe.concurrent('a rolling upgrade from format 1', () => {
  for (const [name, arrange] of Object.entries(SET_UPS)) {
    test(`on ${name} shows the old SDK no error and no repeat, and then shuts old servers out`, async ({ scene }) => {
      const setUp = await arrange(scene);
      // With no spare worker ID, each new server must take over the very one that an old server has just used.
      const flags = [...setUp.flags, '--worker-range', '0-2'];
      const olds = [];
      for (let count = 0; count < 3; count++) olds.push(await scene.own(release.serve(flags)));
      const [forgotten, ...rolled] = olds;
      await scene.createKey(forgotten, TIGHT);
      const client = new release.sdk.LeafmintClient({
        addresses: olds.map(({ address }) => address),
        timeoutMs: 60_000,
      });
      scene.atEnd(() => client.close());
      const callers = MODES.map((mode) => scene.sdkLoad(client, mode));
      const direct = olds.map((server) => scene.bothLoads(server));
      await allServe([...callers, ...direct.flat()], 5);

      const dataDir = tempDir('data');
      for (const [at, old] of rolled.entries()) {
        await old.stop();
        await scene.server(flags, { port: old.port, dataDir });
        await allServe([...callers, ...direct[at + 1]], 10);
        // Old and new servers must agree through the witness alone.
        await setUp.goBack?.();
        await allServe(direct.flat(), 10);
      }

      expect(await runCli(['upgrade', ...flags, '--data-dir', dataDir])).toMatchObject({ code: 0 });
      await Promise.all(direct[0].map((load) => load.fails('FAILED_PRECONDITION')));
      await expect(release.serve(flags)).rejects.toThrow(/format "2".*upgrade Leafmint/);
      const answers = direct[0].map((load) => load.answers);
      await setUp.goBack?.();
      await allServe([...callers, ...direct.slice(1).flat()], 20);

      await scene.expectNoRepeat();
      expectNoError(...callers);
      expect(direct[0][1].answers).toBe(answers[1]);
    });
  }

  test('on the embedded store takes one start', async ({ scene }) => {
    const old = await scene.own(release.serve([]));
    await scene.createKey(old, TIGHT);
    const loads = scene.bothLoads(old);
    await allServe(loads, 10);
    const fresh = scene.bothLoads(await scene.server([], { dataDir: old.dataDir }));
    await Promise.all(loads.map((load) => load.fails('FAILED_PRECONDITION')));
    await allServe(fresh);
    await scene.expectNoRepeat();
  });
});
