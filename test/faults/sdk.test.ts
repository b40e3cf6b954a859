import { cpSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { type LeafmintServer, runCli } from '../support/leafmint.js';
import { tempDir } from '../support/temp.js';
import { allServe, expectNoError, MODES, type Scene, SharedStores, statusesOf, TIGHT, test } from './scene.js';

const stores = new SharedStores();

/** Pairs of servers that both have the key, and share no store. */
const STRANGERS = {
  'another database and tree': async (scene: Scene) => {
    const [first, second] = [
      await scene.server((await stores.fleet()).both),
      await scene.server((await stores.fleet()).both),
    ];
    for (const server of [first, second]) await scene.createKey(server, TIGHT);
    return [first, second];
  },
  'a re-seeded copy of the embedded store': async (scene: Scene) => {
    const first = await scene.server();
    await scene.createKey(first, TIGHT);
    await first.stop();
    const dataDir = tempDir('copy');
    cpSync(first.dataDir, dataDir, { recursive: true });
    expect((await runCli(['reseed', '--new-fleet', '--data-dir', dataDir])).code).toBe(0);
    return [await first.start(), await scene.server([], { dataDir })];
  },
};

describe.concurrent('the SDK', () => {
  for (const [difference, startPair] of Object.entries(STRANGERS)) {
    test(`refuses to mix in a server that turns up with ${difference}`, async ({ scene }) => {
      const [first, stranger] = (await startPair(scene)) as [LeafmintServer, LeafmintServer];
      await stranger.stop();
      const client = scene.client([first, stranger]);
      const loads = MODES.map((mode) => scene.sdkLoad(client, mode));
      await allServe(loads);
      expectNoError(...loads);

      await stranger.start();
      const refusals = await Promise.all(loads.map((load) => load.fails('FAILED_PRECONDITION', /different stores/)));
      await scene.expectNoRepeat();
      expect(statusesOf(...loads)).toEqual(['FAILED_PRECONDITION']);
      for (const { message } of refusals) expect(message).toContain(stranger.address);
    });
  }

  test('shows its callers no error while every server is restarted in turn, twice', async ({ scene }) => {
    const { both } = await stores.fleet();
    const servers = await Promise.all([scene.server(both), scene.server(both), scene.server(both)]);
    await scene.createKey(servers[0], TIGHT);
    const clients = [scene.client(servers), scene.client(servers)];
    const loads = clients.flatMap((client) => MODES.map((mode) => scene.sdkLoad(client, mode)));
    for (const server of [...servers, ...servers]) {
      await allServe(loads, 15);
      expect(await server.stop()).toBe(0);
      await server.start();
    }
    await allServe(loads);

    await scene.expectNoRepeat({ slowestMs: Math.max(...loads.map((load) => load.slowestMs)) });
    expectNoError(...loads);
    expect(await scene.workers(servers[0])).toHaveLength(3);
  });
});
