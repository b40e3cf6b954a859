import { readFileSync, writeFileSync } from 'node:fs';
import { get, type RequestOptions } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { LeafmintClient, type TlsOptions } from '../../client/index.js';
import { parseAddress } from '../../server/stores/zookeeper/address.js';
import { Nodes } from '../../server/stores/zookeeper/nodes.js';
import { type LeafmintServer, runCli, startServer } from '../support/leafmint.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';
import { selfSigned } from '../support/self-signed.js';
import { tempDir } from '../support/temp.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';

const ADMIN = 'admin-0123456789abcdef';
const DIGEST_PASSWORD = 'digest-0123456789';
const ours = selfSigned('IP:127.0.0.1');
const [friend, stranger] = [selfSigned('DNS:friend'), selfSigned('DNS:stranger')];
const TLS = ['--tls-cert', ours.certFile, '--tls-key', ours.keyFile];
const trusting = { ca: ours.pem };
const showing = ({ pem, keyFile }: typeof ours) => ({ ...trusting, cert: pem, key: readFileSync(keyFile, 'utf8') });

let mysql: Mariadb;
let zookeeper: ZooKeeperServer;

beforeAll(async () => {
  const args = [`--ssl-cert=${ours.certFile}`, `--ssl-key=${ours.keyFile}`];
  [mysql, zookeeper] = await Promise.all([startMariadb({ args }), startZooKeeper()]);
  await mysql.createDatabase();
  await mysql.query("ALTER USER ?@'127.0.0.1' REQUIRE SSL", [mysql.user]);
});
afterAll(() => Promise.all([mysql?.kill(), zookeeper?.kill()]));

function fileWith(content: string): string {
  const file = join(tempDir(), 'secret');
  writeFileSync(file, content);
  return file;
}

async function serve(...args: string[]): Promise<LeafmintServer> {
  const server = await startServer({ args });
  onTestFinished(() => server.kill());
  return server;
}

async function drawBySdk({ address }: LeafmintServer, tls: TlsOptions | undefined): Promise<bigint> {
  const client = new LeafmintClient({ addresses: [address], tls, timeoutMs: 3_000 });
  return client
    .snowflake()
    .next()
    .finally(() => client.close());
}

function getPage({ httpPort: port }: LeafmintServer, path: string, options: RequestOptions): Promise<string> {
  return new Promise((resolve, reject) => {
    get({ host: '127.0.0.1', port, path, agent: false, ...options }, (reply) => resolve(text(reply))).on(
      'error',
      reject,
    );
  });
}

it('serves gRPC and HTTP over TLS, and only to those who trust its certificate', async () => {
  const server = await serve(...TLS);
  const cli = (...args: string[]) => runCli(['next', '--snowflake', '--addr', server.address, ...args]);
  expect(await drawBySdk(server, trusting)).toBeGreaterThan(0n);
  expect((await cli('--tls-ca', ours.certFile)).stdout).toMatch(/^\d{19}\n$/);
  expect(await getPage(server, '/api/snowflake/get/any', trusting)).toMatch(/^\d{19}$/);
  const distrusting = [undefined, { ca: stranger.pem }, { ...trusting, serverName: 'other.example' }];
  await Promise.all(distrusting.map((tls) => expect(drawBySdk(server, tls)).rejects.toThrow()));
  await expect(fetch(`${server.httpUrl}/health`)).rejects.toThrow();
});

it('admits under mutual TLS only callers whose certificate its authority signed', async () => {
  const server = await serve(...TLS, '--tls-client-ca', friend.certFile, '--admin-token', ADMIN);
  const certificate = [
    '--tls-ca',
    ours.certFile,
    '--tls-client-cert',
    friend.certFile,
    '--tls-client-key',
    friend.keyFile,
  ];
  const cli = (...args: string[]) => runCli([...args, '--addr', server.address, '--timeout', '10s', ...certificate]);
  expect(await drawBySdk(server, showing(friend))).toBeGreaterThan(0n);
  expect(await getPage(server, '/api/snowflake/get/any', showing(friend))).toMatch(/^\d{19}$/);
  expect((await cli('health')).code).toBe(0);
  expect((await cli('keys', 'create', 'order')).stderr).toContain('admin token');
  expect((await cli('keys', 'create', 'order', '--token', ADMIN)).code).toBe(0);
  await Promise.all(
    [trusting, showing(stranger)].flatMap((tls) => [
      expect(drawBySdk(server, tls)).rejects.toThrow(),
      expect(getPage(server, '/api/snowflake/get/any', tls)).rejects.toThrow(),
    ]),
  );
});

it('runs on MySQL over TLS and ZooKeeper with digest auth, restricts every node, and shows no secret', async () => {
  const database = await mysql.createDatabase();
  const root = `${zookeeper.connectString}/guarded`;
  const auth = `ids:${DIGEST_PASSWORD}`;
  const stores = [
    '--mysql-file',
    fileWith(`\ufeff${database.url}\r\n`),
    '--mysql-tls-ca',
    ours.certFile,
    '--zookeeper',
    root,
  ];
  const flags = [
    ...stores,
    '--zookeeper-auth-file',
    fileWith(`${auth}\n`),
    '--admin-token-file',
    fileWith(ADMIN),
    ...TLS,
  ];
  const server = await serve(...flags, '--log-level', 'debug');
  const env = { LEAFMINT_ADDR: server.address, LEAFMINT_TOKEN: ADMIN, LEAFMINT_TLS_CA: ours.certFile };
  const shown: string[] = [];
  for (const command of [
    'keys create order --scramble',
    'next order',
    'next --snowflake',
    'keys show order --json',
    'workers',
  ]) {
    const { code, stdout, stderr } = await runCli(command.split(' '), { env });
    expect(code, stderr).toBe(0);
    shown.push(stdout, stderr);
  }

  const [member, outsider] = [new Nodes(parseAddress(root), auth), new Nodes(parseAddress(root))];
  onTestFinished(() => [member, outsider].forEach((nodes) => void nodes.close()));
  const paths = [''];
  for (const path of paths) paths.push(...((await member.children(path)) ?? []).map((name) => `${path}/${name}`));
  expect(paths.join()).toMatch(/(?=.*\/worker-0)(?=.*\/key-order)(?=.*\/fleet)/);
  for (const path of paths) {
    await expect(outsider.get(path), path).rejects.toThrow('denies access');
    await expect(outsider.set(path, ''), path).rejects.toThrow('denies access');
  }

  const diagnosis = await runCli(['doctor', ...flags]);
  expect(diagnosis.stdout).toMatch(/over TLS.*no node is open to others/s);
  const refused = await runCli([
    'serve',
    ...stores,
    '--listen',
    '127.0.0.1:0',
    '--http',
    'off',
    '--zookeeper-auth',
    `${auth}x`,
  ]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('--zookeeper-auth') });
  const [{ scramble_secret: scrambleSecret } = {}] = await database.query('SELECT * FROM leafmint_settings');
  await database.query('DROP TABLE leafmint_settings');
  for (const path of ['/api/segment/get/other', '/', '/status.json', '/metrics']) {
    shown.push(await getPage(server, path, { ...trusting, headers: { authorization: `Bearer ${ADMIN}` } }));
  }
  const everything = [...shown, diagnosis.stdout, refused.stderr, server.output].join();
  expect(everything).toMatch(/leafmint_settings.*MySQL at 127.*leafmint_/s);
  for (const secret of [ADMIN, DIGEST_PASSWORD, mysql.password, scrambleSecret])
    expect(everything).not.toContain(secret);
});

it('names the flag, and not its value, when a secret is wrong or misplaced', async () => {
  const privateKey = readFileSync(ours.keyFile, 'utf8');
  const url = `mysql://${mysql.user}:hunter2@127.0.0.1:${mysql.port}/ids`;
  const mistakes: [NodeJS.ProcessEnv, string][] = [
    [{ LEAFMINT_TLS_CERT: ours.certFile, LEAFMINT_TLS_KEY: privateKey }, '--tls-key'],
    [{ LEAFMINT_TLS_CERT: ours.certFile, LEAFMINT_TLS_KEY: friend.keyFile }, 'mismatch'],
    [{ LEAFMINT_ADMIN_TOKEN_FILE: 'hunter2-0123456789abcdef' }, '--admin-token-file'],
    [{ LEAFMINT_CLIENT_TOKEN: 'order hunter2-0123456789abcdef' }, 'client token number 1'],
    [{ LEAFMINT_ZOOKEEPER: zookeeper.connectString, LEAFMINT_ZOOKEEPER_AUTH: 'hunter2' }, 'user:password'],
    [{ LEAFMINT_MYSQL_FILE: fileWith(`${url}\nhunter2`) }, 'one line'],
    [{ LEAFMINT_MYSQL: url }, 'Access denied'],
  ];
  for (const [env, cause] of mistakes) {
    const { code, stderr } = await runCli(['serve', '--listen', '127.0.0.1:0', '--http', 'off'], { env });
    expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
    expect(stderr).not.toMatch(/hunter2|PRIVATE KEY/);
  }
});
