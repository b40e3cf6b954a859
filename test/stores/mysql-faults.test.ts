import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { createConnection } from 'mysql2/promise';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { targetOf } from '../../server/stores/mysql/connection.js';
import { newKey } from '../contracts/counter-store.js';
import { rowLocksContract } from '../contracts/row-locks.js';
import { failure, prepared } from '../contracts/store.js';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { type Mariadb, MYSQLD, startMariadb } from '../support/mariadb.js';
import { selfSigned } from '../support/self-signed.js';

const certificate = selfSigned('IP:127.0.0.1');
const tlsArgs = ({ certFile, keyFile }: typeof certificate) => [`--ssl-cert=${certFile}`, `--ssl-key=${keyFile}`];

let server: Mariadb;

beforeAll(async () => {
  server = await startMariadb({ args: ['--autocommit=0', '--log-bin=log', '--server-id=1', ...tlsArgs(certificate)] });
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

it('keeps a claim through kill -9 of a server whose autocommit is off', async () => {
  const { counters } = await orderBehindProxy();
  expect(await counters.claim('order', 10)).toBe(1n);
  await server.kill();
  await expect(counters.claim('order', 10)).rejects.toMatchObject(failure('UNAVAILABLE'));
  await server.restart();
  expect(await counters.claim('order', 10)).toBe(11n);
});

it('never resends a claim whose reply was lost, and leaves its range as a gap', async () => {
  const { counters, proxy } = await orderBehindProxy();
  proxy.cutBeforeReply('LAST_INSERT_ID');
  await expect(counters.claim('order', 10)).rejects.toMatchObject(failure('UNAVAILABLE'));
  expect(await counters.claim('order', 10)).toBe(11n);
});

it('makes a claim with one statement', async () => {
  const { counters } = await orderBehindProxy();
  const statements = async () => Number((await server.query(`SHOW GLOBAL STATUS LIKE 'Questions'`))[0]?.Value);
  const before = await statements();
  for (let n = 0; n < 100; n++) await counters.claim('order', 1);
  expect((await statements()) - before).toBeLessThan(120);
});

it('fails every call to a frozen server, closes, and recovers at the thaw', async () => {
  const [{ counters }, idle] = [await orderBehindProxy(), await orderBehindProxy()];
  server.freeze();
  onTestFinished(() => server.thaw());
  const outcomes = await Promise.allSettled(Array.from({ length: 30 }, () => counters.claim('order', 1)));
  expect(outcomes).toMatchObject(outcomes.map(() => ({ reason: failure('UNAVAILABLE', /in time/) })));
  await idle.close();
  server.thaw();
  expect(await counters.claim('order', 1)).toBeLessThanOrEqual(2n);
});

it('writes nothing to a read-only server, even as root, and reconnects to follow a failover', async () => {
  const { counters: asUser, database, proxy } = await orderBehindProxy();
  const { counters, registers } = await prepared({ url: `${server.url}/${database.name}` });
  const red = await registers.swap('colour', undefined, 'red');
  await server.query('SET GLOBAL read_only = 1');
  onTestFinished(async () => void (await server.query('SET GLOBAL read_only = 0')));
  for (const write of [
    () => asUser.claim('order', 1),
    () => counters.claim('order', 1),
    () => counters.raise('order', 5n),
    () => counters.create(newKey('new')),
    () => counters.recreate([newKey('new')]),
    () => counters.update(newKey('order'), { step: 2 }),
    () => counters.changeToken(),
    () => registers.swap('colour', red, 'blue'),
    () => registers.swap('shape', undefined, 'round'),
  ]) {
    await expect(write()).rejects.toMatchObject(failure('UNAVAILABLE', /read.only/));
  }
  await eventually(() => proxy.openConnections === 0);
  await server.query('SET GLOBAL read_only = 0');
  expect(await asUser.claim('order', 1)).toBe(1n);
});

it('logs a claim as a row, so that a read-only replica applies it, and refuses a log of statements', async () => {
  onTestFinished(async () => void (await server.query(`SET GLOBAL binlog_format = 'MIXED'`)));
  await server.query(`SET GLOBAL binlog_format = 'MIXED'`);
  const { counters, database } = await orderBehindProxy();
  const [log] = await server.query(MYSQLD ? 'SHOW BINARY LOG STATUS' : 'SHOW MASTER STATUS');
  await counters.claim('order', 1);
  const events = await server.query('SHOW BINLOG EVENTS IN ? FROM ?', [log?.File, Number(log?.Position)]);
  expect(events.map((event) => event.Event_type).join()).toContain('Update_rows');

  await server.query(`SET GLOBAL binlog_format = 'STATEMENT'`);
  await expect(prepared(database)).rejects.toMatchObject(failure('FAILED_PRECONDITION', /binlog_format/));
});

it('needs only SELECT, INSERT and UPDATE once sql/schema.sql is applied', async () => {
  const { name, query } = await server.createDatabase();
  await query(`CREATE USER plain@'127.0.0.1'; GRANT SELECT, INSERT, UPDATE ON ${name}.* TO plain@'127.0.0.1'`);
  const url = `mysql://plain@127.0.0.1:${server.port}/${name}`;
  await expect(prepared({ url })).rejects.toMatchObject(failure('FAILED_PRECONDITION', /sql\/schema.sql/));
  await query(readFileSync('sql/schema.sql', 'utf8'));
  const { counters } = await prepared({ url });
  await counters.create(newKey('order'));
  await counters.update(newKey('order'), { step: 5, max: 9n });
  expect(await counters.claim('order', 1)).toBe(1n);
});

it('names what is wrong with a URL, and never shows the password', async () => {
  const { url } = await server.createDatabase();
  for (const [wrong, expected] of [
    [url.replace('@', 'x@'), failure('FAILED_PRECONDITION', /Access denied/)],
    [`${url}_absent`, failure('FAILED_PRECONDITION', /_absent/)],
    [`${url}?sslmdoe=require`, failure('INVALID_ARGUMENT', /"sslmdoe"/)],
    [url.replace(':pw', ':1/pw'), failure('INVALID_ARGUMENT', /percent-encoded/)],
  ] as const) {
    const error = await prepared({ url: wrong }).catch((error) => error);
    expect(error).toMatchObject(expected);
    expect(inspect(error)).not.toContain(server.password);
  }
});

it('speaks TLS only to a server whose certificate is trusted and names its host', async () => {
  const refusal = failure('FAILED_PRECONDITION', /certificate/);
  const { url } = await server.createDatabase();
  const { counters } = await prepared({ url, tlsCa: certificate.pem });
  expect(await counters.create(newKey('order'))).toBe(true);
  await expect(prepared({ url: `${url}?ssl=true` })).rejects.toMatchObject(refusal);

  const otherName = selfSigned('DNS:localhost');
  const other = await startMariadb({ args: tlsArgs(otherName) });
  onTestFinished(() => other.kill());
  await expect(prepared({ ...(await other.createDatabase()), tlsCa: otherName.pem })).rejects.toMatchObject(refusal);
});

it('takes a URL from a cloud console or from Java, and never drops the TLS that it asks for', async () => {
  const { name, query } = await server.createDatabase();
  await query(`CREATE USER tls@'127.0.0.1' IDENTIFIED BY 'a@b' REQUIRE SSL; GRANT ALL ON ${name}.* TO tls@'127.0.0.1'`);
  const place = `127.0.0.1:${server.port}/${name}`;
  await prepared({ url: `mysql://tls:a%40b@${place}?ssl-mode=REQUIRED` });
  await prepared({ url: `mysql://tls:a%40b@${place}?ssl-mode=VERIFY_IDENTITY&ssl-ca=${certificate.certFile}` });
  const java = 'user=tls&password=a@b&useSSL=true&verifyServerCertificate=false&serverTimezone=Asia/Shanghai';
  await prepared({ url: `jdbc:mysql://${place}?${java}` });
  await expect(prepared({ url: `mysql://tls:a%40b@${place}` })).rejects.toThrow(/Access denied/);

  const plain = await startMariadb({ args: [MYSQLD ? '--tls-version=' : '--skip-ssl'] });
  onTestFinished(() => plain.kill());
  const url = `${(await plain.createDatabase()).url}?sslMode=PREFERRED`;
  await expect(prepared({ url })).rejects.toMatchObject(failure('FAILED_PRECONDITION', /secure/));
});

it.each([
  [3032, 'The server is currently in offline mode'],
  [2003, "Can't connect to remote MySQL server"],
  [2013, 'Lost connection to MySQL server during query'],
  [9001, 'Max connect timeout reached while reaching hostgroup 0'],
])('takes the error %i of a failover for one that passes', async (errno, text) => {
  const { counters, database } = await orderBehindProxy();
  await database.query(
    `CREATE TRIGGER failing BEFORE UPDATE ON sequence FOR EACH ROW
    SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = ${errno}, MESSAGE_TEXT = ?`,
    [text],
  );
  await expect(counters.claim('order', 1)).rejects.toMatchObject(failure('UNAVAILABLE', text));
});

rowLocksContract(async () => {
  const { url } = await server.createDatabase();
  const connection = await createConnection(url);
  onTestFinished(() => connection.destroy());
  return { url, inOneSession: (sql) => connection.query(sql) };
});

it('trusts a public key sent without TLS only on loopback, or when the URL says so', () => {
  const trusts = (place: string) => targetOf({ url: `mysql://user@${place}` }).allowPublicKeyRetrieval;
  expect(['127.0.0.1/ids', '[::1]/ids', 'db/ids?allowPublicKeyRetrieval=TRUE'].map(trusts)).toEqual([true, true, true]);
  expect(['db/ids', '127.0.0.1.example/ids'].map(trusts)).toEqual([false, false]);
});
