import { startRedis } from '../../support/redis.js';
import { inProcess, overGrpc, overHttp, throughSdk } from '../drivers.js';
import type { Report } from '../report.js';
import type { Rig } from '../rig.js';

const KEYS = [{ appkey: 'plain' }, { appkey: 'strict', strict: true }, { appkey: 'scrambled', scramble: true }];

export async function schemes(report: Report, rig: Rig): Promise<void> {
  const database = await rig.mariadb.createDatabase();
  const mysql = await rig.server(['--mysql', database.url, '--worker-id', 'mysql'], KEYS);
  const redis = await rig.server(['--redis', rig.keep(await startRedis()).url], KEYS);
  const witnessed = await rig.server((await rig.fleet()).args, KEYS);
  const embedded = await rig.server([], KEYS);
  const http = (name, server, key) => overHttp(name, server, { path: `/api/segment/get/${key}` });

  const update = inProcess('one UPDATE an ID', 'update-loop.js', (seconds) => [database.url, seconds]);
  const twice = [{ ratioOf: 'rate', atLeast: 2 }] as const;
  await report.compare(http('Strict on MySQL, HTTP', mysql, 'strict'), update, [...twice]);
  await report.compare(throughSdk('Strict on MySQL, SDK', [mysql], 'crowd', 'strict', 64), update, [...twice]);
  const unary = { method: 'NextId', request: { appkey: 'strict' } } as const;
  await report.compare(overGrpc('Strict on MySQL, NextId', mysql, unary), update);
  await report.compare(http('Strict on MySQL and ZooKeeper, HTTP', witnessed, 'strict'), update);
  await report.compare(http('Strict on Redis, HTTP', redis, 'strict'));
  await report.compare(http('Strict on the embedded store, HTTP', embedded, 'strict'));
  await report.compare(http('Plain on Redis, HTTP', redis, 'plain'));
  await report.compare(http('Scrambled, HTTP', mysql, 'scrambled'));
  await report.compare(throughSdk('Scrambled, SDK', [mysql], 'crowd', 'scrambled', 64));

  for (const version of [1, 4, 7]) {
    const load = { method: 'NextUuids', request: { version, count: 100 } } as const;
    await report.compare(overGrpc(`UUID version ${version}, NextUuids of 100`, embedded, load));
  }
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
