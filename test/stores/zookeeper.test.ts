import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { readFolder, readOne } from '../../server/fleet/registers.js';
import { parseAddress } from '../../server/stores/zookeeper/address.js';
import { Nodes } from '../../server/stores/zookeeper/nodes.js';
import { heldBy } from '../contracts/registers.js';
import { failure, opened, prepared, storeContract } from '../contracts/store.js';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { freePort } from '../support/ports.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';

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
