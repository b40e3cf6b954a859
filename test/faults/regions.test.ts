import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { repeatsIn } from '../client/fixtures.js';
import { eventually } from '../support/eventually.js';
import { runCli } from '../support/leafmint.js';
import { startMariadb } from '../support/mariadb.js';
import { startRedis } from '../support/redis.js';
import { buildRelease } from '../upgrade/released.js';
import { test } from './scene.js';

const region = (index: number) => ['--datacenter-bits', '1', '--datacenter', String(index)];
const regionOf = (sequence: bigint) => Number((sequence / 1_000n) % 2n);

const KEYS = [
  { appkey: 'plain', step: 100, maxStep: 100 },
  { appkey: 'strict', strict: true },
  { appkey: 'scrambled', scramble: true, step: 100, maxStep: 100 },
  { appkey: 'dated', format: 'ORD{yyyy}{MM}{dd}-{seq:9}', step: 100, maxStep: 100 },
];

describe.concurrent('two regions', () => {
  test("one region's stores are destroyed under load, and no caller sees an error or a repeat", async ({ scene }) => {
    const [mariadb, redis] = await Promise.all([scene.own(startMariadb()), scene.own(startRedis())]);
    const database = await mariadb.createDatabase();
    const [near, far] = await Promise.all([
      scene.server(['--mysql', database.url, '--witness', redis.url, ...region(0)]),
      scene.server(region(1)),
    ]);
    for (const key of KEYS) for (const server of [near, far]) await scene.createKey(server, key);
    await database.query("INSERT INTO `sequence` (appkey) VALUES ('by-hand')");
    await scene.createKey(far, { appkey: 'by-hand' });

    const clients = [scene.client([near, far]), scene.client([near, far]), scene.client([far, near])];
    const drawn = new Map([...KEYS.map(({ appkey }) => appkey), 'by-hand'].map((key) => [key, clients.map(() => [])]));
    const errors = [];
    let running = true;
    const callers = [...drawn].flatMap(([key, lists]) =>
      clients.map(async (client, at) => {
        while (running) {
          const taking = client.segment(key).take(100, { timeoutMs: 60_000 });
          await taking.then(
            (ids) => lists[at].push(...ids),
            (error) => errors.push(error),
          );
          await sleep(20);
        }
      }),
    );
    /** The regions that the two clients which prefer the first have had each key from. */
    const sources = () =>
      [...drawn.values()].flatMap((lists) =>
        lists.slice(0, 2).map((ids) => [...new Set(ids.map((id) => regionOf(id % 10n ** 9n)))].join()),
      );
    const allFrom = (regions: string) => () => expect(sources()).toEqual(sources().map(() => regions));
    try {
      await eventually(() => [...drawn.values()].flat().every(({ length }) => length > 2_000), { timeoutMs: 90_000 });
      expect(sources().every((regions) => regions.startsWith('0'))).toBe(true);
      for (const store of [mariadb, redis]) {
        await store.kill();
        rmSync(store.dataDir, { recursive: true });
      }
      await eventually(allFrom('0,1'), { timeoutMs: 120_000, intervalMs: 500 });
    } finally {
      running = false;
      await Promise.all(callers);
    }
    expect(errors).toEqual([]);
    for (const [key, lists] of drawn) expect(repeatsIn(lists.flat()), key).toBe(0);
  }, 240_000);

  test('a client refuses a key whose definitions differ, and goes on with the others', async ({ scene }) => {
    const servers = await Promise.all([scene.server(region(0)), scene.server(region(1))]);
    for (const [at, server] of servers.entries()) {
      await scene.createKey(server, { appkey: 'bill', format: `B{seq:${6 + at}}` });
      await scene.createKey(server, { appkey: 'order', step: 10 + at });
    }
    const client = scene.client(servers);
    await eventually(() => expect(client.segment('bill').next()).rejects.toThrow('different definitions of a key'));
    expect(await client.segment('order').next()).toBe(1n);
  });

  test('a key of format 1 keeps its IDs, the doctor names it, and one command makes it regional', async ({ scene }) => {
    const [release, redis] = await Promise.all([buildRelease(), scene.own(startRedis())]);
    const flags = ['--redis', redis.url, '--worker-id', '7', ...region(1)];
    const old = await scene.own(release.serve(flags));
    await scene.createKey(old, { appkey: 'order' });
    await old.stop();

    const server = await scene.server(flags, { dataDir: old.dataDir });
    const onStores = (command: string) => runCli([command, ...flags, '--data-dir', old.dataDir]);
    const next = async (key: string) => (await fetch(`${server.httpUrl}/api/segment/get/${key}`)).text();
    await expect(scene.createKey(server, { appkey: 'bill', format: '{seq:6}' })).rejects.toThrow('leafmint upgrade');
    await scene.createKey(server, { appkey: 'meanwhile' });
    expect(await onStores('upgrade')).toMatchObject({ code: 0 });
    await scene.createKey(server, { appkey: 'later' });
    expect([await next('order'), await next('meanwhile'), await next('later')]).toEqual(['1', '1', '1000']);
    expect((await onStores('doctor')).stdout).toMatch(/not regional, .*: "meanwhile", "order"\n/);

    const made = await runCli(['keys', 'regionalize', 'order', '--above', '50000', '--addr', server.address]);
    expect(made.stdout).toMatch(/region +1 of 2\nregional-above +50000/);
    expect(await next('order')).toBe('51000');
    expect((await onStores('doctor')).stdout).toMatch(/not regional, .*: "meanwhile"\n/);
  }, 400_000);
});
