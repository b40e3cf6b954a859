import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { connect } from 'node:tls';
import { credentials, Metadata } from '@grpc/grpc-js';
import { expect, it, onTestFinished } from 'vitest';
import { IdService } from '../../core/stubs.js';
import { run } from '../support/child.js';
import { eventually } from '../support/eventually.js';
import { runCli, startServer } from '../support/leafmint.js';
import { ensureProgram } from '../support/programs.js';
import { selfSigned } from '../support/self-signed.js';
import { tempDir } from '../support/temp.js';

const [ADMIN, SHOP] = ['admin-0123456789abcdef', 'shop-0123456789abcdef'];

it('holds a token to its quota on every call that draws, and shows its use and its refusals by name', async () => {
  const server = await startServer({
    env: { LEAFMINT_ADMIN_TOKEN: ADMIN, LEAFMINT_CLIENT_TOKEN: `${SHOP} name=shop order=100/day @snowflake` },
  });
  onTestFinished(() => server.kill());
  const http = (path: string, token = SHOP) =>
    fetch(`${server.httpUrl}${path}`, { headers: { authorization: `Bearer ${token}` } });
  const client = new IdService(server.address, credentials.createInsecure());
  onTestFinished(() => client.close());
  const metadata = new Metadata();
  metadata.set('authorization', `Bearer ${SHOP}`);
  const rpc = (name: string, count: number) =>
    new Promise((resolve) => {
      client[name]({ appkey: 'order', count }, metadata, (error) => resolve(error?.details ?? 'given'));
    });

  expect((await http('/api/segment/get/order?count=100')).status).toBe(404);
  await runCli(['keys', 'create', 'order', '--addr', server.address, '--token', ADMIN]);
  expect(await rpc('nextIds', 101)).toContain('less than the 101 IDs of this call');
  expect((await http('/api/segment/get/order?count=30')).status).toBe(200);
  for (const name of ['nextId', 'nextIds', 'nextTexts']) expect(await rpc(name, 10)).toBe('given');
  expect(await rpc('lease', 1_000_000)).toBe('given');
  for (const name of ['nextId', 'nextIds', 'nextTexts', 'lease']) {
    expect(await rpc(name, 1)).toBe('the quota of token "shop" for "order", 100/day, is used up for now');
  }
  const stream = client.streamIds(metadata);
  stream.resume().write({ appkey: 'order', count: 1 });
  expect((await once(stream, 'error'))[0].message).toContain('RESOURCE_EXHAUSTED');
  expect((await http('/api/segment/get/order')).status).toBe(429);
  expect((await http('/api/snowflake/get?count=5')).status).toBe(200);
  expect((await http('/api/segment/get/order', ADMIN)).status).toBe(200);
  expect((await http(`/api/segment/get/${ADMIN}`)).status).toBe(403);
  await Promise.all(Array.from({ length: 50 }, (_, at) => http('/api/segment/get/order', `${at}-0123456789abcdef`)));

  const [metrics, status] = await Promise.all(
    ['/metrics', '/status.json'].map(async (path) => (await http(path, ADMIN)).text()),
  );
  expect(metrics.split('\n')).toEqual(
    expect.arrayContaining([
      'leafmint_token_issued_total{token="shop"} 105',
      'leafmint_token_issued_total{token="admin-1"} 1',
      'leafmint_token_key_issued_total{token="shop",key="order"} 100',
      'leafmint_token_refusals_total{token="shop"} 8',
      'leafmint_token_quota_used_ratio{token="shop",scope="order"} 1',
      'leafmint_unknown_token_refusals_total 50',
    ]),
  );
  expect(JSON.parse(status).tokens[0]).toMatchObject({ name: 'shop', issued: '105', quotas: [{ limit: '100/day' }] });
  const refusals = () => server.logs.filter(({ message }) => message === 'refused a caller');
  await eventually(() => refusals().some(({ error }) => error === 'this server does not know the token'));
  expect(refusals().length).toBeLessThan(12);
  expect(refusals()[0]).toMatchObject({ who: 'shop' });
  for (const { from } of refusals()) expect(from).toMatch(/^127\.0\.0\.1:\d+$/);
  expect([metrics, status, server.output].join()).not.toContain('0123456789abcdef');
});

it('takes new certificates on SIGHUP in every process and on both ports, but not half of a pair', async () => {
  const [old, fresh] = [selfSigned('IP:127.0.0.1'), selfSigned('IP:127.0.0.1')];
  const [cert, key, ca] = ['cert', 'key', 'ca'].map((name) => join(tempDir(), name));
  const install = (files: Record<string, string>) => Object.entries(files).map(([to, from]) => copyFileSync(from, to));
  install({ [cert]: old.certFile, [key]: old.keyFile, [ca]: old.certFile });
  const server = await startServer({
    args: ['--processes', '2', '--tls-cert', cert, '--tls-key', key, '--tls-client-ca', ca, '--admin-token', ADMIN],
  });
  onTestFinished(() => server.kill());
  const reload = async (outcome: string) => {
    process.kill(server.pid, 'SIGHUP');
    await eventually(() => server.logs.filter(({ message }) => message === outcome).length === 2);
  };
  const tlsOf = (trusted: typeof old, shown = trusted) => ({
    host: '127.0.0.1',
    ca: trusted.pem,
    cert: shown.pem,
    key: readFileSync(shown.keyFile),
  });
  /** The server speaks first on gRPC's port, once it has accepted the caller. */
  const greeted = async (tls: object) => {
    const socket = connect({ ...tls, port: server.port, ALPNProtocols: ['h2'] });
    const outcome = new Promise((resolve) => socket.on('data', () => resolve(true)).on('close', () => resolve(false)));
    socket.on('error', () => {});
    return outcome.finally(() => socket.destroy());
  };
  const metrics = (tls: object) =>
    new Promise<string>((resolve) => {
      const headers = { authorization: `Bearer ${ADMIN}` };
      const options = { ...tls, port: server.httpPort, path: '/metrics', headers, agent: false };
      get(options, (reply) => resolve(text(reply))).on('error', () => resolve(''));
    });
  // The processes take connections in turn.
  const expectAdmitted = async (tls: object, admitted: boolean) => {
    for (const _ of [1, 2]) expect([await greeted(tls), (await metrics(tls)) !== '']).toEqual([admitted, admitted]);
  };

  install({ [cert]: fresh.certFile });
  await reload('kept the old certificates');
  await expectAdmitted(tlsOf(old), true);

  install({ [key]: fresh.keyFile, [ca]: fresh.certFile });
  await reload('reloaded the certificates');
  await expectAdmitted(tlsOf(fresh), true);
  await expectAdmitted(tlsOf(fresh, old), false);
  const days = [...(await metrics(tlsOf(fresh))).matchAll(/^leafmint_certificate_expiry_seconds\S+ (\S+)/gm)];
  expect(days.map(([, seconds]) => Math.round(Number(seconds) / 86_400))).toEqual([2, 2, 2, 2]);
});

it('ships a unit in which systemd finds no fault', async () => {
  const verify = (file: string) => run(ensureProgram('systemd-analyze', 'systemd'), ['verify', file]);
  expect(await verify('docker/leafmint.service')).toMatchObject({
    code: 0,
    stderr: expect.not.stringContaining('leafmint'),
  });
  const misspelt = join(tempDir(), 'leafmint.service');
  writeFileSync(misspelt, readFileSync('docker/leafmint.service', 'utf8').replace('KillMode', 'KilMode'));
  expect((await verify(misspelt)).stderr).toContain('KilMode');
});
