import { inspect } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { newKey } from '../contracts/counter-store.js';
import { failure, opened } from '../contracts/store.js';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { freePort } from '../support/ports.js';
import { startRedis, startSentinel } from '../support/redis.js';
import { selfSigned } from '../support/self-signed.js';

async function redisWith(...args: string[]) {
  const server = await startRedis({ args });
  onTestFinished(() => server.kill());
  return server;
}

const hazardsOf = async (address: { url: string }) => (await opened(address)).hazards();

async function orderBehindProxy() {
  const server = await redisWith();
  const proxy = await startFaultProxy(server.port);
  onTestFinished(() => proxy.stop());
  const { counters } = await opened({ url: `redis://${proxy.address}` });
  await counters.create(newKey('order'));
  return { server, proxy, counters };
}

it.each([
  [['--appendonly', 'no'], /appendonly is no/],
  [['--appendfsync', 'everysec'], /appendfsync is everysec/],
  [['--no-appendfsync-on-rewrite', 'yes'], /no-appendfsync-on-rewrite is yes/],
  [['--maxmemory-policy', 'allkeys-lru'], /maxmemory-policy is allkeys-lru/],
  [['--rename-command', 'CONFIG', ''], /CONFIG GET is refused/],
])('reports that a Redis run with %j can lose a write', async (args, reason) => {
  const problem = expect.stringMatching(reason);
  expect(await hazardsOf(await redisWith(...args))).toMatchObject([{ problem, strikesIn: 'crash' }]);
});

it('reports a primary with replicas, and refuses a replica or a cluster', async () => {
  const primary = await redisWith();
  const replica = await redisWith('--replicaof', '127.0.0.1', String(primary.port));
  const cluster = await redisWith('--cluster-enabled', 'yes', '--cluster-port', String(await freePort()));
  await eventually(async () => String(await primary.command('INFO')).includes('connected_slaves:1'));
  expect(await hazardsOf(primary)).toMatchObject([{ strikesIn: 'failover' }]);
  await expect(hazardsOf(replica)).rejects.toMatchObject(failure('UNAVAILABLE', /is a replica/));
  await expect(hazardsOf(cluster)).rejects.toMatchObject(failure('FAILED_PRECONDITION', /cluster-enabled/));
});

it('stops claiming when memory runs out, until that is mended', async () => {
  const { server, counters } = await orderBehindProxy();
  await server.command('CONFIG', 'SET', 'maxmemory', '1');
  await expect(counters.changeToken()).rejects.toMatchObject(failure('UNAVAILABLE', /OOM/));
  await expect(counters.claim('order', 1)).rejects.toMatchObject(failure('UNAVAILABLE', /OOM/));
  await server.command('CONFIG', 'SET', 'maxmemory', '0');
  expect(await counters.claim('order', 1)).toBe(1n);
});

it('takes a demotion for a failover, which passes', async () => {
  const { server, counters } = await orderBehindProxy();
  await server.command('REPLICAOF', '127.0.0.1', await freePort());
  for (const call of [() => counters.claim('order', 1), () => counters.changeToken()]) {
    await expect(call()).rejects.toMatchObject(failure('UNAVAILABLE', /replica/));
  }
  await server.command('REPLICAOF', 'NO', 'ONE');
  expect(await counters.claim('order', 1)).toBe(1n);
});

it('tells a user that lacks a right all that it needs, and needs no more', async () => {
  const server = await redisWith();
  await server.command('ACL', 'SETUSER', 'ids', 'on', '>pw', '~*', '+@all', '-info');
  const address = { url: `redis://ids:pw@127.0.0.1:${server.port}/1` };
  const refusal = await hazardsOf(address).catch((error) => error);
  expect(refusal).toMatchObject(failure('FAILED_PRECONDITION', /'info'.*its user needs/));

  await server.command('ACL', 'SETUSER', 'ids', 'reset', 'on', '>pw', ...refusal.message.split('needs ')[1].split(' '));
  const { counters, registers, now, hazards } = await opened(address);
  await Promise.all([now(), counters.changeToken(), counters.create(newKey('order'))]);
  await registers.swap('servers/a', undefined, '');
  expect(await registers.list('servers', '')).toEqual({ names: ['a'] });
  expect([await hazards(), await counters.claim('order', 1)]).toEqual([[], 1n]);
});

it('finds the primary through sentinels, passes over one that is down, and follows a failover', async () => {
  const primary = await redisWith('--repl-diskless-sync-delay', '0');
  const replica = await redisWith('--replicaof', '127.0.0.1', String(primary.port));
  await eventually(async () => String(await primary.command('INFO')).includes('state=online'));
  const sentinel = await startSentinel(primary, 'open-sesame');
  onTestFinished(() => sentinel.kill());
  const hosts = `redis+sentinel://127.0.0.1:${await freePort()},127.0.0.1:${sentinel.port}`;
  const { counters, hazards } = await opened({ url: `${hosts}/ids/2?sentinelPassword=open-sesame` });
  await counters.create(newKey('order'));
  expect(await counters.claim('order', 10)).toBe(1n);
  for (const [rest, expected] of [
    ['ids/2', failure('FAILED_PRECONDITION', /sentinelPassword/)],
    ['other?sentinelPassword=open-sesame', failure('UNAVAILABLE', /no sentinel names a primary/)],
  ] as const) {
    await expect(hazardsOf({ url: `${hosts}/${rest}` })).rejects.toMatchObject(expected);
  }

  const claimed = "redis.call('SELECT', 2) return redis.call('HGET', 'leafmint:key:order', 'assigned_index')";
  await eventually(async () => (await replica.command('EVAL', claimed, 0)) === '10');
  await primary.kill();
  expect(await eventually(() => counters.claim('order', 10), { timeoutMs: 90_000 })).toBe(11n);
  expect(await hazards()).toMatchObject([{ strikesIn: 'failover' }]);
});

it('never restarts a vanished key', async () => {
  const { server, counters } = await orderBehindProxy();
  await server.command('DEL', 'leafmint:key:order');
  await counters.raise('order', 1n);
  expect(await counters.claim('order', 1)).toBeUndefined();
  expect(await counters.list('', 9)).toMatchObject([{ defect: expect.stringContaining('vanished') }]);
  await expect(counters.create(newKey('order'))).rejects.toMatchObject(failure('FAILED_PRECONDITION', /vanished/));
  await counters.recreate([newKey('order', { assigned: 50n })]);
  expect(await counters.claim('order', 1)).toBe(51n);
});

it('never resends a claim, and keeps it through a freeze and kill -9', async () => {
  const { server, proxy, counters } = await orderBehindProxy();
  proxy.cutBeforeReply('HINCRBY');
  await expect(counters.claim('order', 10)).rejects.toMatchObject(failure('UNAVAILABLE'));
  expect(await counters.claim('order', 10)).toBe(11n);
  server.freeze();
  await expect(counters.claim('order', 10)).rejects.toMatchObject(failure('UNAVAILABLE', /in time/));
  await server.kill();
  await server.restart();
  expect(await counters.claim('order', 10)).toBe(21n);
});

it('checks the password, the database number and the certificate, and never shows the password', async () => {
  const { certFile, keyFile, pem } = selfSigned('IP:127.0.0.1');
  const port = await freePort();
  const tls = ['--tls-port', String(port), '--tls-cert-file', certFile, '--tls-key-file', keyFile];
  await redisWith('--requirepass', 'open/sesame', '--tls-auth-clients', 'no', ...tls);
  const url = `rediss://:open%2Fsesame@127.0.0.1:${port}`;
  for (const [options, reason] of [
    [{ url }, /certificate/],
    [{ url: url.replace('open', 'shut'), tlsCa: pem }, /WRONGPASS/],
    [{ url: `${url}/99`, tlsCa: pem }, /out of range/],
  ] as const) {
    const error = await hazardsOf(options).catch((error) => error);
    expect(error).toMatchObject(failure('FAILED_PRECONDITION', reason));
    expect(inspect(error)).not.toContain('sesame');
  }
  const { counters } = await opened({ url, tlsCa: pem });
  expect(await counters.create(newKey('order'))).toBe(true);
});
