// Has the release that stored format 1 fill each kind of store, and saves them with what it issued from them.
// Run it with `npx tsx test/upgrade/make-fixtures.ts`, only to add a case: the files stand for what users have stored.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/eventually.js';
import { startMariadb } from '../support/mariadb.js';
import { startRedis } from '../support/redis.js';
import { startZooKeeper } from '../support/zookeeper.js';
import { dumpEmbedded, dumpMysql, dumpRedis, dumpZooKeeper, FIXTURES } from './dumps.js';
import { buildRelease } from './released.js';

const KEYS = [
  [
    'order',
    '--start',
    '100',
    '--max',
    '9007199254740991',
    '--step',
    '50',
    '--max-step',
    '500',
    '--description',
    "it's 绿",
  ],
  ['invoice', '--strict', '--start', '4611686018427387904'],
  ['coupon', '--scramble', '--start', '100000000', '--max', '999999999'],
  ['订单.v2'],
  ['retired'],
];

const [release, mariadb, zookeeper, redis] = await Promise.all([
  buildRelease(),
  startMariadb(),
  startZooKeeper(),
  startRedis(),
]);

async function cli(...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await release.cli(args);
  if (code !== 0) throw new Error(stderr);
  return stdout.trim();
}

/** The server is killed in the end, so that its worker ID stays reserved. */
async function use(flags: string[], { segments = true, snowflake = true, before = async () => {} } = {}) {
  const server = await release.serve(flags);
  const at = ['--addr', server.address];
  const issued = {};
  let [keys, unscrambled] = [[], {}];
  if (segments) {
    for (const key of KEYS) await cli('keys', 'create', ...key, ...at);
    await before();
    await cli('keys', 'advance', '订单.v2', '--to', '70000', ...at);
    for (const { appkey } of JSON.parse(await cli('keys', 'list', '--json', ...at))) {
      issued[appkey] = (await cli('next', appkey, '-n', '5', ...at)).split('\n');
    }
    await cli('keys', 'update', 'retired', '--disable', ...at);
    unscrambled = Object.fromEntries(
      await Promise.all(issued.coupon.map(async (id) => [id, await cli('keys', 'unscramble', 'coupon', id, ...at)])),
    );
    keys = JSON.parse(await cli('keys', 'list', '--json', ...at));
  }
  const lastSnowflake = snowflake ? await eventually(() => cli('next', '--snowflake', ...at)) : undefined;
  const connection = new release.sdk.Connection(server.address);
  const originOf = async (mode: string) =>
    (await connection.call(connection.ids, 'describe', { mode, appkey: 'order' })).origin;
  const origins = {
    segment: segments && (await originOf('MODE_SEGMENT')),
    snowflake: snowflake && (await originOf('MODE_SNOWFLAKE')),
  };
  connection.close();
  await server.kill();
  return { dataDir: server.dataDir, seen: { keys, issued, unscrambled, lastSnowflake, origins } };
}

function save(name: string, fixture: object): void {
  writeFileSync(join(FIXTURES, `${name}.json`), `${JSON.stringify(fixture, null, 2)}\n`);
}

mkdirSync(FIXTURES, { recursive: true });
{
  const [database, leaf] = [await mariadb.createDatabase(), await mariadb.createDatabase()];
  const root = `${zookeeper.connectString}/witness`;
  const flags = [
    '--mysql',
    database.url,
    '--zookeeper',
    root,
    '--datacenter-bits',
    '2',
    '--datacenter',
    '1',
    '--worker-range',
    '8-15',
  ];
  await leaf.query(`CREATE TABLE leaf_alloc (biz_tag VARCHAR(128) PRIMARY KEY, max_id BIGINT, step INT, description VARCHAR(256));
    INSERT INTO leaf_alloc VALUES ('imported', 5001, 1000, 'from Leaf')`);
  const before = async () => {
    await database.query("INSERT INTO sequence VALUES ('by-hand', 1000000, 0)");
    await cli('import', 'leaf', '--from', leaf.url, '--reserve', '100000', ...flags);
  };
  const { seen } = await use(flags, { before });
  save('mysql-and-zookeeper', { mysql: await dumpMysql(database), zookeeper: await dumpZooKeeper(root), ...seen });
}
{
  const database = await mariadb.createDatabase();
  const { seen } = await use(['--mysql', database.url, '--worker-id', 'mysql', '--layout', 'js']);
  save('mysql', { mysql: await dumpMysql(database), ...seen });
}
{
  const { seen } = await use(['--redis', redis.url], { snowflake: false });
  save('redis', { redis: await dumpRedis(redis), ...seen });
}
{
  const root = `${zookeeper.connectString}/alone`;
  const { seen } = await use(['--zookeeper', root, '--epoch', '2020-01-01'], { segments: false });
  save('zookeeper', { zookeeper: await dumpZooKeeper(root), ...seen });
}
{
  const { dataDir, seen } = await use([]);
  dumpEmbedded(dataDir);
  save('embedded', seen);
}
process.exit(0);
