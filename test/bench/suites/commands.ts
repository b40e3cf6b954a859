import { CLI_PATH } from '../../support/leafmint.js';
import { onServerCore, outputOf } from '../cores.js';
import { type Contender, median, type Report } from '../report.js';
import type { Rig } from '../rig.js';

const RUNS = 5;

async function timeMs(action: () => Promise<unknown>): Promise<number> {
  const startedMs = performance.now();
  await action();
  return performance.now() - startedMs;
}

async function nodeMs(args: string[]): Promise<number> {
  const timesMs = [];
  for (let run = 0; run < RUNS; run++) timesMs.push(await timeMs(() => outputOf(process.execPath, args)));
  return median(timesMs);
}

/** What starting a server and running the command cost. Times are in the p50 column. */
export async function commands(report: Report, rig: Rig): Promise<void> {
  const keys = [{ appkey: 'order' }];
  const servers = {
    embedded: await rig.server([], keys),
    'MySQL and ZooKeeper': await rig.server((await rig.fleet()).args, keys),
  };
  for (const [stores, server] of Object.entries(servers)) {
    const firstIds = async () => {
      await server.start();
      for (const mode of ['segment', 'snowflake'])
        await outputOf('curl', ['-sf', `${server.httpUrl}/api/${mode}/get/order`]);
    };
    const measure = async () => {
      await server.stop();
      return { p50: await onServerCore(() => timeMs(firstIds)), rssMb: server.rssMb() };
    };
    await report.compare({ name: `Start to first IDs, ${stores}`, measure }, undefined, [
      { figure: 'p50', atMost: 1_000 },
    ]);
  }

  const addr = ['--addr', servers.embedded.address];
  const health = {
    name: 'leafmint health',
    measure: async () => ({ p50: await nodeMs([CLI_PATH, 'health', ...addr]) }),
  };
  const allowance: Contender = {
    name: '3 × node -e 0, plus loading grpc-js',
    async measure() {
      const bareMs = await nodeMs(['-e', '0']);
      return { p50: 3 * bareMs + ((await nodeMs(['-e', 'require("@grpc/grpc-js")'])) - bareMs) };
    },
  };
  await report.compare(health, allowance, [{ ratioOf: 'p50', atMost: 1 }]);

  for (const [what, count] of [
    ['order', 1],
    ['order', 10_000_000],
    ['--snowflake', 4_000_000],
  ] as const) {
    const pipeline = [
      '-c',
      '"$@" | wc -l',
      'sh',
      process.execPath,
      CLI_PATH,
      'next',
      what,
      '-n',
      String(count),
      ...addr,
    ];
    const measure = async () => {
      const tookMs = await timeMs(async () => {
        const lines = Number(await outputOf('sh', pipeline));
        if (lines !== count) throw new Error(`leafmint next printed ${lines} of ${count} IDs`);
      });
      return { rate: (count * 1_000) / tookMs, p50: tookMs };
    };
    await report.compare({ name: `leafmint next ${what} -n ${count}`, measure });
  }
}
