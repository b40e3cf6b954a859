// Slips in setting a server up. The doctor refuses each in the words of `serve`, and the step that they name works.
import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { LeafmintClient } from '../../client/index.js';
import { single } from '../faults/load.js';
import { KEY, LAYOUT, type Scene, SharedStores, test } from '../faults/scene.js';
import { flagsFor, NO_WITNESS, SetUp, workerTakenBy } from '../faults/set-up.js';
import { copyTables, directoryStore, mysqlStore, redisStore, zooKeeperStore } from '../faults/test-stores.js';
import { eventually } from '../support/eventually.js';
import { fakeClock } from '../support/fake-clock.js';
import { runCli } from '../support/leafmint.js';
import { LOOPBACK } from '../support/ports.js';
import { startRedis } from '../support/redis.js';
import { draw } from '../support/watching.js';

const stores = new SharedStores({ testsAtOnce: 6 });
const TOKEN = 'an-admin-token-for-tests';
const BEYOND_LOOPBACK = ['--http', '0.0.0.0:0', '--admin-token', TOKEN];
const FORGETFUL = { args: ['--appendfsync', 'everysec'] };

/** An empty database and an empty ZooKeeper root. */
async function emptyPair() {
  const { database } = await stores.fleet();
  return { database, pair: [mysqlStore(database), zooKeeperStore(stores.zookeeper, database.name)] as const };
}

async function foundedFleet(scene: Scene, ...initFlags: string[]) {
  const { database, pair } = await emptyPair();
  const setUp = new SetUp(scene, flagsFor([...pair]));
  return { database, pair, setUp, id: await setUp.init(...initFlags) };
}

function exposed(setUp: SetUp): SetUp {
  return Object.assign(setUp, { serveFlags: BEYOND_LOOPBACK });
}

describe.concurrent('beyond loopback', () => {
  test('a server needs a witness that is named, and a fleet that `init` has founded once', async ({ scene }) => {
    const { pair } = await emptyPair();
    for (const flags of [[], flagsFor([pair[0]])]) {
      await exposed(new SetUp(scene, flags)).refusal(/needs a second store.*--witness none/, ...pair);
    }
    const setUp = exposed(new SetUp(scene, flagsFor([...pair])));
    const printed = await setUp.follow(await setUp.refusal(/hold no fleet/, ...pair), 'init');
    const fleetId = /^fleet +(\S+)$/m.exec(printed)?.[1] as string;
    await setUp.healed();
    const { address } = await setUp.serve();
    const next = await runCli(['next', '--snowflake', '--addr', address, '--token', TOKEN, '--fleet', fleetId]);
    expect(next.stdout).toMatch(/^\d{19}\n$/);
    expect(await setUp.attempt('init')).toMatchObject({ code: 1, stderr: expect.stringContaining(fleetId) });
  });

  test('a wrong database, Redis db or ZooKeeper root, or a lost volume, founds nothing', async ({ scene }) => {
    const { pair } = await emptyPair();
    for (const store of [...pair, redisStore(await scene.own(startRedis()), 1)]) {
      const before = await store.contents();
      await exposed(new SetUp(scene, [...flagsFor([store]), ...NO_WITNESS])).refusal(/hold no fleet/);
      expect(await store.contents()).toEqual(before);
    }
    const embedded = exposed(new SetUp(scene, NO_WITNESS));
    await embedded.init();
    await embedded.healed();
    await directoryStore(embedded.host.dataDir).wipe();
    await embedded.refusal(/hold no fleet/);
  });
});

describe.concurrent('a server is refused', () => {
  test("on a wrong store, on another fleet's, or without one of its own, and harms none", async ({ scene }) => {
    const [ours, theirs, wrong] = await Promise.all([foundedFleet(scene), foundedFleet(scene), emptyPair()]);
    const [mysql, zookeeper] = ours.pair;
    for (const [flags, reason] of [
      [flagsFor([wrong.pair[0], zookeeper]), /MySQL .* is empty, and the fleet's first store is at mysql:/],
      [flagsFor([mysql, wrong.pair[1]]), /ZooKeeper .* is empty, and the fleet's witness is at zookeeper:/],
      [flagsFor([mysql, theirs.pair[1]]), /holds the fleet \S+, not/],
      [flagsFor([mysql]), /witness file .* is empty, and the fleet's witness is at zookeeper:/],
      [[...flagsFor([mysql]), ...NO_WITNESS], /this fleet has a witness, at zookeeper:/],
      [flagsFor([zookeeper]), /is the witness, and the fleet's first store is at mysql:/],
      [['--witness', zookeeper.url()], /embedded store .* is empty, and the fleet's first store is at mysql:/],
    ] as const) {
      await new SetUp(scene, [...flags]).refusal(reason, ...ours.pair, ...theirs.pair, ...wrong.pair);
    }
    await ours.setUp.serve();
  });

  test('on a second host while the witness is a file of the first, until that is moved', async ({ scene }) => {
    const { pair } = await emptyPair();
    const [first, second] = [0, 1].map(() => new SetUp(scene, flagsFor([pair[0]]))) as [SetUp, SetUp];
    const server = await first.serve();
    await scene.createKey(server);
    await scene.draw(server, KEY, 'snowflake');
    const message = await second.refusal(/may be on another host/);
    await first.follow(message.replace('--to-witness URL', `--to-witness ${pair[1].url()}`), 'move');
    await scene.draw(await second.with(flagsFor([...pair])).serve(), KEY, 'snowflake');
    await scene.expectNoRepeat();
  });

  test("with a witness on the counters' own server", async ({ scene }) => {
    const redis = await scene.own(startRedis());
    const [one, other] = [(await emptyPair()).pair[0], (await emptyPair()).pair[0]];
    const alias = await scene.proxy(stores.mariadb);
    const together = /would be restored together with/;
    await new SetUp(scene, flagsFor([one, other], [one.port, alias.port])).refusal(together, one, other);
    const onRedis = new SetUp(scene, flagsFor([redisStore(redis), redisStore(redis, 1)]));
    await onRedis.refusal(together, redisStore(redis));
    expect((await onRedis.attempt('init')).stderr).toMatch(together);
    await onRedis.with(['--witness', `file://${onRedis.host.dataDir}/witness`]).refusal(together);
  });

  test('on two stores that one crash could both take back, until either syncs its writes', async ({ scene }) => {
    const servers = await Promise.all([scene.own(startRedis(FORGETFUL)), scene.own(startRedis(FORGETFUL))]);
    const pair = servers.map((redis) => redisStore(redis));
    const setUp = new SetUp(scene, flagsFor(pair));
    const message = await setUp.refusal(/appendfsync is everysec: set .*, or do as much for the witness/, ...pair);
    await servers[1].command('CONFIG', 'SET', ...(/set (\w+) (\w+)/.exec(message)?.slice(1) ?? []));
    await setUp.healed();
    const server = await setUp.serve();
    await scene.createKey(server, { strict: true });
    expect(await draw(server, KEY)).toBe('1\n');

    await servers[1].command('CONFIG', 'SET', 'appendfsync', 'everysec');
    await eventually(async () => expect(await draw(server, KEY)).toMatch(/^FAILED_PRECONDITION.*appendfsync/));
  });

  test("once its layout's time has run out, unless its fleet is old and has keys", async ({ scene }) => {
    await new SetUp(scene, ['--bits', '30,10,12']).refusal(/time ran out at 2010/);
    const foundedIn2020 = async (flags: string[]) => {
      const setUp = new SetUp(scene, flags);
      const layout = ['--bits', '30,10,12', '--epoch', '2020-01-01'];
      const env = { ...fakeClock('@2020-01-02 00:00:00').env, XDG_STATE_HOME: setUp.host.stateDir };
      expect((await runCli(['init', '--data-dir', setUp.host.dataDir, ...flags, ...layout], { env })).code).toBe(0);
      return setUp;
    };
    await (await foundedIn2020(flagsFor([(await emptyPair()).pair[1]]))).refusal(/time ran out at 2020/);

    const withKeys = await foundedIn2020([]);
    expect(await withKeys.doctor()).toContainEqual(expect.stringMatching(/^warn: .* has run out/));
    const server = await withKeys.serve();
    await scene.createKey(server);
    expect(await draw(server, KEY)).toBe('1\n');
    expect(await (await fetch(`${server.httpUrl}/api/snowflake/get`)).text()).toMatch(/^OUT_OF_RANGE/);
    await eventually(async () => expect((await fetch(`${server.httpUrl}/health`)).status).toBe(200));
  });
});

describe.concurrent("the fleet's record", () => {
  test('is followed where flags are left out, and flags that contradict it are refused', async ({ scene }) => {
    const region = ['--datacenter-bits', '2', '--datacenter', '1'];
    const { setUp, pair } = await foundedFleet(scene, ...region, '--worker-range', '100-199');
    const adding = (...flags: string[]) => setUp.with([...setUp.flags, ...flags]);
    for (const flags of [
      ['--datacenter', '2'],
      ['--layout', 'js'],
      ['--epoch', '2020-01-01'],
    ]) {
      await adding(...flags).refusal(/records the layout.*leave the flags out/, ...pair);
    }
    const wider = adding('--worker-range', '0-199');
    const message = await wider.refusal(/records the worker range 100-199/, ...pair);
    const [id] = await scene.draw(await setUp.serve(), 'snowflake');
    expect(LAYOUT.decode(id as bigint).worker).toBe(256 + 100);

    await setUp.follow(message, 'configure');
    const server = await wider.serve();
    expect(await workerTakenBy(server)).toBe(0);
    await scene.draw(server, 'snowflake');
    await scene.expectNoRepeat();
  });

  test('says where worker IDs come from, which changes only with every server stopped', async ({ scene }) => {
    const { setUp, pair } = await foundedFleet(scene);
    const fixed = setUp.with([...setUp.flags, '--worker-id', '881']);
    const toFixed = await fixed.refusal(/come from its stores/, ...pair);
    expect((await fixed.attempt('configure')).stderr).toContain('add --all-stopped');
    await fixed.follow(toFixed, 'configure');

    await setUp.follow(await setUp.refusal(/are fixed/, ...pair), 'configure');
    const { httpUrl } = await setUp.serve();
    const reply = async () => (await fetch(`${httpUrl}/api/snowflake/get`)).text();
    await eventually(async () => expect(await reply()).toMatch(/^UNAVAILABLE.*held back until/));
  });

  test('gives its witness up only with every server stopped', async ({ scene }) => {
    const { setUp, pair } = await foundedFleet(scene);
    const lone = setUp.with([...flagsFor([pair[0]]), ...NO_WITNESS]);
    expect((await lone.attempt('reseed')).stderr).toContain('stop every server and add --all-stopped');
    await lone.run('reseed', '--all-stopped');
    await lone.serve();
    await setUp.refusal(/this fleet has no witness/);
  });

  test('gives a fixed worker ID to one data directory, and to another only once that is gone', async ({ scene }) => {
    const { setUp, pair } = await foundedFleet(scene, '--worker-id', '882');
    const [first, second, clone] = [0, 1, 2].map(() => new SetUp(scene, [...setUp.flags, '--worker-id', '882']));
    const server = await first.serve();
    await scene.draw(server, 'snowflake');
    // On one host a lock would stop the second before the stores could.
    await server.stop();
    cpSync(first.host.dataDir, clone.host.dataDir, { recursive: true });
    await clone.refusal(/belongs to another data directory/, ...pair);
    const message = await second.refusal(/belongs to another data directory/, ...pair);

    await second.follow(message, 'reseed');
    await first.refusal(/belongs to another data directory/, ...pair);
    await scene.draw(await second.serve(fakeClock('+58').env), 'snowflake');
    await scene.expectNoRepeat();
  });
});

describe.concurrent('a copy', () => {
  /** The copy serves as a fleet of its own, and no client mixes it with the original. */
  async function expectApart(original: SetUp, copy: SetUp) {
    const servers = [await original.serve(), await copy.serve()];
    expect(await draw(servers[1], KEY)).toBe('1\n');
    const next = await runCli(['next', KEY, '--addr', servers.map(({ address }) => address).join()]);
    expect(next).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('different stores') });
  }

  async function withKey(scene: Scene, setUp: SetUp) {
    const server = await setUp.serve();
    await scene.createKey(server);
    await server.stop();
  }

  test("of production's database is not re-seeded while production serves, but as a new fleet", async ({ scene }) => {
    const [production, staging] = [await foundedFleet(scene), await emptyPair()];
    await withKey(scene, production.setUp);
    await copyTables(production.database, staging.database.name);
    const copy = new SetUp(scene, flagsFor([...staging.pair]));
    const message = await copy.refusal(/is empty/, ...staging.pair, ...production.pair);
    for (const flags of [[], ['--old-store-gone'], ['--all-stopped']]) {
      expect((await copy.attempt('reseed', ...flags)).stderr).toMatch(/witness still serves/);
    }
    expect(await copy.follow(message, 'reseed --new-fleet')).not.toContain(production.id);
    await expectApart(production.setUp, copy);
  });

  test('of the embedded store on another host is refused, until it is said to be one', async ({ scene }) => {
    const [original, copy] = [new SetUp(scene, []), new SetUp(scene, [])];
    await withKey(scene, original);
    cpSync(original.host.dataDir, copy.host.dataDir, { recursive: true });
    const message = await copy.refusal(/witness file .* is empty/);
    expect((await copy.attempt('reseed')).stderr).toMatch(/witness still serves/);
    // A real second host cannot see the first one's witness.
    const hidden = directoryStore(original.host.stateDir);
    const bringBack = await hidden.backUp();
    await hidden.wipe();
    expect((await copy.attempt('reseed')).stderr).toMatch(/cannot tell .* may be on another host/);
    await bringBack();
    await copy.follow(message, 'reseed --new-fleet');
    await expectApart(original, copy);
  });

  test('of the embedded store takes the place of an original that is gone', async ({ scene }) => {
    const [original, moved] = [new SetUp(scene, []), new SetUp(scene, [])];
    const fleetId = await original.init();
    const server = await original.serve();
    await scene.createKey(server);
    await scene.draw(server, KEY, 'snowflake');
    await server.stop();
    cpSync(original.host.dataDir, moved.host.dataDir, { recursive: true });
    await directoryStore(original.host.stateDir).wipe();
    expect(await moved.run('reseed', '--old-store-gone')).toContain(fleetId);
    await scene.draw(await moved.serve(), KEY, 'snowflake');
    await scene.expectNoRepeat();
  });

  test('is not made of stores that servers are using', async ({ scene }) => {
    const { setUp } = await foundedFleet(scene);
    await workerTakenBy(await setUp.serve());
    expect((await setUp.attempt('reseed', '--new-fleet')).stderr).toMatch(/servers are using these stores/);
  });
});

test.concurrent('a store that cannot be reached is replaced once it is said to be gone, and stays out', async ({
  scene,
}) => {
  const { pair } = await emptyPair();
  const lost = await scene.own(startRedis());
  const before = new SetUp(scene, flagsFor([pair[0], redisStore(lost)]));
  const server = await before.serve();
  await scene.createKey(server, { strict: true });
  await scene.draw(server, KEY, 'snowflake');
  await lost.kill();

  const after = before.with(flagsFor([...pair]));
  expect((await after.attempt('reseed')).stderr).toMatch(/cannot tell .* add --old-store-gone/);
  await after.run('reseed', '--old-store-gone');
  await scene.draw(await after.serve(), KEY, 'snowflake');
  await lost.start();
  const outdated = /is from before the last re-seed/;
  await eventually(async () => expect(await draw(server, KEY)).toMatch(outdated));
  await before.refusal(outdated);
  await scene.expectNoRepeat();
});

test.concurrent('a client that pins a fleet draws from no other, though its own is slow to answer', async ({
  scene,
}) => {
  const [ours, theirs] = await Promise.all([foundedFleet(scene), foundedFleet(scene)]);
  const [own, stranger] = await Promise.all([ours.setUp.serve(), theirs.setUp.serve()]);
  await scene.createKey(own, { start: 1_000_001 });
  await scene.createKey(stranger);
  const slow = await scene.proxy(own);
  slow.delay(300);
  const addresses = [stranger.address, slow.address];
  const next = (list: string[]) => runCli(['next', KEY, '-n', '2000', '--addr', list.join(), '--fleet', ours.id]);
  const client = new LeafmintClient({ addresses, fleet: ours.id, timeoutMs: 30_000 });
  scene.atEnd(() => client.close());

  const printed = [await next(addresses), await next(addresses.toReversed())];
  const ids = [
    ...printed.flatMap(({ stdout }) => stdout.trim().split('\n').map(BigInt)),
    ...(await client.segment(KEY).take(5_000)),
  ];
  scene.record('segment', ids.map(single));
  await scene.expectNoRepeat();
  expect(ids.filter((id) => id > 1_000_000n)).toHaveLength(9_000);
  expect(await next([stranger.address])).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(theirs.id) });
});

describe.concurrent('a server that starts while a store is away waits, alive but not ready', () => {
  for (const [name, away] of [
    ['MySQL', 0],
    ['Redis', 0],
    ['ZooKeeper', 1],
  ] as const) {
    test(`for ${name}`, async ({ scene }) => {
      const [mysql, zookeeper] = (await emptyPair()).pair;
      const pair = [name === 'Redis' ? redisStore(await scene.own(startRedis())) : mysql, zookeeper];
      const proxy = await scene.proxy(pair[away]);
      proxy.refuse();
      const server = await scene.server(flagsFor(pair, Object.assign([], { [away]: proxy.port })));
      const health = async (service: string) => (await fetch(`${server.httpUrl}/health?service=${service}`)).ok;
      await sleep(3_000);
      expect([await health('liveness'), await health('readiness')]).toEqual([true, false]);
      expect(await draw(server, KEY)).toMatch(/^UNAVAILABLE/);
      expect(server.output).toMatch(new RegExp(`${name} at ${LOOPBACK}.*waiting for the stores`));
      expect(server.output).not.toContain(stores.mariadb.password);

      proxy.heal();
      await eventually(() => health(''));
      await scene.createKey(server);
      await scene.draw(server, KEY, 'snowflake');
      await scene.expectNoRepeat();
    });
  }
});
