import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import type { ServeFlags } from '../../server/cli/serve-flags.js';
import { checkCertificates } from '../../server/doctor/host.js';
import { readSchema } from '../../server/stores/mysql/schema.js';
import { parseAddress } from '../../server/stores/zookeeper/address.js';
import { Nodes } from '../../server/stores/zookeeper/nodes.js';
import { eventually } from '../support/eventually.js';
import { fakeClock } from '../support/fake-clock.js';
import { runCli, startServer } from '../support/leafmint.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';
import { freePort } from '../support/ports.js';
import { startRedis } from '../support/redis.js';
import { selfSigned } from '../support/self-signed.js';
import { tempDir } from '../support/temp.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';

const NO_WITNESS = ['--witness', 'none'];
let mysql: Mariadb;
let zookeeper: ZooKeeperServer;

beforeAll(async () => {
  const args = ['--log-bin=log', '--server-id=1', '--sync-binlog=1'];
  [mysql, zookeeper] = await Promise.all([startMariadb({ args }), startZooKeeper()]);
});
afterAll(() => Promise.all([mysql?.kill(), zookeeper?.kill()]));

/** One line for each finding. Every problem must come with its remedy, and the exit code must follow the failures. */
async function doctor(...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await runCli(['doctor', '--json', ...args]);
  expect(stderr).toBe('');
  const findings: Record<string, string>[] = JSON.parse(stdout);
  expect(findings.filter(({ level, remedy }) => (level === 'ok') === !!remedy)).toEqual([]);
  expect(code).toBe(findings.some(({ level }) => level === 'fail') ? 2 : 0);
  return findings.map(({ level, check, message }) => `${level} ${check}: ${message}`).join('\n');
}

async function newFleet() {
  const database = await mysql.createDatabase();
  const root = `${zookeeper.connectString}/${database.name}`;
  const nodes = new Nodes(parseAddress(root));
  onTestFinished(() => nodes.close());
  const flags = ['--mysql', database.url, '--zookeeper', root];
  const serve = async () => {
    const server = await startServer({ args: flags });
    onTestFinished(() => server.kill());
    return server;
  };
  return { database, root, nodes, flags, serve };
}

it('passes new stores, and creates no table, tree or directory', async () => {
  const { database, nodes, flags } = await newFleet();
  const dataDir = join(tempDir(), 'data');
  const report = await doctor(...flags, '--data-dir', dataDir);
  expect(report).toMatch(/ok mysql rights.*ok zookeeper.*ok witness.*ok fleet: none yet.*ok workers/s);
  expect(report).not.toMatch(/^fail/m);
  expect(await doctor('--data-dir', dataDir)).toContain('ok fleet: none yet');
  expect([await database.query('SHOW TABLES'), await nodes.get(''), existsSync(dataDir)]).toEqual([
    [],
    undefined,
    false,
  ]);
});

it('tells where flags differ from the fleet, and leaves its facts, worker IDs and ACLs as they were', async () => {
  const { database, root, nodes, flags, serve } = await newFleet();
  await (await serve()).kill();
  const state = () =>
    Promise.all([database.query('SELECT * FROM leafmint_facts'), nodes.children(''), nodes.children('/workers')]);
  const before = await state();
  expect(await doctor(...flags)).toMatch(/ok fleet.*ok workers: 1023 of the worker IDs 0-1023 are free/s);
  expect(await doctor(...flags, '--worker-range', '0-0')).toContain('fail workers: 0 of');
  expect(await doctor(...flags, '--bits', '42,9,12')).toMatch(/fail fleet: .*records the layout/);
  expect(await doctor(...flags, '--zookeeper', `${root}-empty`)).toMatch(/fail fleet: .*is empty/);
  expect(await doctor(...flags, '--zookeeper-auth', 'ids:secret')).toMatch(
    /warn zookeeper access: open to anyone: .*\/fleet/,
  );
  const absent = `127.0.0.1:${await freePort()}`;
  expect(await doctor(...flags, '--zookeeper', `${absent},${root}`)).toContain(
    `warn zookeeper: no answer from ${absent}`,
  );
  expect(await doctor(...flags, '--zookeeper', absent)).toMatch(/fail zookeeper: no answer/);
  expect(await state()).toEqual(before);
});

it('names the keys that are defective, halted, used up, low, behind their witness or missing', async () => {
  const { database, flags, serve } = await newFleet();
  await runCli(['init', ...flags]);
  await database.query(`INSERT INTO sequence VALUES
    ('broken', 9, -1), ('halted', 9, 0), ('spent', 9, 9), ('low', 100, 95), ('restored', 1e9, 0), ('well', 9, 0);
    INSERT INTO leafmint_settings SET appkey = 'halted', halted = TRUE`);
  const server = await serve();
  await fetch(`${server.httpUrl}/api/segment/get/restored`);
  await eventually(async () => !(await doctor(...flags)).includes('not alike'));
  await server.stop();
  await database.query("UPDATE sequence SET assigned_index = 0 WHERE appkey = 'restored'");
  const lines = (await doctor(...flags, '--warm', 'well,absent')).split('\n').filter((line) => line.includes(' keys:'));
  expect(lines.map((line) => `${line.slice(0, 4)} ${/"(\w+)"/.exec(line)?.[1]}`)).toEqual([
    ...['fail broken', 'fail halted', 'warn low', 'fail spent', 'warn restored', 'warn absent'],
  ]);
});

it('names each right that is missing, and passes the least that a server needs', async () => {
  const database = await mysql.createDatabase();
  const grant = (rights: string) => database.query(`GRANT ${rights} ON ${database.name}.* TO reader@'127.0.0.1'`);
  await database.query("CREATE USER reader@'127.0.0.1' IDENTIFIED BY 'pw'");
  const url = `mysql://reader:pw@127.0.0.1:${mysql.port}/${database.name}`;
  await grant('SELECT');
  expect(await doctor('--mysql', url)).toContain('fail mysql rights: sequence is missing or hidden');
  await database.query([...(await readSchema('first')).values()].join(';'));
  expect(await doctor('--mysql', url)).toMatch(/lacks INSERT on sequence\n.*lacks UPDATE on sequence/);
  await grant('INSERT, UPDATE');
  expect(await doctor('--mysql', url, ...NO_WITNESS)).toMatch(/ok mysql rights.*warn mysql replicas: it may have/s);
  expect(await doctor('--mysql', url.replace(':pw', ':other'))).toMatch(/fail mysql: .*Access denied/);
});

it('finds the wrong engine and column types in a table made by hand', async () => {
  const { url, query } = await mysql.createDatabase();
  await query('CREATE TABLE sequence (appkey VARCHAR(20), max_index INT, assigned_index BIGINT) ENGINE = MyISAM');
  expect(await doctor('--mysql', url)).toMatch(/fail .*sequence is MyISAM\nwarn .*no index.*\nwarn .*max_index is int/);
  await query('ALTER TABLE sequence MODIFY assigned_index DOUBLE');
  expect(await doctor('--mysql', url)).toMatch(/fail mysql tables: .*assigned_index .* is double/);
});

it('fails a MySQL that is read-only or can lose commits, and only warns of the latter with a witness', async () => {
  const { database, flags } = await newFleet();
  await mysql.query('SET GLOBAL innodb_flush_log_at_trx_commit = 2, sync_binlog = 0, read_only = 1');
  onTestFinished(async () => {
    await mysql.query('SET GLOBAL innodb_flush_log_at_trx_commit = 1, sync_binlog = 1, read_only = 0');
  });
  expect(await doctor('--mysql', database.url, ...NO_WITNESS)).toMatch(
    /fail mysql writes: .*read-only.*fail durability: .*innodb_flush_log_at_trx_commit is 2, and sync_binlog is 0/s,
  );
  expect(await doctor(...flags)).toMatch(/warn .*innodb_flush_log_at_trx_commit is 2.*\nwarn .*sync_binlog is 0/);
});

it("names Redis's unsafe settings, and writes nothing to it", async () => {
  const redis = await startRedis({ args: ['--appendfsync', 'everysec'] });
  onTestFinished(() => redis.kill());
  expect(await doctor('--redis', redis.url, ...NO_WITNESS)).toMatch(/fail durability: .*appendfsync is everysec/);
  await redis.command('CONFIG', 'SET', 'appendfsync', 'always');
  expect(await doctor('--redis', redis.url, ...NO_WITNESS)).not.toMatch(/^fail/m);
  expect(await redis.command('KEYS', '*')).toEqual([]);
  await (await startServer({ args: ['--redis', redis.url, ...NO_WITNESS] })).stop();
  expect(await doctor('--redis', redis.url, ...NO_WITNESS)).toContain('ok keys: 0 checked');
});

it("measures this host's clock against the fleet's, and says how to mend it", async () => {
  const { flags } = await newFleet();
  await runCli(['init', ...flags]);
  const { code, stdout } = await runCli(['doctor', ...flags], { env: fakeClock('+5m').env });
  expect(code).toBe(2);
  expect(stdout).toMatch(/FAIL +clock +.* s ahead\n +To mend: run NTP/);
});

it('checks the access flags, the certificates and the data directory', async () => {
  const { certFile: tlsCert, keyFile: tlsKey } = selfSigned('DNS:localhost');
  const file = join(tempDir(), 'file');
  writeFileSync(file, '');
  const flags = ['--listen', '0.0.0.0:7410', '--tls-cert', tlsCert, '--tls-key', tlsKey];
  expect(await doctor(...flags, '--data-dir', join(file, 'data'))).toMatch(
    /^fail access: .*beyond loopback.*\nwarn tls: --tls-cert expires.*\nfail directory/,
  );
  vi.setSystemTime(Date.now() + 3 * 86_400_000);
  onTestFinished(() => void vi.useRealTimers());
  expect(checkCertificates({ tlsCert, tlsKey } as ServeFlags, [])).toMatchObject([{ level: 'fail' }]);
});
