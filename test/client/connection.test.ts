import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Server, ServerCredentials, status } from '@grpc/grpc-js';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { IdServiceHandlers } from '../../client/index.js';
import { Connection, ConnectionError, type ConnectionOptions, IdService } from '../../client/index.js';
import { Servers } from '../../client/servers.js';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { freePort, LOOPBACK } from '../support/ports.js';
import { tempDir } from '../support/temp.js';

type Handler = IdServiceHandlers['NextId'];

const serving: Handler = (_, reply) => reply(null, { id: 7 });
const refusing =
  (code: status): Handler =>
  (_, reply) =>
    reply({ code, details: `it is\n${status[code]}` });

/** A gRPC server whose NextId does as the test says. */
async function scripted(NextId: Handler, credentials = ServerCredentials.createInsecure()) {
  const server = new Server();
  server.addService(IdService.service, { NextId });
  const port = await promisify(server.bindAsync.bind(server))(`${LOOPBACK}:0`, credentials);
  onTestFinished(() => server.forceShutdown());
  return { port, address: `${LOOPBACK}:${port}` };
}

/** The ID, or the error. */
function outcomeOf(address: string, options?: ConnectionOptions) {
  const connection = new Connection(address, options);
  onTestFinished(() => connection.close());
  return connection.call(connection.ids, 'nextId', {}).then(
    ({ id }) => id,
    (error) => error,
  );
}

test("a server's own UNAVAILABLE is one line, and no ConnectionError", async () => {
  const error = await outcomeOf((await scripted(refusing(status.UNAVAILABLE))).address);
  expect(error).toMatchObject({ code: 'UNAVAILABLE', message: 'it is UNAVAILABLE' });
  expect(error).not.toBeInstanceOf(ConnectionError);
});

test('a connection that breaks during a call is a passing fault', async () => {
  const proxy = await startFaultProxy((await scripted(() => proxy.cut())).port);
  onTestFinished(() => proxy.stop());
  const error = await outcomeOf(proxy.address);
  expect(error).toBeInstanceOf(ConnectionError);
  expect(error).toMatchObject({ retryable: true, message: `cannot reach ${proxy.address}: the connection was lost` });
});

test('a token is sent as a bearer, without the line end of the file it came from', async () => {
  const { address } = await scripted((call, reply) =>
    reply(null, { id: Number(call.metadata.get('authorization')[0] === 'Bearer secret') }),
  );
  expect(await outcomeOf(address, { token: 'secret\r\n' })).toBe('1');
});

describe('TLS', () => {
  function selfSigned(names: string) {
    const cwd = tempDir('tls');
    const flags = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test';
    execFileSync('openssl', ['req', ...flags.split(' '), '-addext', `subjectAltName=${names}`], { cwd, stdio: 'pipe' });
    return { cert: readFileSync(join(cwd, 'cert')), key: readFileSync(join(cwd, 'key')) };
  }

  async function secured(names: string, clientCa: Buffer | null = null) {
    const { cert, key } = selfSigned(names);
    const credentials = ServerCredentials.createSsl(clientCa, [{ cert_chain: cert, private_key: key }], !!clientCa);
    return { ca: cert, ...(await scripted(serving, credentials)) };
  }

  test('a certificate must come from a trusted authority', async () => {
    const { address, ca } = await secured(`IP:${LOOPBACK}`);
    expect(await outcomeOf(address, { tls: { ca } })).toBe('7');
    expect((await outcomeOf(address, { tls: true })).message).toMatch(/^cannot reach \S+ self.signed certificate/);
    expect((await outcomeOf(address)).message).toContain('does it expect TLS?');
  });

  test('a certificate must name the host, or serverName', async () => {
    const { address, ca } = await secured('DNS:ids.test,DNS:leafmint.invalid');
    expect(await outcomeOf(address, { tls: { ca, serverName: 'ids.test' } })).toBe('7');
    expect((await outcomeOf(address, { tls: { ca } })).message).toContain('does not match');
  });

  test('a client certificate is presented', async () => {
    const identity = selfSigned('DNS:client.test');
    const { address, ca } = await secured(`IP:${LOOPBACK}`, identity.cert);
    expect(await outcomeOf(address, { tls: { ca, ...identity } })).toBe('7');
    expect((await outcomeOf(address, { tls: { ca } })).message).toContain('client certificate');
  });
});

describe('with several servers', () => {
  /** Two calls, so that each server is asked first once. `undefined` is a server that is away. */
  async function outcomesOf(...handlers: (Handler | undefined)[]) {
    const addresses = handlers.map(async (handler) =>
      handler ? (await scripted(handler)).address : `${LOOPBACK}:${await freePort()}`,
    );
    const servers = new Servers(await Promise.all(addresses), {});
    onTestFinished(() => servers.close());
    const ask = () =>
      servers
        .askAny((connection, options) => connection.call(connection.ids, 'nextId', {}, options))
        .then(
          ({ id }) => id,
          ({ code }) => code,
        );
    return [await ask(), await ask()];
  }

  test.each(['UNAVAILABLE', 'RESOURCE_EXHAUSTED', 'OUT_OF_RANGE', 'FAILED_PRECONDITION', 'CANCELLED'] as const)(
    "one server's %s does not reach the caller",
    async (name) => expect(await outcomesOf(refusing(status[name]), serving)).toEqual(['7', '7']),
  );

  test('a server that failed is left alone, until it answers a probe', async () => {
    let asked = 0;
    const flaky = await scripted((_, reply) =>
      asked++ ? reply(null, { id: 8 }) : reply({ code: status.UNAVAILABLE }),
    );
    const servers = new Servers([flaky.address, (await scripted(serving)).address], {});
    onTestFinished(() => servers.close());
    const ask = () => servers.askAny((connection, options) => connection.call(connection.ids, 'nextId', {}, options));
    while (asked === 0) await ask();
    expect(await Promise.all([ask(), ask()])).toEqual([{ id: '7' }, { id: '7' }]);
    await eventually(async () => (await ask()).id === '8');
  });

  test('an unknown key is reported even while a server is away', async () => {
    expect(await outcomesOf(refusing(status.NOT_FOUND), undefined)).toEqual(['NOT_FOUND', 'NOT_FOUND']);
  });

  test('an unsound server does not end the wait for one that is away', async () => {
    expect(await outcomesOf(refusing(status.FAILED_PRECONDITION), undefined)).toEqual(['UNAVAILABLE', 'UNAVAILABLE']);
  });
});
