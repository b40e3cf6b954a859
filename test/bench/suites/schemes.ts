import { startRedis } from '../../support/redis.js';
import { inProcess, overGrpc, overHttp, type Target, throughSdk } from '../drivers.js';
import type { Goal, Report } from '../report.js';
import type { Rig } from '../rig.js';

const KEYS = [{ appkey: 'plain' }, { appkey: 'strict', strict: true }, { appkey: 'scrambled', scramble: true }];

const TWO_MILLION = [{ figure: 'rate', atLeast: 2_000_000 }] satisfies Goal[];

export async function schemes(report: Report, rig: Rig): Promise<void> {
  const database = await rig.mariadb.createDatabase();
  const mysql = await rig.server(['--mysql', database.url, '--worker-id', 'mysql', '--witness', 'none'], KEYS);
  const redis = await rig.server(['--redis', rig.keep(await startRedis()).url], KEYS);
  const witnessed = await rig.server((await rig.fleet()).args, KEYS);
  const embedded = await rig.server([], KEYS);
  const http = (name, server, key) => overHttp(name, server, { path: `/api/segment/get/${key}` });

  const update = inProcess('one UPDATE an ID', 'update-loop.js', (seconds) => [database.url, seconds]);
  const times = (atLeast: number) => [{ ratioOf: 'rate', atLeast }] satisfies Goal[];
  await report.compare(http('Strict, 64 callers, HTTP', witnessed, 'strict'), update, times(4));
  await report.compare(throughSdk('Strict, 64 callers, SDK', [witnessed], 'crowd', 'strict', 64), update, times(4));
  await report.compare(
    throughSdk('Strict, 5,000 callers, SDK', [witnessed], 'crowd', 'strict', 5_000),
    update,
    times(80),
  );
  const oneWrite = inProcess("the slower store's one write", 'one-write.js', (seconds) => [
    database.url,
    rig.witness()[1],
    seconds,
  ]);
  const alone = overHttp('Strict, one caller, HTTP', witnessed, { path: '/api/segment/get/strict', connections: 1 });
  await report.compare(alone, oneWrite, times(0.77));
  const unary = { method: 'NextId', request: { appkey: 'strict' } } as const;
  await report.compare(overGrpc('Strict, 64 callers, NextId', witnessed, unary), update);
  await report.compare(http('Strict on MySQL with no witness, HTTP', mysql, 'strict'), update);
  await report.compare(http('Strict on Redis, HTTP', redis, 'strict'));
  await report.compare(http('Strict on the embedded store, HTTP', embedded, 'strict'));
  await report.compare(http('Plain on Redis, HTTP', redis, 'plain'));
  await scrambled(report, witnessed);

  await uuids(report, embedded);
  await report.compare(throughSdk('Snowflake with worker IDs in MySQL, SDK', [mysql], 'tryNext', '@snowflake'));
  for (const args of [
    ['--worker-id', '1000'],
    ['--layout', 'long'],
    ['--layout', 'js'],
  ]) {
    await report.compare(
      throughSdk(`Snowflake with ${args.join(' ')}, SDK`, [await rig.server(args)], 'tryNext', '@snowflake'),
    );
  }
}

export async function scrambled(report: Report, server: Target): Promise<void> {
  const one = (name, key) => overHttp(name, server, { path: `/api/segment/get/${key}` });
  await report.compare(one('Scrambled, HTTP', 'scrambled'), one('a plain key', 'plain'), [
    { ratioOf: 'rate', atLeast: 0.9 },
  ]);
  for (const way of ['tryNext', 'tryNextString']) {
    await report.compare(throughSdk(`Scrambled, SDK ${way}`, [server], way, 'scrambled'), undefined, TWO_MILLION);
  }
  for (const count of [1_000, 100_000]) {
    const http = { path: `/api/segment/get/scrambled?count=${count}`, idsPerReply: count, connections: 4 };
    await report.compare(overHttp(`Scrambled, HTTP batches of ${count}`, server, http), undefined, TWO_MILLION);
  }
  const alone = overHttp('alone', server, { path: '/api/segment/get/plain', connections: 4 });
  const large = overHttp('large', server, { path: '/api/segment/get/scrambled?count=100000', connections: 1 });
  const measure = async (seconds, warmUp) =>
    (await Promise.all([alone.measure(seconds, warmUp), large.measure(seconds, warmUp)]))[0];
  await report.compare({ name: 'HTTP, one ID, beside scrambled batches of 100,000', measure }, alone, [
    { ratioOf: 'p99' },
  ]);
  for (const count of [1_000, 10_000]) {
    const grpc = { method: 'NextIds', request: { appkey: 'scrambled', count } } as const;
    await report.compare(overGrpc(`Scrambled, NextIds of ${count}`, server, grpc), undefined, TWO_MILLION);
  }
}

export async function uuids(report: Report, server: Target): Promise<void> {
  for (const version of [1, 4, 7]) {
    for (const count of [100, 5_000]) {
      const load = { method: 'NextUuids', request: { version, count } } as const;
      const goals = version > 1 && count > 100 ? TWO_MILLION : undefined;
      await report.compare(overGrpc(`UUID version ${version}, NextUuids of ${count}`, server, load), undefined, goals);
    }
  }
}
