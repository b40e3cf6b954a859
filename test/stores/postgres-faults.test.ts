import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import pg from 'pg';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { Findings } from '../../server/doctor/findings.js';
import { postgres } from '../../server/stores/postgres/kind.js';
import { listPages, MAX_INT64, newKey } from '../contracts/counter-store.js';
import { rowLocksContract } from '../contracts/row-locks.js';
import { failure, opened, prepared } from '../contracts/store.js';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { type Postgres, startPgbouncer, startPostgres } from '../support/postgres.js';
import { selfSigned } from '../support/self-signed.js';

let server: Postgres;

beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.kill());

async function orderBehindProxy() {
  const database = await server.createDatabase();
  const proxy = await startFaultProxy(server.port);
  onTestFinished(() => proxy.stop());
  const store = await prepared({ url: database.urlVia(proxy.port) });
  await store.counters.create(newKey('order'));
  return { ...store, database, proxy };
}

/** What the doctor finds that is not well. */
async function complaintsAbout(url: string): Promise<string[]> {
  const findings = new Findings();
  await postgres.check(findings, { url }, 'first', true);
  return findings.all.filter(({ level }) => level !== 'ok').map(({ level, message }) => `${level}: ${message}`);
}

it('never resends a claim, and keeps it through a freeze and kill -9', async () => {
  const { counters, proxy } = await orderBehindProxy();
  proxy.cutBeforeReply('RETURNING');
  await expect(counters.claim('order', 10)).rejects.toMatchObject(failure('UNAVAILABLE'));
  expect(await counters.claim('order', 10)).toBe(11n);
  server.freeze();
  const outcomes = await Promise.allSettled(Array.from({ length: 30 }, () => counters.claim('order', 1)));
  expect(outcomes).toMatchObject(outcomes.map(() => ({ reason: failure('UNAVAILABLE', /in time/) })));
  await server.kill();
  await expect(counters.claim('order', 10)).rejects.toMatchObject(failure('UNAVAILABLE'));
  await server.restart();
  expect(await counters.claim('order', 10)).toBe(21n);
});

it('writes nothing to a read-only server, and reconnects to follow a failover', async () => {
  const { counters, registers, database, proxy } = await orderBehindProxy();
  await server.query(`ALTER DATABASE ${database.name} SET default_transaction_read_only = on`);
  proxy.cut();
  for (const write of [
    () => counters.claim('order', 1),
    () => counters.create(newKey('new')),
    () => counters.update(newKey('order'), { step: 2 }),
    () => counters.changeToken(),
    () => registers.swap('colour', undefined, 'red'),
  ]) {
    await eventually(() => expect(write()).rejects.toMatchObject(failure('UNAVAILABLE', /read.only/)));
  }
  expect(await complaintsAbout(database.url)).toEqual([expect.stringMatching(/^fail.*read-only/)]);
  await server.query(`ALTER DATABASE ${database.name} RESET default_transaction_read_only`);
  expect(await counters.claim('order', 1)).toBe(1n);
});

rowLocksContract(async () => {
  const { url } = await server.createDatabase();
  const client = new pg.Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  return { url, inOneSession: (sql) => client.query(sql) };
});

it('reports synchronous_commit and fsync when they are off', async () => {
  const { hazards, database, proxy } = await orderBehindProxy();
  await server.query(`ALTER DATABASE ${database.name} SET synchronous_commit = off`);
  const setFsync = (value: string) =>
    server.query(`ALTER SYSTEM SET fsync = ${value}`).then(() => void server.query('SELECT pg_reload_conf()'));
  await setFsync('off');
  onTestFinished(() => setFsync('on'));
  proxy.cut();
  const expected = [{ problem: 'fsync is off' }, { problem: 'synchronous_commit is off', strikesIn: 'crash' }];
  await eventually(async () => expect(await hazards()).toMatchObject(expected));
});

it('serves rows made by hand in a table made by hand, and says why a key does not fit it', async () => {
  const { url, query } = await server.createDatabase();
  await query(`CREATE TABLE sequence (appkey VARCHAR(8) COLLATE "en-x-icu" UNIQUE, max_index INT, assigned_index INT);
    INSERT INTO sequence VALUES ('café', 2147483647, 2147483640), ('Zoo', NULL, 0); GRANT ALL ON sequence TO PUBLIC`);
  const { counters } = await prepared({ url });
  expect(await counters.claim('café', 8)).toBeUndefined();
  expect(await counters.claim('café', 7)).toBe(2147483641n);
  expect(await counters.claim('Zoo', 1)).toBeUndefined();
  expect(await counters.update(newKey('café'), { step: 5 })).toBe(true);
  await counters.recreate([newKey('Zoo', { max: 9n, step: 9 }), newKey('new', { max: 9n })]);
  expect(await counters.read(['café', 'Zoo'])).toMatchObject([
    { step: 5 },
    { defect: expect.stringContaining('NULL'), step: 1_000 },
  ]);
  expect((await listPages(counters, 2)).flat()).toEqual(['café', 'new', 'Zoo']);
  for (const key of [
    newKey('very-long-name', { max: 9n }),
    newKey('big'),
    newKey('nul', { max: 9n, description: '\0' }),
  ]) {
    await expect(counters.create(key)).rejects.toMatchObject(failure('INVALID_ARGUMENT', /does not fit/));
  }
  expect(await complaintsAbout(url)).toEqual(
    [/max_index/, /assigned_index/].map((name) => expect.stringMatching(name)),
  );
});

it('will not create a key again after its counter was deleted, and keeps its secret', async () => {
  const { counters, database } = await orderBehindProxy();
  const kind = { type: 'scrambled', secret: 'c4'.repeat(32), first: 1n, last: MAX_INT64 } as const;
  await counters.create(newKey('coupon', { kind }));
  await database.query('DELETE FROM sequence');
  await expect(counters.create(newKey('coupon'))).rejects.toMatchObject(failure('FAILED_PRECONDITION', /issued IDs/));
  await counters.recreate([newKey('coupon', { assigned: 50n })]);
  expect(await counters.read(['coupon'])).toMatchObject([{ kind, assigned: 50n }]);
});

it('refuses a table that could repeat IDs', async () => {
  const { url, query } = await server.createDatabase();
  for (const [table, reason] of [
    ['UNLOGGED TABLE sequence (appkey TEXT PRIMARY KEY, max_index BIGINT, assigned_index BIGINT)', /unlogged/],
    ['TABLE sequence (appkey TEXT, max_index BIGINT, assigned_index BIGINT)', /primary key/],
    ['TABLE sequence (appkey CHAR(9) PRIMARY KEY, max_index BIGINT, assigned_index BIGINT)', /is character:/],
    ['TABLE sequence (appkey TEXT PRIMARY KEY, max_index BIGINT, assigned_index FLOAT)', /is double/],
  ] as const) {
    await query(`DROP TABLE IF EXISTS sequence; CREATE ${table}`);
    await expect(prepared({ url })).rejects.toMatchObject(failure('FAILED_PRECONDITION', reason));
  }
});

it('needs only SELECT, INSERT and UPDATE once sql/postgres.sql is applied, as the doctor says', async () => {
  const { name, query } = await server.createDatabase();
  await query(`CREATE USER plain PASSWORD 'pw'; REVOKE CREATE ON SCHEMA public FROM PUBLIC`);
  const url = `postgres://plain:pw@127.0.0.1:${server.port}/${name}`;
  await expect(prepared({ url })).rejects.toMatchObject(failure('FAILED_PRECONDITION', /sql\/postgres.sql/));
  expect(await complaintsAbout(url)).toEqual([expect.stringMatching(/neither find nor create sequence/)]);
  await query(
    `${readFileSync('sql/postgres.sql', 'utf8')} GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA public TO plain`,
  );
  expect(await complaintsAbout(url)).toEqual(Array(3).fill(expect.stringContaining('lacks UPDATE')));

  await query('GRANT UPDATE ON ALL TABLES IN SCHEMA public TO plain');
  expect(await complaintsAbout(url)).toEqual([]);
  const { counters } = await prepared({ url });
  await counters.create(newKey('order'));
  await counters.update(newKey('order'), { step: 5, max: 9n });
  expect(await counters.claim('order', 1)).toBe(1n);
});

it('names what is wrong with a URL, through PgBouncer too, and never shows the password', async () => {
  // It is not sent in place of a password that the URL lacks.
  vi.stubEnv('PGPASSWORD', server.password);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { url, urlVia } = await server.createDatabase();
  const pgbouncer = await startPgbouncer(server);
  onTestFinished(() => pgbouncer.kill());
  for (const [wrong, reason] of [
    [url.replace('@', 'x@'), /authentication failed/],
    [urlVia(pgbouncer.port).replace('@', 'x@'), /authentication failed/],
    [url.replace(`:${server.password}`, ''), /password/],
    [`${url}_absent`, /_absent/],
    [`${url}?sslmode=prefer`, /not support SSL/],
  ] as const) {
    const error = await prepared({ url: wrong }).catch((error) => error);
    expect(error).toMatchObject(failure('FAILED_PRECONDITION', reason));
    expect(inspect(error)).not.toContain(server.password);
  }
});

it('checks as much of a certificate as its URL says', async () => {
  const { certFile, keyFile, pem } = selfSigned('DNS:localhost');
  // Unlike `cp`, this gives the copies to the server's own user.
  const owner = execFileSync('stat', ['-c', '%u', server.dataDir], { encoding: 'utf8' }).trim();
  execFileSync('install', ['-m600', '-o', owner, certFile, join(server.dataDir, 'server.crt')]);
  execFileSync('install', ['-m600', '-o', owner, keyFile, join(server.dataDir, 'server.key')]);
  await server.query('ALTER SYSTEM SET ssl = on');
  await server.query('SELECT pg_reload_conf()');
  const { url } = await server.createDatabase();

  await eventually(() => prepared({ url: `${url}?sslmode=require&channel_binding=require` }));
  expect(await server.query('SELECT FROM pg_stat_ssl WHERE ssl')).not.toEqual([]);
  expect(await complaintsAbout(`${url}?sslmode=require`)).toEqual([expect.stringMatching(/^warn.*certificate/)]);
  await prepared({ url: `${url}?sslmode=verify-ca&sslrootcert=${certFile}` });
  await prepared({ url: url.replace('127.0.0.1', 'localhost'), tlsCa: pem });
  for (const address of [{ url: `${url}?sslmode=verify-full` }, { url, tlsCa: pem }]) {
    await expect((await opened(address)).now()).rejects.toMatchObject(failure('FAILED_PRECONDITION', /certificate/));
  }
});
