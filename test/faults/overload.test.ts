import { once } from 'node:events';
import { constants } from 'node:http2';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { eventually } from '../support/eventually.js';
import { LOOPBACK } from '../support/ports.js';
import { scrape } from '../support/watching.js';
import { BareCaller, endOf, framed } from './bare-caller.js';
import { single } from './load.js';
import { allServe, expectNoError, KEY, type Scene, SharedStores, test } from './scene.js';

const stores = new SharedStores();
const CALLS = 100_000;
const LARGEST_BATCH = 100_000;
/** A node that needs more dies. With no cap, V8 lets garbage grow to a share of the machine's memory. */
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=320' };
const MAX_RSS_MB = 512;
/** Each of their IDs takes a fetch of its own. */
const SLOW_KEYS = Array.from({ length: 10 }, (_, at) => `slow-${at}`);

function times<T>(count: number, make: (at: number) => T): T[] {
  return Array.from({ length: count }, (_, at) => make(at));
}

/** A node with well-behaved callers, and a watch on its memory. */
async function nodeWithBystanders(scene: Scene) {
  const mysql = await scene.proxy(stores.mariadb);
  const { both, database } = await stores.fleet({ mysqlPort: mysql.port });
  const server = await scene.server(both, { env: SMALL_HEAP });
  await scene.createKey(server, { step: 1_000_000_000 });
  for (const appkey of SLOW_KEYS) await scene.createKey(server, { appkey, step: 1, maxStep: 1 });
  const bystanders = scene.bothLoads(server);
  await allServe(bystanders);
  const rssMb = { before: Math.round(server.rssMb()), peak: 0 };
  const sampler = setInterval(() => {
    rssMb.peak = Math.max(rssMb.peak, Math.round(server.rssMb()));
  }, 250);
  scene.atEnd(() => clearInterval(sampler));

  const issued = async () => (await scrape(server))['leafmint_ids_issued_total{mode="segment"}'] as number;
  return {
    mysql,
    metrics: () => scrape(server),
    async issuedOfSlowKeys() {
      const [row] = await database.query('SELECT SUM(assigned_index) AS ids FROM `sequence` WHERE appkey <> ?', [KEY]);
      return Number(row?.ids);
    },
    async caller() {
      const caller = await BareCaller.connect(server.address);
      scene.atEnd(() => caller.close());
      return caller;
    },
    /** Sends the same request many times on one connection, and reads nothing. */
    async pipeline(path: string, requests: number) {
      const socket = connect(server.httpPort, LOOPBACK).pause();
      scene.atEnd(() => socket.destroy());
      await once(socket, 'connect');
      socket.on('error', () => {}).write(`GET ${path} HTTP/1.1\r\nHost: ${LOOPBACK}\r\n\r\n`.repeat(requests));
      return socket;
    },
    /** Waits until only the bystanders are drawing, and gives the number of IDs issued. */
    stalled: () =>
      eventually(async () => {
        const before = await issued();
        await sleep(1_000);
        expect((await issued()) - before).toBeLessThan(3_000);
        return before;
      }),
    async expectUnharmed(figures: object) {
      await allServe(bystanders);
      const connection = scene.connect(server);
      const { ids } = await connection.call(connection.ids, 'nextIds', { appkey: KEY, count: LARGEST_BATCH });
      scene.record('segment', ids.map(single));
      const slowestMs = Math.max(...bystanders.map((load) => load.slowestMs));
      await scene.expectNoRepeat({ ...figures, rssMb, slowestMs });
      expectNoError(...bystanders);
      expect(rssMb.peak).toBeLessThan(MAX_RSS_MB);
    },
  };
}

test.for([1, LARGEST_BATCH])('a stream that is never read is stalled, at a count of %i', async (count, { scene }) => {
  const node = await nodeWithBystanders(scene);
  const stream = (await node.caller()).open('StreamIds');
  const thousand = Buffer.concat(times(1_000, () => framed({ appkey: KEY, count })));
  for (const requests of times(1_000, () => thousand)) stream.write(requests);

  const issued = await node.stalled();
  await node.expectUnharmed({ issued });
  expect(issued).toBeGreaterThan(5_000);
  expect(issued, 'of a million replies').toBeLessThan(500_000);
  expect(stream.writableLength).toBeGreaterThan(0);
});

test('of 20,000 calls that wait for a slow store, the excess is refused, and others are served', async ({ scene }) => {
  const node = await nodeWithBystanders(scene);
  const callers = await Promise.all(times(SLOW_KEYS.length, node.caller));
  const requests = SLOW_KEYS.map((appkey) => framed({ appkey, count: 1 }));
  node.mysql.delay(100);
  const ends = { answered: 0, refused: 0 };
  const send = async (caller: BareCaller, request: Buffer) => {
    const call = caller.open('NextIds').end(request);
    if ((await endOf(call)) === 'OK') ends.answered++;
    if (call.rstCode === constants.NGHTTP2_REFUSED_STREAM) ends.refused++;
  };
  for (let sent = 0; sent < 20_000; sent += 100 * callers.length) {
    for (const [at, caller] of callers.entries()) times(100, () => send(caller, requests[at]));
    await Promise.all(callers.map((caller) => caller.flush()));
  }

  const { leafmint_waiting_calls: waiting } = await node.metrics();
  await node.expectUnharmed({ ...ends, waiting });
  expect(waiting).toBeLessThan(12_000);
  expect(ends.refused).toBeGreaterThan(0);
  expect(ends.answered).toBeGreaterThan(0);

  // The connections get their room back once the crowd has gone.
  for (const caller of callers.slice(1)) caller.close();
  await eventually(() => expect(callers[0].maxCalls).toBe(10_000));
});

test('100,000 calls that are cancelled while they wait leave nothing behind', async ({ scene }) => {
  const node = await nodeWithBystanders(scene);
  const request = framed({ appkey: SLOW_KEYS[0], count: 1 });
  const patient = await node.caller();
  const ask = () => endOf(patient.open('NextIds').end(request));
  expect(await ask()).toBe('OK');
  node.mysql.delay(100);
  // Node's HTTP/2 ends a connection that cancels more than 1,000 calls in a burst, so each makes fewer.
  for (let sent = 0; sent < CALLS; sent += 500) {
    const caller = await node.caller();
    const calls = times(500, () => caller.open('NextIds').end(request));
    await caller.flush();
    for (const call of calls) call.close(constants.NGHTTP2_CANCEL);
  }
  node.mysql.heal();

  // Had they stayed in the key's queue, this call would be refused, or wait behind them all.
  expect(await ask()).toBe('OK');
  const issued = await node.issuedOfSlowKeys();
  await node.expectUnharmed({ issued });
  expect(issued).toBeLessThan(1_000);
});

test('2,000 gRPC replies of 100,000 IDs that are never read take bounded memory', async ({ scene }) => {
  const node = await nodeWithBystanders(scene);
  const request = framed({ appkey: KEY, count: LARGEST_BATCH });
  for (const caller of await Promise.all(times(4, node.caller))) times(500, () => caller.open('NextIds').end(request));

  const issued = await node.stalled();
  await node.expectUnharmed({ issued });
  expect(issued).toBeGreaterThan(10 * LARGEST_BATCH);
});

test.for([
  ['single IDs', '', 300_000],
  ['100,000 IDs', `?count=${LARGEST_BATCH}`, 2_000],
] as const)('HTTP requests for %s, pipelined and never read, are stalled', async ([, query, requests], { scene }) => {
  const node = await nodeWithBystanders(scene);
  await Promise.all(times(4, () => node.pipeline(`/api/segment/get/${KEY}${query}`, requests)));

  const issued = await node.stalled();
  await node.expectUnharmed({ issued });
  expect(issued).toBeGreaterThan(10_000);
  expect(issued).toBeLessThan(query ? 200 * LARGEST_BATCH : requests);
});
