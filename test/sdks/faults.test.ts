import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { findDisorder } from '../chaos/checks.js';
import type { Run } from '../chaos/journal.js';
import { eventually } from '../support/eventually.js';
import type { LeafmintServer } from '../support/leafmint.js';
import { SNOWFLAKE } from './driver.js';
import { all, createKey, failureOf, MAX_ID, repeatsIn, serve, useDrivers } from './rig.js';

const { openAll } = useDrivers();

/** Freezes a server at a moment when it does not hold the lock of the store that it shares with another. */
function freezeBeside(server: LeafmintServer, other: LeafmintServer): Promise<void> {
  return eventually(async () => {
    server.freeze();
    const written = createKey(other);
    if (await Promise.race([written, sleep(2_000)])) return;
    server.thaw();
    throw new Error(`the store was locked, and ${await written} had to wait`);
  });
}

test('a crash, a freeze and a rolling restart cost no caller an error, a repeat or the order of a strict key', async () => {
  const first = await serve();
  const servers = [first, await serve({ dataDir: first.dataDir }), await serve({ dataDir: first.dataDir })];
  // Doubles are 1,024 apart here, so any rounding shows as repeats.
  const plain = await createKey(first, { start: `${MAX_ID - 1_000_000_000n}`, maxStep: '1000' });
  const strict = await createKey(first, { strict: true });
  const clients = await openAll(servers, { timeoutMs: 60_000 });

  let drawing = true;
  const failures: string[] = [];
  const lanes = clients.flatMap((client) =>
    [plain, plain, strict, SNOWFLAKE].map((key) => ({ client, key, calls: 0, ids: [] as bigint[] })),
  );
  const strictRuns: Run[] = [];
  const done = all(lanes, async (lane) => {
    const { client, key } = lane;
    for (; drawing; lane.calls++) {
      const calledNs = process.hrtime.bigint();
      const ids = await client.ids(lane.calls % 2 ? 'take' : 'next', key, key === strict ? 2 : 100).catch((error) => {
        failures.push(error.message);
        return [];
      });
      const returnedNs = process.hrtime.bigint();
      lane.ids.push(...ids);
      if (key === strict) strictRuns.push(...ids.map((id) => ({ first: id, last: id, calledNs, returnedNs })));
      await sleep(40);
    }
  });
  const progress = () => {
    const goals = lanes.map(({ calls }) => calls + 6);
    return eventually(() => lanes.every(({ calls }, at) => calls >= goals[at]), { timeoutMs: 60_000 });
  };
  try {
    await progress();
    await servers[0].kill();
    await progress();
    await servers[0].start();
    await freezeBeside(servers[1], servers[2]);
    await progress();
    servers[1].thaw();
    for (const server of servers) {
      await server.restart();
      await progress();
    }
  } finally {
    drawing = false;
    await done;
  }

  expect(failures).toEqual([]);
  for (const key of [plain, strict, SNOWFLAKE]) {
    expect(repeatsIn(lanes.filter((lane) => lane.key === key).flatMap(({ ids }) => ids))).toBe(0);
  }
  expect(findDisorder(strictRuns)).toEqual([]);
});

test('a frozen server is tried once and then passed over, and is used again when it thaws', async () => {
  const well = await serve();
  const frozen = await serve({ dataDir: well.dataDir });
  const key = await createKey(well, { strict: true });
  const clients = await openAll([frozen, well], { timeoutMs: 60_000 });
  const leasesOf = async (client) => (await client.events('lease')).filter((one) => one.address === frozen.address);
  const comesToUseIt = async (client) => {
    const before = (await leasesOf(client)).length;
    const usesIt = async () => (await client.ids('next', key)) && (await leasesOf(client)).length > before;
    await eventually(usesIt, { intervalMs: 300, timeoutMs: 60_000 });
  };
  await all(clients, comesToUseIt);

  await freezeBeside(frozen, well);
  await all(clients, async (client) => {
    await client.ids('next', key, 40);
    expect((await client.events('failure')).filter(({ address }) => address === frozen.address)).toHaveLength(1);
  });

  frozen.thaw();
  await all(clients, comesToUseIt);
});

test('with no server, callers use up the stock and then learn the cause, and all is well when one is back', async () => {
  const server = await serve();
  const key = await createKey(server);
  const clients = await openAll([server]);
  const before = await all(clients, (client) => client.ids('next', key));

  await server.kill();
  const failures = await all(clients, (client) => failureOf(client.ids('next', key, 100, 1_500)));
  for (const { code, message, results } of failures) {
    expect({ code, message }).toEqual({ code: 'UNAVAILABLE', message: expect.stringContaining(server.address) });
    expect(results).toHaveLength(31);
  }

  const waiting = all(clients, (client) => client.ids('next', key, 100, 60_000));
  await server.start();
  expect(repeatsIn([...before, ...failures.map(({ results }) => results), ...(await waiting)].flat())).toBe(0);
});

test('a call ends at its own deadline or at the default one, and closing ends the rest', async () => {
  const server = await serve();
  const key = await createKey(server, { strict: true });
  const clients = await openAll([server], { timeoutMs: 200 });
  await all(clients, (client) => client.ids('next', key, 1, 60_000));

  server.freeze();
  await all(clients, async (client) => {
    const [patient, ...hasty] = [600_000, 100, undefined].map((ms) => failureOf(client.ids('next', key, 1, ms)));
    for (const failure of hasty) expect(await failure).toMatchObject({ code: 'DEADLINE_EXCEEDED' });
    await client.close();
    for (const failure of [patient, ...[key, 'new', SNOWFLAKE].map((name) => failureOf(client.ids('next', name)))]) {
      expect(await failure).toMatchObject({ code: 'CANCELLED' });
    }
  });
});

test('a call that is cancelled takes no IDs, and leaves no waiter behind to take any', async () => {
  const server = await serve();
  const clients = (await openAll([server], { timeoutMs: 60_000 })).filter(({ sdk }) => sdk !== 'Python');
  const keys = new Map(await all(clients, async (client) => [client, await createKey(server)] as const));
  await all(clients, (client) => client.ids('next', keys.get(client)));

  server.freeze();
  for (const failure of await all(clients, (client) => failureOf(client.cancelledTake(keys.get(client), 100)))) {
    expect(failure).toMatchObject({ code: 'CANCELLED' });
  }
  server.thaw();
  await all(clients, async (client) => {
    await eventually(async () => {
      const { leases, leased, stock } = await client.stats(keys.get(client));
      expect({ isRefilled: leases > 1, stock }).toEqual({ isRefilled: true, stock: leased - 1 });
    });
  });
});

test('a lease that was under way when the stock was dropped is never used', async () => {
  const server = await serve();
  const clients = await openAll([server]);
  const keys = new Map(await all(clients, async (client) => [client, await createKey(server)] as const));
  await all(clients, (client) => client.ids('next', keys.get(client)));

  server.freeze();
  await all(clients, async (client) => {
    await client.ids('next', keys.get(client), 20);
    await sleep(100);
    await client.dropStock();
  });
  server.thaw();
  await all(clients, async (client) => {
    await eventually(async () => (await client.stats(keys.get(client))).leases === 2);
    const { leased } = await client.stats(keys.get(client));
    expect((await client.ids('next', keys.get(client)))[0]).toBeGreaterThan(leased);
  });
});
