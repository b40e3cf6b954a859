import { writeFileSync } from 'node:fs';
import { get, type OutgoingHttpHeaders } from 'node:http';
import { join } from 'node:path';
import { Client, credentials, Metadata, type MethodDefinition, status } from '@grpc/grpc-js';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { AdminService, IdService } from '../../core/stubs.js';
import { basicRoutes } from '../../server/http/routes.js';
import { watch } from '../../server/monitoring/watch.js';
import { Access } from '../../server/service/access.js';
import type { Service } from '../../server/service/service.js';
import { parseTokens } from '../../server/service/tokens.js';
import { eventually } from '../support/eventually.js';
import { type LeafmintServer, runCli, startServer } from '../support/leafmint.js';
import { tempDir } from '../support/temp.js';

const TOKENS = {
  none: undefined,
  wrong: 'wrong-0123456789abcdef',
  narrow: 'narrow-0123456789abcdef',
  drawer: 'drawer-0123456789abcdef',
  watcher: 'watcher-0123456789abcdef',
  admin: 'admin-0123456789abcdef',
};
type Holder = keyof typeof TOKENS;
const CLIENTS = `${TOKENS.narrow} orde order.*; ${TOKENS.drawer} order @snowflake; ${TOKENS.watcher} @watch`;
const LOCAL = { loopback: true, mutualTls: false, allowAnonymous: false };
const KNOWN: Holder[] = ['narrow', 'drawer', 'watcher', 'admin'];

const RPCS: Record<string, MethodDefinition<object, unknown>> = { ...IdService.service, ...AdminService.service };
const ROUTES = Object.keys({ ...basicRoutes({} as Service), ...watch({ service: { calls: {} } }).routes });
const ID_ROUTES = ['/api/segment/get/order', '/api/snowflake/get/order'];

/** Who may make a call. One that is added later is taken to draw IDs, or to manage keys. */
function allowedTo(name: string): Holder[] {
  if (name === '/health') return ['none', 'wrong', ...KNOWN];
  if (name === 'ListServers') return ['watcher', 'admin'];
  if (['NextUuids', 'Decode', 'Bounds', '/decodeSnowflakeId'].includes(name)) return KNOWN;
  if (name in AdminService.service) return ['admin'];
  return ROUTES.includes(name) ? ['watcher', 'admin'] : ['drawer', 'admin'];
}

/** For each holder: admitted, or the refusal. */
async function expectGuarded(name: string, attempt: (token: string | undefined) => Promise<string>): Promise<void> {
  for (const [holder, token] of Object.entries(TOKENS) as [Holder, string][]) {
    const refusal = KNOWN.includes(holder) ? 'PERMISSION_DENIED' : 'UNAUTHENTICATED';
    expect(await attempt(token), holder).toBe(allowedTo(name).includes(holder) ? 'admitted' : refusal);
  }
}

function callRpc({ address }: LeafmintServer, name: string, token: string | undefined, mode = 0): Promise<string> {
  const { path, requestSerialize } = RPCS[name] as MethodDefinition<object, unknown>;
  const client = new Client(address, credentials.createInsecure());
  const metadata = new Metadata();
  if (token) metadata.set('authorization', `Bearer ${token}`);
  // On the wire, a unary call is a stream of one message.
  const call = client.makeBidiStreamRequest(path, requestSerialize, (bytes) => bytes, metadata);
  call.on('error', () => {}).resume();
  call.end({ mode, appkey: 'order', count: 1, version: 4, id: '1', toMs: Date.now() });
  return new Promise((resolve) => {
    call.on('status', ({ code }) => {
      client.close();
      const answered =
        [status.OK, status.ALREADY_EXISTS, status.FAILED_PRECONDITION].includes(code) ||
        (name === 'ForgetServer' && code === status.NOT_FOUND);
      resolve(answered ? 'admitted' : (status[code] as string));
    });
  });
}

function callRoute({ httpUrl }: LeafmintServer, path: string, headers: OutgoingHttpHeaders = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    get(`${httpUrl}${path}${path === '/' ? '' : '?snowflakeId=1&key=order'}`, { headers, agent: false }, (reply) => {
      const outcomes: Record<number, string> = {
        200: 'admitted',
        409: 'admitted',
        401: 'UNAUTHENTICATED',
        403: 'PERMISSION_DENIED',
      };
      resolve(outcomes[reply.resume().statusCode as number] ?? String(reply.statusCode));
    }).on('error', reject);
  });
}

const bearer = (token: string | undefined) => (token ? { authorization: `Bearer ${token}` } : {});

async function serve(...args: string[]): Promise<LeafmintServer> {
  const server = await startServer({ args });
  onTestFinished(() => server.kill());
  return server;
}

describe('with tokens', () => {
  let server: LeafmintServer;
  beforeAll(async () => {
    server = await startServer({ env: { LEAFMINT_ADMIN_TOKEN: TOKENS.admin, LEAFMINT_CLIENT_TOKEN: CLIENTS } });
    await runCli(['keys', 'create', 'order', '--addr', server.address, '--token', TOKENS.admin]);
  });
  afterAll(() => server?.kill());

  it.each(Object.keys(RPCS))('admits to %s only the tokens that cover it, in either mode', async (name) => {
    for (const mode of [1, 2]) await expectGuarded(name, (token) => callRpc(server, name, token, mode));
  });

  it.each([...ID_ROUTES, ...ROUTES])('admits to %s only the tokens that cover it', (path) =>
    expectGuarded(path, (token) => callRoute(server, path, bearer(token))),
  );

  it("takes a browser's password as the token for pages, but not for IDs", async () => {
    const basic = (token = '') => ({ authorization: `Basic ${btoa(`anyone:${token}`)}` });
    expect(await callRoute(server, '/', basic(TOKENS.watcher))).toBe('admitted');
    expect(await callRoute(server, '/', basic(TOKENS.wrong))).toBe('UNAUTHENTICATED');
    expect(await callRoute(server, ID_ROUTES[0] as string, basic(TOKENS.admin))).toBe('UNAUTHENTICATED');
  });

  it('answers a health check with no token', async () => {
    expect((await runCli(['health', '--addr', server.address, '--timeout', '10s'])).code).toBe(0);
  });
});

it('lets anonymous callers draw IDs under --allow-anonymous, but neither manage nor watch', async () => {
  const server = await serve('--allow-anonymous');
  expect(await callRpc(server, 'NextId', undefined, 2)).toBe('admitted');
  for (const name of Object.keys(AdminService.service)) {
    expect(await callRpc(server, name, undefined), name).toBe('UNAUTHENTICATED');
  }
  expect(await callRoute(server, '/metrics')).toBe('UNAUTHENTICATED');
});

it('opens nothing beyond loopback without credentials, and no admin call without an admin token', () => {
  const exposed = { tokens: [], loopback: false, mutualTls: false, allowAnonymous: false };
  expect(() => new Access(exposed)).toThrow('beyond loopback');
  for (const policy of [{ allowAnonymous: true }, { mutualTls: true }]) {
    const access = new Access({ ...exposed, ...policy });
    access.checkDraw(undefined, 'segment', 'order');
    for (const header of [undefined, 'Bearer anything']) expect(() => access.checkAdmin(header)).toThrow('admin token');
  }
  const scoped = new Access({ ...exposed, mutualTls: true, tokens: parseTokens(CLIENTS, 'client') });
  expect(() => scoped.checkDraw(undefined, 'segment', 'order')).toThrow('needs a token');
});

it.each(['--listen', '--http'])('refuses to start with %s beyond loopback and no credentials', async (flag) => {
  const outcome = await runCli(['serve', flag, '0.0.0.0:0'], { timeoutMs: 20_000 });
  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining('--allow-anonymous') });
});

it('rotates tokens on SIGHUP, and keeps the old ones if the file is broken', async () => {
  const file = join(tempDir(), 'clients');
  const [old, fresh] = [TOKENS.drawer, 'fresh-0123456789abcdef'];
  writeFileSync(file, `${old} @snowflake`);
  const server = await serve('--client-token-file', file);
  const afterReload = async (text: string) => {
    const { length } = server.logs;
    writeFileSync(file, text);
    process.kill(server.pid, 'SIGHUP');
    await eventually(() => server.logs.slice(length).some(({ message }) => /the (old )?tokens/.test(message)));
    return Promise.all([old, fresh].map((token) => callRpc(server, 'NextId', token, 2)));
  };
  expect(await afterReload(`${old} @snowflake\n${fresh} @snowflake`)).toEqual(['admitted', 'admitted']);
  expect(await afterReload(`${fresh} @snowflake`)).toEqual(['UNAUTHENTICATED', 'admitted']);
  for (const broken of ['', `@snowflake ${old}`])
    expect(await afterReload(broken)).toEqual(['UNAUTHENTICATED', 'admitted']);
  expect(server.output).not.toContain('0123456789abcdef');
});

it('reads tokens as people save them, and takes no decoration for one', () => {
  const text = `# Billing\r\n\r\n  ${TOKENS.drawer}\torder, 订单*  @Snowflake # until June; ask first\r\n`;
  const access = new Access({ ...LOCAL, tokens: parseTokens(text, 'client') });
  access.checkDraw(`Bearer ${TOKENS.drawer}`, 'segment', '订单.eu');
  access.checkDraw(`Bearer ${TOKENS.drawer}`, 'snowflake', '');
  for (const line of ['-'.repeat(20), '='.repeat(20), `"${TOKENS.admin}"`, `TOKEN=${TOKENS.admin}`, 'short']) {
    expect(() => parseTokens(line, 'admin'), line).toThrow('admin token number 1 must be');
  }
});

it('lets no page of another origin read the status or use up IDs on a loopback server', async () => {
  const server = await serve();
  await runCli(['keys', 'create', 'order', '--addr', server.address]);
  const foreign = [
    { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'image' },
    { 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'iframe' },
    { origin: 'http://pages.example' },
    { origin: 'null' },
    { host: 'pages.example', 'sec-fetch-site': 'same-origin' },
    { host: '127.0.0.1.pages.example', authorization: 'Bearer anything' },
  ];
  for (const path of [...ID_ROUTES, ...ROUTES.filter((route) => route !== '/health')]) {
    for (const headers of foreign) expect(await callRoute(server, path, headers), path).toBe('PERMISSION_DENIED');
  }
  const link = { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' };
  expect(await callRoute(server, '/', link)).toBe('admitted');
  expect(await callRoute(server, ID_ROUTES[0] as string, link)).toBe('PERMISSION_DENIED');
  expect(await (await fetch(`${server.httpUrl}${ID_ROUTES[0]}`)).text()).toBe('1');
});
