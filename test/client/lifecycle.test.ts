import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { LeafmintClient } from '../../client/index.js';
import { run } from '../support/child.js';
import { freePort, LOOPBACK } from '../support/ports.js';
import { clientOf, createKey, serverForTest } from './fixtures.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const nobody = { address: `${LOOPBACK}:${await freePort()}` };

/** Runs a CommonJS program that has a `client`. It is killed, with no exit code, if something keeps it alive. */
function runProgram(address: string, body: string) {
  const program = `
    const { LeafmintClient } = require('leafmint/client');
    const client = new LeafmintClient({ addresses: ['${address}'], timeoutMs: 600000 });
    (async () => { ${body} })();`;
  return run(process.execPath, ['-e', program], { cwd: ROOT, timeoutMs: 20_000 });
}

test('a process exits by itself, whether or not it closes its idle client', async () => {
  const server = await serverForTest();
  await createKey(server, { appkey: 'order' });
  const draw = `console.log(typeof await client.snowflake().next(), (await client.segment('order').take(99)).length);`;
  for (const ending of ['', 'await client.close();']) {
    expect(await runProgram(server.address, draw + ending)).toEqual({ code: 0, stdout: 'bigint 99\n', stderr: '' });
  }
});

test('close() fails the calls that wait on a frozen or absent server, and the process exits', async () => {
  const server = await serverForTest();
  server.freeze();
  const body = `
    setTimeout(() => client.close(), 300);
    const calls = [client.segment('order').next(), client.snowflake().take(5), client.decode(1n)];
    console.log((await Promise.allSettled(calls)).map(({ reason }) => reason.code).join());`;
  for (const { address } of [server, nobody]) {
    expect(await runProgram(address, body)).toMatchObject({ code: 0, stdout: 'CANCELLED,CANCELLED,CANCELLED\n' });
  }
});

test('a closed client gives no ID, not even from its stock', async () => {
  const server = await serverForTest();
  await createKey(server, { appkey: 'order' });
  const client = clientOf([server]);
  const source = client.segment('order');
  for (let count = 0; count < 1_000; count++) await source.next();
  await client.close();
  expect([source.tryNext(), source.tryNextNumber()]).toEqual([undefined, undefined]);
  for (const call of [() => source.next(), () => client.snowflake().take(1), () => client.uuids({ version: 4 })]) {
    await expect(call()).rejects.toMatchObject({ code: 'CANCELLED', message: 'the client is closed' });
  }
});

test('the same key gives the same source', () => {
  const client = clientOf([nobody]);
  expect(client.segment('order')).toBe(client.segment('order'));
  expect(client.segment('order')).not.toBe(client.segment('Order'));
  expect(client.snowflake()).toBe(client.snowflake());
});

test('a token shows neither in a logged client nor in an error', () => {
  expect(inspect(clientOf([nobody], { token: 'hunter2' }), { depth: 12 })).not.toContain('hunter2');
  expect(() => clientOf([nobody], { token: 'hunter2 é' })).toThrow(/^a token is [a-zA-Z ]+$/);
});

test.each([
  [undefined, /addresses/],
  [{ addresses: [] }, /addresses/],
  [{ addresses: nobody.address }, /addresses/],
  [{ addresses: [`http://${nobody.address}`] }, /host:port/],
  [{ addresses: [`${LOOPBACK}:70000`] }, /host:port/],
  [{ addresses: [nobody.address], timeoutMs: '5s' }, /timeoutMs/],
  [{ addresses: [nobody.address], timeoutMs: Number.NaN }, /timeoutMs/],
  [{ addresses: [nobody.address], tls: { ca: 'ca.pem' } }, /content of a PEM file/],
  [{ addresses: [nobody.address], tls: { cert: '-----BEGIN ' } }, /together/],
])('the options %j are refused', (options, message) => {
  expect(() => new LeafmintClient(options as never)).toThrow(message);
});

test('bad arguments are refused before anything is sent', async () => {
  const client = clientOf([nobody]);
  const source = client.segment('order');
  const calls = [
    async () => client.segment('two words'),
    ...[0, 1.5, 100_000_001].map((count) => () => source.take(count)),
    ...[500, { timeoutMs: -1 }, { signal: new AbortController() }].map(
      (options) => () => source.next(options as never),
    ),
    ...[-1n, 2n ** 63n, 2 ** 53, '12x'].map((id) => () => client.decode(id)),
    () => client.uuids({ version: 8 as never }),
    ...[2 ** 32, undefined].map((localId) => () => client.uuids({ version: 2, domain: 'person', localId })),
  ];
  for (const call of calls) await expect(call()).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
});
