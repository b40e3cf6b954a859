// What the command sends, as seen by a scripted gRPC server.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type handleUnaryCall, Server, ServerCredentials } from '@grpc/grpc-js';
import { HealthImplementation } from 'grpc-health-check';
import { expect, onTestFinished, test } from 'vitest';
import { AdminService } from '../../core/stubs.js';
import { run } from '../support/child.js';
import { runCli } from '../support/leafmint.js';
import { LOOPBACK } from '../support/ports.js';
import { tempDir } from '../support/temp.js';

async function scriptedServer(credentials = ServerCredentials.createInsecure()) {
  const authorizations: unknown[] = [];
  const listWorkers: handleUnaryCall<unknown, unknown> = (call, reply) => {
    authorizations.push(call.metadata.get('authorization')[0]);
    reply(null, { workers: [{ id: 7, name: 'host\n\u001b]0;title\u0007' }] });
  };
  const server = new Server();
  server.addService(AdminService.service, { listWorkers });
  new HealthImplementation({ '': 'NOT_SERVING', liveness: 'SERVING' }).addToServer(server);
  const port = await promisify(server.bindAsync).call(server, `${LOOPBACK}:0`, credentials);
  onTestFinished(() => server.forceShutdown());
  const leafmint = (args: string[], env = {}) =>
    runCli(args, { env: { LEAFMINT_ADDR: `${LOOPBACK}:${port}`, LEAFMINT_TIMEOUT: '10s', ...env } });
  return { authorizations, leafmint };
}

function fileWith(content: string | Buffer) {
  const path = join(tempDir(), 'token');
  writeFileSync(path, content);
  return path;
}

test('the token comes from a flag, a variable or a file saved on Windows, and a flag beats a variable', async () => {
  const { authorizations, leafmint } = await scriptedServer();
  const file = fileWith('\ufeff filed \r\n\r\n');
  await leafmint(['workers'], { LEAFMINT_TOKEN: '' });
  await leafmint(['workers'], { LEAFMINT_TOKEN: 'variable' });
  await leafmint(['workers', '--token', 'flag'], { LEAFMINT_TOKEN_FILE: file });
  await leafmint(['workers', '--token-file', file], { LEAFMINT_TOKEN: 'variable' });
  expect(authorizations).toEqual([undefined, 'Bearer variable', 'Bearer flag', 'Bearer filed']);
});

test('an unclear token is refused unseen, and nothing is sent', async () => {
  const { authorizations, leafmint } = await scriptedServer();
  const cases: [string[], string][] = [
    [['--token-file', fileWith('')], 'must hold one token'],
    [['--token-file', fileWith('hunter2\nhunter3\n')], 'must hold one token'],
    [['--token-file', fileWith(Buffer.from('\ufeffhunter2', 'utf16le'))], 'not UTF-8'],
    [['--token-file', fileWith('hunter2'), '--token', 'hunter3'], 'not both'],
  ];
  for (const [flags, cause] of cases) {
    const { code, stderr } = await leafmint(['workers', ...flags]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(cause) });
    expect(stderr).not.toContain('hunter');
  }
  expect(authorizations).toEqual([]);
});

test('LEAFMINT_TLS is read by its value', async () => {
  const { leafmint } = await scriptedServer();
  expect((await leafmint(['workers'], { LEAFMINT_TLS: 'False' })).code).toBe(0);
  expect((await leafmint(['workers'], { LEAFMINT_TLS: 'true' })).stderr).toContain('does not speak TLS');
});

test('mutual TLS works with the authority, the name and a client certificate, and not without each', async () => {
  const cwd = tempDir();
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem';
  const subject = '-subj /CN=ids.test -addext subjectAltName=DNS:ids.test';
  expect((await run('openssl', `${request} ${subject}`.split(' '), { cwd })).code).toBe(0);
  const [cert, key] = [join(cwd, 'cert.pem'), join(cwd, 'key.pem')];
  const pair = { cert_chain: readFileSync(cert), private_key: readFileSync(key) };
  const { leafmint } = await scriptedServer(ServerCredentials.createSsl(pair.cert_chain, [pair], true));
  const needs = [
    ['--tls-ca', cert],
    ['--tls-server-name', 'ids.test'],
    ['--tls-client-cert', cert, '--tls-client-key', key],
  ];
  expect(await leafmint(['workers', ...needs.flat()])).toMatchObject({ code: 0, stderr: '' });
  expect((await leafmint(['health', '--service', 'liveness', ...needs.flat()])).code).toBe(0);
  for (const missing of needs) {
    const outcome = await leafmint(['workers', ...needs.filter((flags) => flags !== missing).flat()]);
    expect(outcome).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(/^leafmint: cannot reach .*\n$/) });
  }
});

test('health exits 4 when the server is not serving, and reads no token', async () => {
  const { leafmint } = await scriptedServer();
  const outcome = await leafmint(['health'], { LEAFMINT_TOKEN_FILE: '/no/such/file' });
  expect(outcome).toEqual({ code: 4, stdout: 'NOT_SERVING\n', stderr: '' });
});

test("a worker's host name cannot add lines or steer the terminal", async () => {
  const { leafmint } = await scriptedServer();
  const [, row, ...rest] = (await leafmint(['workers'])).stdout.split('\n');
  expect(row).toMatch(/^7 +gone .* host\\u000a\\u001b\]0;title\\u0007$/);
  expect(rest).toEqual(['']);
});
