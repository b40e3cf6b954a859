import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Findings } from '../../server/doctor/findings.js';
import { readFolder, readOne } from '../../server/fleet/registers.js';
import { parseAddress } from '../../server/stores/zookeeper/address.js';
import { Connector } from '../../server/stores/zookeeper/connector.js';
import { zookeeper as kind } from '../../server/stores/zookeeper/kind.js';
import { whyNotLoaded } from '../../server/stores/zookeeper/native.js';
import { Nodes } from '../../server/stores/zookeeper/nodes.js';
import { heldBy } from '../contracts/registers.js';
import { failure, opened, prepared, storeContract } from '../contracts/store.js';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { freePort } from '../support/ports.js';
import { startZooKeeper, ZooKeeperServer } from '../support/zookeeper.js';

vi.mock('node:dns/promises', async (original) => {
  const { lookup } = await original();
  const ensemble = [{ address: '127.0.0.2' }, { address: '127.0.0.1' }];
  return { lookup: async (host, options) => (host === 'ensemble.test' ? ensemble : lookup(host, options)) };
});

let zookeeper: ZooKeeperServer;
let roots = 0;

beforeAll(async () => {
  zookeeper = await startZooKeeper();
});
afterAll(() => zookeeper.kill());

const newRoot = (hosts = zookeeper.connectString) => ({ url: `zookeeper://${hosts}/apps/tree-${++roots}` });

function nodesAt({ url }: { url: string }, auth?: string): Nodes {
  const nodes = new Nodes(parseAddress(url), auth);
  onTestFinished(() => nodes.close());
  return nodes;
}

/** What the doctor finds that is not well. */
async function complaintsAbout(address: { url: string; auth?: string }): Promise<string> {
  const findings = new Findings();
  await kind.check(findings, address, 'witness', false);
  return findings.all.flatMap(({ level, message }) => (level === 'ok' ? [] : `${level}: ${message}`)).join('\n');
}

storeContract(async () => newRoot(), { counters: false });

describe('the tree', () => {
  test('has a persistent-sequential node for each worker ID, which outlives its session', async () => {
    const root = newRoot();
    const store = await prepared(root);
    await store.registers.swap('workers/2', undefined, heldBy('a'));
    await store.registers.swap('workers/0', undefined, heldBy('b'));
    await store.close();
    const nodes = nodesAt(root);
    expect((await nodes.children('/workers'))?.sort()).toEqual([0, 1, 2].map((id) => `worker-000000000${id}`));
    expect(await nodes.create('/workers/worker-', '', 2)).toBe('/workers/worker-0000000003');
  });

  test('spreads keys over shards, whose names are part of the stored format', async () => {
    const root = newRoot();
    const { registers } = await prepared(root);
    for (const name of ['order', '订单']) await registers.swap(`keys/${name}`, undefined, name);
    const nodes = nodesAt(root);
    expect(await nodes.get('/keys/2eb/key-order')).toMatchObject({ text: 'order' });
    expect(await nodes.get('/keys/154/key-%E8%AE%A2%E5%8D%95')).toMatchObject({ text: '订单' });
  });

  test('does not count a swap from version -1, which ZooKeeper takes as any version', async () => {
    const { registers } = await prepared(newRoot());
    const { value, version } = await registers.swap('keys/order', undefined, '5');
    expect(await registers.swap('keys/order', { value, version: version + 2 ** 32 - 1 }, '9')).toBeUndefined();
  });

  test('once wiped is not planted again by a write, and takes no swap of what was read before', async () => {
    const root = newRoot();
    const frozen = await prepared(root);
    const seen = await frozen.registers.swap('keys/order', undefined, '5');
    await zookeeper.wipe();
    const empty = failure('FAILED_PRECONDITION', /is empty/);
    await eventually(() => expect(frozen.registers.swap('keys/bill', undefined, '1')).rejects.toMatchObject(empty));

    const successor = await prepared(root);
    await successor.registers.swap('keys/order', undefined, '7');
    expect(await frozen.registers.swap('keys/order', seen, '6')).toBeUndefined();
    expect(await readOne(successor.registers, 'keys/order')).toMatchObject({ value: '7' });
  });

  test('may have a root that an administrator made under a read-only node, as the doctor knows', async () => {
    const { connectString } = zookeeper;
    const [made, unmade] = ['made', 'unmade'].map((name) => ({ url: `zookeeper://${connectString}/locked/${name}` }));
    await prepared(made);
    const administrator = new Connector(parseAddress(connectString), undefined);
    onTestFinished(() => administrator.close());
    for (const [path, perms] of [
      ['/locked/made', 15],
      ['/locked', 1],
    ] as const) {
      const acl = [{ perms, scheme: 'world', auth: 'anyone' }];
      expect(await new Promise((done) => administrator.send((zk) => zk.a_set_acl(path, -1, acl, done)))).toBe(0);
    }
    for (const auth of [undefined, 'ids:secret']) {
      expect(await complaintsAbout({ ...made, auth })).not.toContain('fail');
      expect(await (await prepared({ ...made, auth })).now()).toBeGreaterThan(0);
      expect(await complaintsAbout({ ...unmade, auth })).toMatch(/^fail.*denies access/);
      await expect(prepared({ ...unmade, auth })).rejects.toThrow(/denies access/);
    }
  });

  test('is closed to others by digest auth, even where it was open before', async () => {
    const root = newRoot();
    await (await prepared(root)).registers.swap('keys/old', undefined, '1');

    const { registers } = await prepared({ ...root, auth: 'ids:secret' });
    await registers.swap('keys/old', await readOne(registers, 'keys/old'), '2');
    for (const name of ['fleet', 'keys/new', 'workers/0']) await registers.swap(name, undefined, heldBy('a'));
    for (const auth of [undefined, 'ids:wrong']) {
      const stranger = await opened({ ...root, auth });
      for (const name of ['fleet', 'keys/old', 'keys/new', 'workers/0']) {
        await expect(stranger.registers.read([name])).rejects.toThrow(/denies access/);
      }
      for (const path of ['', '/keys', '/workers']) {
        await expect(nodesAt(root, auth).set(path, 'x')).rejects.toThrow(/denies access/);
      }
    }
  });
});

describe('the connection', () => {
  test('passes over servers that are down', async () => {
    const hosts = `127.0.0.1:${await freePort()}, localhost:${zookeeper.port} ,127.0.0.1:${await freePort()}`;
    expect(await (await prepared(newRoot(hosts))).now()).toBeGreaterThan(0);
  });

  test('tries each address of a name, and passes over a member that has no quorum', async () => {
    const peers = await Promise.all(
      [1, 2, 3].map(async (id) => `server.${id}=127.0.0.1:${await freePort()}:${await freePort()}`),
    );
    const outcast = await new ZooKeeperServer(zookeeper.port, [...peers, 'clientPortAddress=127.0.0.2']).start();
    onTestFinished(() => outcast.kill());
    await eventually(() => expect(prepared(newRoot(`127.0.0.2:${outcast.port}`))).rejects.toThrow(/no quorum/));
    const root = newRoot(`ensemble.test:${zookeeper.port}`);
    for (let start = 0; start < 10; start++) await prepared(root);
    expect(await complaintsAbout(root)).toContain('warn: no answer from 127.0.0.2');
  });

  test.each([
    ["Cannot find module 'zookeeper'", '22.1.0', /not installed.*optional/],
    ["Cannot find module 'zookeeper'", '26.0.0', /does not build on Node 26/],
    ['No native build was found for platform=linux', '24.1.0', /another Node than 24.1.0.*npm rebuild zookeeper/],
    ['libstdc++.so.6: cannot open shared object file', '22.1.0', /libstdc/],
  ])('names the cure when its package fails with %j on Node %s', (message, node, cure) => {
    expect(whyNotLoaded(new Error(message), node)).toMatch(cure);
  });

  test('fails a call whose reply is lost, never sends it twice, and recovers', async () => {
    const proxy = await startFaultProxy(zookeeper.port);
    onTestFinished(() => proxy.stop());
    const { registers } = await prepared(newRoot(proxy.address));
    await registers.swap('workers/0', undefined, heldBy('a'));
    void proxy.cutBeforeReply('worker-');
    await expect(registers.swap('workers/1', undefined, heldBy('b'))).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    expect((await eventually(() => registers.list('workers', ''))).names).toHaveLength(2);
    expect([...(await readFolder(registers, 'workers')).keys()]).toEqual(['0']);
  });

  test('survives writes to a server that has gone while this process was busy', async () => {
    const store = await prepared(newRoot());
    await store.now();
    await yieldToEventLoop();
    process.kill(zookeeper.pid, 'SIGKILL');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
    const outcomes = await Promise.allSettled([1, 2, 3].map(() => store.registers.read(['keys/order'])));
    expect(outcomes).toMatchObject(outcomes.map(() => ({ reason: { code: 'UNAVAILABLE' } })));
    await zookeeper.restart();
    await eventually(() => store.now());
  });

  test('gives up on a frozen server, and recovers when it wakes', async () => {
    const store = await prepared(newRoot());
    zookeeper.freeze();
    for (let call = 0; call < 3; call++) await expect(store.now()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    zookeeper.thaw();
    await eventually(() => store.now());
  });
});
