import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { type Scene, SharedStores, test } from '../faults/scene.js';
import { eventually } from '../support/eventually.js';
import { runCli } from '../support/leafmint.js';
import { startRedis } from '../support/redis.js';
import { tempDir } from '../support/temp.js';
import { FIXTURES, loadEmbedded, loadMysql, loadRedis, loadZooKeeper } from './dumps.js';

const stores = new SharedStores();
let roots = 0;

/** Fills real stores from what the release of format 1 left in them. */
async function load(scene: Scene, name: string) {
  const fixture = JSON.parse(readFileSync(join(FIXTURES, `${name}.json`), 'utf8'));
  const dataDir = tempDir('data');
  const flags = ['--data-dir', dataDir];
  const database = fixture.mysql && (await stores.mariadb.createDatabase());
  const root = `${stores.zookeeper.connectString}/fixture-${++roots}`;
  if (database) await loadMysql(database, fixture.mysql).then(() => flags.push('--mysql', database.url));
  if (fixture.zookeeper) await loadZooKeeper(root, fixture.zookeeper).then(() => flags.push('--zookeeper', root));
  if (fixture.redis) {
    const redis = await scene.own(startRedis());
    await loadRedis(redis, fixture.redis).then(() => flags.push('--redis', redis.url));
  }
  if (name === 'embedded') await loadEmbedded(dataDir);
  return { fixture, flags, database, root, dataDir };
}

const REGION = ['--worker-range', '8-15'];

describe.concurrent('what format 1 stored', () => {
  for (const name of ['mysql-and-zookeeper', 'mysql', 'redis', 'zookeeper', 'embedded']) {
    test(`in ${name} opens whole, before the upgrade and after it`, async ({ scene }) => {
      const { fixture, flags } = await load(scene, name);
      // The layout and the datacenter are left out: the server takes them from the stores.
      const server = await scene.server(name === 'mysql-and-zookeeper' ? [...flags, ...REGION] : flags);
      const connection = scene.connect(server);
      const { ids, admin } = connection;
      const { keys } = fixture.keys.length > 0 ? await connection.call(admin, 'listKeys', {}) : { keys: [] };
      expect(keys).toMatchObject(fixture.keys.map(({ assignedIndex, ...settings }) => settings));

      const drawn = structuredClone(fixture.issued);
      const drawAndCheck = async () => {
        for (const { appkey, disabled, scrambled, assignedIndex } of fixture.keys) {
          const draw = connection.call(ids, 'nextIds', { appkey, count: 600 });
          if (disabled) await expect(draw).rejects.toThrow(/is disabled/);
          else drawn[appkey].push(...(await draw).ids);
          expect(new Set(drawn[appkey]).size).toBe(drawn[appkey].length);
          if (!disabled && !scrambled) expect(BigInt(drawn[appkey][5])).toBeGreaterThan(BigInt(assignedIndex));
        }
        for (const [id, counter] of Object.entries(fixture.unscrambled)) {
          expect(await connection.call(admin, 'unscramble', { appkey: 'coupon', id })).toMatchObject({ counter });
        }
        for (const [mode, origin] of Object.entries(fixture.origins)) {
          if (!origin) continue;
          const described = await connection.call(ids, 'describe', {
            mode: `MODE_${mode.toUpperCase()}`,
            appkey: 'order',
          });
          // An embedded store's identity held its inode, which this copy cannot share.
          const storeId = name === 'embedded' ? expect.stringContaining(origin.storeId.slice(0, 36)) : origin.storeId;
          expect(described.origin).toMatchObject({ ...origin, storeId });
        }
        if (!fixture.lastSnowflake) return;
        const { id } = await eventually(() => connection.call(ids, 'nextId', { mode: 'MODE_SNOWFLAKE' }));
        expect(BigInt(id)).toBeGreaterThan(BigInt(fixture.lastSnowflake));
      };
      await drawAndCheck();
      const upgraded = await runCli(['upgrade', ...flags]);
      expect(upgraded).toMatchObject({
        stderr: expect.stringMatching(/^(copied.*\n)*$/),
        stdout: expect.stringMatching(name === 'embedded' ? /nothing/ : /^Upgraded/),
      });
      await server.restart();
      await eventually(() => connection.call(ids, 'decode', { id: '1' }));
      await drawAndCheck();
    });
  }

  test("keeps an imported key below the IDs that are still Leaf's, and its worker range is not guessed", async ({
    scene,
  }) => {
    const { flags } = await load(scene, 'mysql-and-zookeeper');
    await expect(scene.server(flags)).rejects.toThrow(/no worker ID below 8: give its --worker-range/);
    const server = await scene.server([...flags, ...REGION]);
    const raised = await runCli(['keys', 'update', 'imported', '--max', '999999', '--addr', server.address]);
    expect(raised).toMatchObject({ code: 1, stderr: expect.stringMatching(/was imported, and the IDs above 105000/) });
  });

  test('still guards a key that a restore took from MySQL before the upgrade', async ({ scene }) => {
    const { flags, database, fixture } = await load(scene, 'mysql-and-zookeeper');
    await database.query(
      "DELETE FROM sequence WHERE appkey IN ('order', 'coupon'); DELETE FROM leafmint_settings WHERE appkey IN ('order', 'coupon')",
    );
    expect((await runCli(['upgrade', ...flags, ...REGION])).code).toBe(0);
    const at = ['--addr', (await scene.server(flags)).address];
    expect((await runCli(['keys', 'create', 'coupon', ...at])).stderr).toMatch(/other scramble settings/);
    expect((await runCli(['keys', 'create', 'order', ...at])).code).toBe(0);
    const { assignedIndex } = fixture.keys.find(({ appkey }) => appkey === 'order');
    expect(BigInt((await runCli(['next', 'order', ...at])).stdout)).toBeGreaterThan(BigInt(assignedIndex));
  });

  test('is refused where format 1 refused it, until a re-seed with every server stopped', async ({ scene }) => {
    const { flags, database, root, fixture } = await load(scene, 'mysql-and-zookeeper');
    const mysql = ['--mysql', database.url, ...REGION];
    const wiped = [...mysql, '--zookeeper', `${root}-wiped`];
    await expect(scene.server(mysql)).rejects.toThrow(/is used with ZooKeeper/);
    await expect(scene.server(['--zookeeper', root, ...REGION])).rejects.toThrow(
      /is the witness of a store of counters/,
    );
    await expect(scene.server([...flags, ...REGION, '--layout', 'js'])).rejects.toThrow(/records the layout/);
    await expect(scene.server(wiped)).rejects.toThrow(/wiped or restored/);
    expect((await runCli(['init', ...flags])).stderr).toMatch(/already hold a fleet/);
    expect((await runCli(['move', ...flags, '--to-witness', `zookeeper://${root}-next`])).stderr).toMatch(
      /leafmint upgrade/,
    );
    expect((await runCli(['reseed', ...wiped, '--datacenter', '1'])).stderr).toMatch(/add --all-stopped/);

    const reseeded = await runCli(['reseed', ...wiped, '--all-stopped', '--datacenter', '1']);
    expect(reseeded).toMatchObject({ code: 0, stdout: expect.stringContaining(fixture.origins.segment.storeId) });
    expect(reseeded.stdout).toMatch(/Snowflake IDs resume at/);
    const next = await runCli(['next', 'invoice', '--addr', (await scene.server(wiped)).address]);
    expect(BigInt(next.stdout)).toBe(BigInt(fixture.issued.invoice.at(-1)) + 1n);
  });

  test('in a copy of the embedded store is refused until it is re-seeded', async ({ scene }) => {
    const dataDir = tempDir('copy');
    await loadEmbedded(dataDir, true);
    await expect(scene.server([], { dataDir })).rejects.toThrow(/was copied, moved or restored/);
    expect((await runCli(['reseed', '--data-dir', dataDir, '--all-stopped'])).stdout).toMatch(/keys advance/);
    expect((await runCli(['next', 'order', '--addr', (await scene.server([], { dataDir })).address])).code).toBe(0);
  });
});
