import { startFaultProxy } from '../../support/fault-proxy.js';
import { overHttp, type Target } from '../drivers.js';
import type { Contender, Report } from '../report.js';
import { createKeys, type Rig, startProgram } from '../rig.js';
import { SMALL } from './interfaces.js';

const KEEPS_ITS_RATE = { ratioOf: 'rate', atLeast: 0.8 } as const;
const WIDE_PATH = '/api/segment/get/key-{n}';

/** Each run takes a new key, since a settled one refills only every few minutes. */
export async function refills(report: Report, rig: Rig): Promise<void> {
  const proxy = await startFaultProxy(rig.mariadb.port);
  const [near, far] = [await rig.fleet(), await rig.fleet()];
  const local = await rig.server(near.args);
  const distant = await rig.server([...far.args, '--mysql', far.database.urlVia(proxy.port)]);
  proxy.delay(25);

  let keys = 0;
  const steady = (name: string, server: Target, limits: object): Contender => ({
    name,
    async measure(seconds, warmUp) {
      const appkey = `refilled-${++keys}`;
      await createKeys(server, [{ appkey, ...limits }]);
      const load = overHttp(name, server, { path: `/api/segment/get/${appkey}` });
      await load.measure(1, warmUp);
      return load.measure(seconds, warmUp);
    },
  });
  const cases = { 'default steps': {}, 'a refill every 50,000 IDs': { step: 50_000, maxStep: 50_000 } };
  for (const [name, limits] of Object.entries(cases)) {
    const goals = [{ ratioOf: 'p999', atMost: 1.2 }] as const;
    await report.compare(steady(`MySQL 50 ms away, ${name}`, distant, limits), steady('local', local, limits), [
      ...goals,
    ]);
  }
  await proxy.stop();
}

export async function width(report: Report, rig: Rig): Promise<void> {
  const { args } = await rig.fleet();
  const server = await rig.server(args, [{ appkey: 'order' }]);
  const path = '/api/segment/get/order';
  const narrow = overHttp('one key, 64 connections', server, { path });
  const crowd = { path, connections: 1_000 };
  const crowded = overHttp('1,000 connections', server, crowd);
  await report.compare(crowded, narrow, [KEEPS_ITS_RATE]);
  await report.compare(crowded, overHttp('bare node:http, 1,000 connections', await rig.bare('http'), crowd));

  if (report.wants('idle SDK')) {
    const other = await rig.server(args);
    const clients = rig.keep(await startProgram('idle-clients.js', [other.address, 'order', '1000']));
    await report.compare(overHttp('Beside 1,000 idle SDK clients', other, { path }), narrow);
    await Promise.all([clients.kill(), other.kill()]);
  }

  if (report.wants('100,000 active keys')) {
    const wide = await wideServer(rig, 100_000);
    await drawFromEach(wide, 100_000, 1);
    await report.compare(overHttp('100,000 active keys', wide, { path: WIDE_PATH, keys: 100_000 }), narrow);
  }
}

export async function burst(report: Report, rig: Rig): Promise<void> {
  if (!report.wants('10,000 active keys')) return;
  const keys = 10_000;
  const [wide, other] = [await wideServer(rig, keys), await wideServer(rig, 1)];
  const narrow = overHttp('one key', other, { path: WIDE_PATH });
  const across = (name: string) => overHttp(name, wide, { path: WIDE_PATH, keys });
  await report.turn();
  // Each key's first 1,000 IDs run low after 100, and its next fetch lasts for minutes.
  await drawFromEach(wide, keys, 90);
  await report.compare(across('10,000 active keys, all refilling at once'), narrow, [KEEPS_ITS_RATE]);
  await drawFromEach(wide, keys, 200);
  await report.compare(across('10,000 active keys'), narrow, [KEEPS_ITS_RATE, SMALL]);
}

async function wideServer(rig: Rig, keys: number): Promise<Target> {
  const { database, args } = await rig.fleet();
  const server = await rig.server(args);
  await database.query(`INSERT INTO \`sequence\` (appkey) SELECT CONCAT('key-', seq) FROM seq_0_to_${keys - 1}`);
  return server;
}

/** The first request for a key waits for its stores, and is not what is timed. */
async function drawFromEach(server: Target, keys: number, ids: number): Promise<void> {
  const load = overHttp('opening keys', server, { path: WIDE_PATH, keys, connections: 256 });
  for (let seconds = 2, drawn = 0; drawn < keys * ids; ) {
    const replies = (await load.measure(seconds, false)).rate * seconds;
    // Every run starts from the first key, so one that does not reach the last is made longer.
    if (replies < keys) seconds *= 2;
    else drawn += replies;
  }
}
