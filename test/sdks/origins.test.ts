import { expect, test } from 'vitest';
import { eventually } from '../support/eventually.js';
import { SNOWFLAKE } from './driver.js';
import { all, createKey, failureOf, fleetOf, repeatsIn, serve, times, useDrivers, using } from './rig.js';

const { openAll } = useDrivers();

const conflict = (words: string) => ({ code: 'FAILED_PRECONDITION', message: expect.stringContaining(words) });

test('servers that do not share a store are refused', async () => {
  const servers = await times(2, () => serve());
  await all(servers, (server) => createKey(server, { appkey: 'order' }));
  await all(await openAll(servers), async (client) => {
    for (const key of ['order', SNOWFLAKE]) {
      const failure = await failureOf(client.ids('next', key, 100_000));
      expect(failure).toMatchObject(conflict('different stores'));
      expect(repeatsIn(failure.results)).toBe(0);
    }
  });
});

test('an address that comes back on another store ends all keys, with their stock', async () => {
  const server = await serve();
  await all(['order', 'idle'], (appkey) => createKey(server, { appkey }));
  const clients = await openAll([server], { timeoutMs: 60_000 });
  await all(clients, (client) => all(['order', 'idle'], (key) => client.ids('next', key, 2)));

  await server.kill();
  await createKey(await serve({ port: server.port }), { appkey: 'order' });
  await all(clients, async (client) => {
    expect(await failureOf(client.ids('take', 'order', 100))).toMatchObject(conflict('two different stores'));
    expect(await failureOf(client.ids('next', 'idle'))).toMatchObject(conflict('two different stores'));
  });
});

test('a conflict shows even with a server that stands by, and gets no leases', async () => {
  const servers = await times(2, () => serve());
  await createKey(servers[0], { appkey: 'order', strict: true });
  const clients = await openAll(servers, { fleet: await all(servers, fleetOf) });
  await all(clients, (client) => client.ids('next', 'order', 3));

  await createKey(servers[1], { appkey: 'order', strict: true });
  await all(clients, async (client) => {
    const failure = await eventually(() => failureOf(client.ids('next', 'order')), { intervalMs: 500 });
    expect(failure).toMatchObject(conflict('different stores'));
  });
});

test('a client that knows its fleet never draws from another, even when its own is away', async () => {
  const [stranger, own] = await times(2, () => serve());
  await all([stranger, own], (server) => createKey(server, { appkey: 'order', strict: true }));
  await createKey(own, { appkey: 'only-ours' });
  const fleet = [` ${(await fleetOf(own)).toUpperCase()}`, 'another-region'];
  const clients = await openAll([stranger, own], { fleet });
  expect(repeatsIn((await all(clients, (client) => client.ids('next', 'order', 10))).flat())).toBe(0);
  await all(await openAll([stranger], { fleet }), async (client) => {
    expect(await failureOf(client.ids('next', 'only-ours'))).toMatchObject(conflict('belongs to fleet'));
  });

  await own.kill();
  await all(clients, async (client) => {
    for (const key of ['order', 'only-ours']) {
      expect(await failureOf(client.ids('next', key, 1, 1_000))).toMatchObject({ code: 'UNAVAILABLE' });
    }
  });
  const next = await using(stranger, (connection) => connection.call(connection.ids, 'nextId', { appkey: 'order' }));
  expect(next.id).toBe('1');
});

test('Snowflake IDs come from the region of the first address while it is well, and else from another', async () => {
  const region = (number: number) => serve({ args: ['--datacenter-bits', '2', '--datacenter', `${number}`] });
  const [near, far, otherLayout] = await Promise.all([region(2), region(1), serve()]);
  const clients = await openAll([near, far], { timeoutMs: 60_000 });
  const ids: bigint[] = [];
  const leasesOnlyFrom = ({ address }) =>
    all(clients, (client) =>
      eventually(async () => {
        const before = (await client.events('lease')).length;
        for (let round = 0; round < 4; round++) {
          await client.dropStock();
          ids.push(...(await client.ids('next', SNOWFLAKE)));
        }
        const used = (await client.events('lease')).slice(before).map((lease) => lease.address);
        expect([...new Set(used)], client.sdk).toEqual([address]);
      }),
    );

  await leasesOnlyFrom(near);
  await near.kill();
  await leasesOnlyFrom(far);
  await near.start();
  await leasesOnlyFrom(near);
  expect(repeatsIn(ids)).toBe(0);

  await all(await openAll([near, otherLayout]), (client) =>
    eventually(async () => {
      expect(await failureOf(client.ids('next', SNOWFLAKE))).toMatchObject(conflict('different Snowflake layouts'));
    }),
  );
});
