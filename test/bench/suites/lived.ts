import { BOTH_CORES, onCores } from '../cores.js';
import { overGrpc, overHttp, type Target, throughSdk } from '../drivers.js';
import type { Contender, Goal, Report } from '../report.js';
import type { Rig } from '../rig.js';
import { rate, SMALL } from './interfaces.js';

const KEYS = [{ appkey: 'order' }];
const ONE = { path: '/api/segment/get/order' };
const NEXT_ID = { method: 'NextId', request: KEYS[0] } as const;
const NEXT_ID_RATE = Number.parseInt(process.versions.node, 10) >= 24 ? 1.3 : 1.15;
const p99 = (atMost: number): Goal => ({ ratioOf: 'p99', atMost });

/** The calls that most callers make, on a server that has idled and then on one that has seen all kinds of call. */
export async function lived(report: Report, rig: Rig): Promise<void> {
  const server = await rig.server((await rig.fleet()).args, KEYS);
  const bareHttp = overHttp('bare node:http', await rig.bare('http'), ONE);
  const grpc = await rig.bare('grpc');
  const bareGrpc = overGrpc('bare grpc-js', grpc, NEXT_ID);
  const http = (name: string, mode: string) => overHttp(name, server, { path: `/api/${mode}/get/order` });

  async function singleCalls(when: string, modes: string[]): Promise<void> {
    for (const mode of modes) {
      await report.compare(http(`HTTP, one ${mode} ID, ${when}`, mode), bareHttp, [rate(0.93), p99(2), SMALL]);
      const request = { ...NEXT_ID.request, mode: `MODE_${mode.toUpperCase()}` };
      const nextId = overGrpc(`NextId, ${mode}, ${when}`, server, { ...NEXT_ID, request });
      await report.compare(nextId, bareGrpc, [rate(NEXT_ID_RATE), p99(0.5), SMALL]);
    }
  }

  // Each has been busy before it idles, and has met one burst of calls.
  const bursts = [server, grpc].map((target) => overGrpc('a burst', target, { ...NEXT_ID, inFlight: 2_000 }));
  for (const contender of [http('HTTP', 'segment'), bareHttp, ...bursts]) await contender.measure(2, true);
  await singleCalls('after idling', ['segment', 'snowflake']);

  await report.turn();
  const mixed = mixedTraffic(server);
  const { rssMb } = await mixed.measure(3, true);
  await singleCalls('after mixed traffic', ['segment']);

  const batches = {
    HTTP: overHttp('batches', server, { path: `${ONE.path}?count=100000`, connections: 1 }),
    gRPC: overGrpc('batches', server, { method: 'NextIds', request: { ...KEYS[0], count: 100_000 }, inFlight: 1 }),
  };
  for (const [transport, large] of Object.entries(batches)) {
    const alone = http('alone', 'segment');
    await report.compare(together(`HTTP, one ID, beside ${transport} batches of 100,000`, alone, large), alone, [
      p99(3),
    ]);
  }

  const earlier = { name: 'its first spell', measure: async () => ({ rssMb }) };
  await report.compare(mixed, earlier, [{ ratioOf: 'rssMb', atMost: 1.2 }, SMALL]);
}

/** The servers and the load share both cores. */
export async function processes(report: Report, rig: Rig): Promise<void> {
  const { args } = await rig.fleet();
  const one = await rig.server(args, KEYS, undefined, BOTH_CORES);
  const two = await rig.server([...args, '--processes', '2'], [], undefined, BOTH_CORES);
  const loads = {
    HTTP: (name: string, server: Target) => overHttp(name, server, ONE),
    NextId: (name: string, server: Target) => overGrpc(name, server, NEXT_ID),
  };
  for (const [transport, load] of Object.entries(loads)) {
    const ours = onBothCores(load(`${transport}, --processes 2`, two));
    await report.compare(ours, onBothCores(load('one process', one)), [rate(1.5)]);
  }
}

/** The size of the process that was started says nothing of those that serve, so it is left out. */
function onBothCores({ name, measure }: Contender): Contender {
  return {
    name,
    measure: async (...run) => ({ ...(await onCores(BOTH_CORES, () => measure(...run))), rssMb: undefined }),
  };
}

/** Runs all at once, and gives the sample of the first. */
function together(name: string, ...contenders: Contender[]): Contender {
  return { name, measure: async (...run) => (await Promise.all(contenders.map((each) => each.measure(...run))))[0] };
}

function mixedTraffic(server: Target): Contender {
  const request = (count: number) => ({ ...KEYS[0], count });
  const pagesAndFailures: Contender = {
    name: 'pages and failures',
    async measure(seconds) {
      const paths = [
        '/metrics',
        '/status.json',
        '/health',
        '/nowhere',
        '/api/segment/get/nobody',
        `${ONE.path}?count=0`,
      ];
      for (const endMs = performance.now() + seconds * 1_000; performance.now() < endMs; ) {
        for (const path of paths) await (await fetch(server.httpUrl + path)).arrayBuffer();
      }
      return { rssMb: server.rssMb() };
    },
  };
  return together(
    'Memory under mixed traffic',
    pagesAndFailures,
    overHttp('single IDs', server, { path: '/api/snowflake/get/any' }),
    overHttp('small batches', server, { path: `${ONE.path}?count=7`, connections: 8 }),
    overHttp('large batches', server, { path: `${ONE.path}?count=100000`, connections: 2 }),
    overGrpc('single calls', server, NEXT_ID),
    overGrpc('batches', server, { method: 'NextIds', request: request(10_000), inFlight: 4 }),
    overGrpc('streams', server, { method: 'StreamIds', request: request(3), inFlight: 4 }),
    overGrpc('UUIDs', server, { method: 'NextUuids', request: { version: 7, count: 10 }, inFlight: 4 }),
    throughSdk('leases', [server], 'next', 'order'),
  );
}
