import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.js';
import { runCli } from '../support/leafmint.js';
import { startMariadb, type TestDatabase } from '../support/mariadb.js';
import { scrape } from '../support/watching.js';
import { allServe, counterOf, expectNoError, KEY, type Scene, SharedStores, TIGHT, test } from './scene.js';

const stores = new SharedStores();

/** A database that keeps an old state of itself aside, and later goes back to it. */
interface Forgetful {
  flags: string[];
  keepAside(): Promise<unknown>;
  /** Gives the value that the counter went back to. */
  goBack(): Promise<bigint>;
}

function restorable(flags: string[], database: TestDatabase): Forgetful {
  let saved = 0n;
  return {
    flags,
    async keepAside() {
      saved = await counterOf(database);
      await database.query('CREATE TABLE backup LIKE `sequence`');
      await database.query('INSERT INTO backup (appkey, assigned_index) VALUES (?, ?)', [KEY, saved]);
    },
    goBack: () => database.query('RENAME TABLE `sequence` TO damaged, backup TO `sequence`').then(() => saved),
  };
}

async function withBackup(): Promise<Forgetful> {
  const { both, database } = await stores.fleet();
  return restorable(both, database);
}

async function withReplica(scene: Scene): Promise<Forgetful> {
  const primary = await scene.own(startMariadb({ args: ['--server-id=1', '--log-bin=binlog'] }));
  const replica = await scene.own(startMariadb({ args: ['--server-id=2'] }));
  await replica.query(
    "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = ?, MASTER_USER = 'root'; START SLAVE",
    [primary.port],
  );
  const proxy = await scene.proxy(primary);
  const { both, database } = await stores.fleet({ mariadb: primary, mysqlPort: proxy.port });
  const replicated = async () =>
    BigInt((await replica.query('SELECT assigned_index FROM ??.`sequence`', [database.name]))[0]?.assigned_index);
  return {
    flags: both,
    async keepAside() {
      await eventually(async () => (await replicated()) > 0n);
      await replica.query('STOP SLAVE; CHANGE MASTER TO MASTER_DELAY = 3600; START SLAVE');
    },
    async goBack() {
      await replica.query('STOP SLAVE; RESET SLAVE ALL');
      const counter = await replicated();
      proxy.targetPort = replica.port;
      await primary.kill();
      return counter;
    },
  };
}

async function twoNodesPastTheCopy(scene: Scene, database: Forgetful) {
  const servers = [await scene.server(database.flags), await scene.server(database.flags)] as const;
  await scene.createKey(servers[0], TIGHT);
  const loads = servers.map((server) => scene.load(server, 'segment'));
  await allServe(loads);
  await database.keepAside();
  await allServe(loads, 100);
  return { servers, loads };
}

describe.concurrent.each([
  ['a restore', withBackup],
  ['a failover to a lagging replica', withReplica],
] as const)('a row that goes back by %s', (_, arrange) => {
  for (const restarted of [false, true]) {
    test(`is healed ${restarted ? 'even with every node restarted' : 'with no error'}`, async ({ scene }) => {
      const database = await arrange(scene);
      const { servers, loads } = await twoNodesPastTheCopy(scene, database);
      const issued = loads[0]?.lastId as bigint;
      if (restarted) for (const server of servers) await server.kill();
      const forgotten = Number(issued - (await database.goBack()));
      if (restarted) for (const server of servers) await server.start();
      await allServe(loads, 60);

      await scene.expectNoRepeat({ forgotten });
      expect(forgotten).toBeGreaterThan(2_000);
      if (!restarted) expectNoError(...loads);
      const healed = await Promise.all(
        servers.map(async (each) => (await scrape(each)).leafmint_rollbacks_healed_total),
      );
      expect(Math.max(...(healed as number[]))).toBeGreaterThan(0);
    });
  }
});

test.concurrent('with no witness, a row that goes back halts its key until `keys advance`', async ({ scene }) => {
  const { alone, database } = await stores.fleet();
  const forgetful = restorable(alone, database);
  const { servers, loads } = await twoNodesPastTheCopy(scene, forgetful);
  const allHalted = () => Promise.all(loads.map((load) => load.fails('FAILED_PRECONDITION', /keys advance/)));
  await forgetful.goBack();
  await allHalted();
  for (const server of servers) await server.restart();
  await allHalted();

  const advance = await runCli(['keys', 'advance', KEY, '--to', '1000000', '--addr', servers[0].address]);
  expect(advance.code).toBe(0);
  await scene.expectNoRepeat({ backAfterMs: await allServe(loads) });
  for (const load of loads) expect(load.lastId).toBeGreaterThan(1_000_000n);
});
