import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import type { Facts } from '../../server/stores/store.js';
import { parseAddress } from '../../server/stores/zookeeper/address.js';
import { Nodes } from '../../server/stores/zookeeper/nodes.js';
import { ZooKeeperSlots } from '../../server/stores/zookeeper/slots.js';
import { Tree } from '../../server/stores/zookeeper/tree.js';
import { ZooKeeperWitness } from '../../server/stores/zookeeper/witness.js';
import { heldBy, slotOf, slotStoreContract } from '../contracts/slot-store.js';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { freePort } from '../support/ports.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';

let zookeeper: ZooKeeperServer;
let roots = 0;
const opened: Nodes[] = [];
const REFUSED = { code: 'FAILED_PRECONDITION', message: expect.stringContaining('leafmint reseed') };

beforeAll(async () => {
  zookeeper = await startZooKeeper();
});
afterEach(() => {
  for (const nodes of opened.splice(0)) nodes.close();
});
afterAll(() => zookeeper.kill());

function factsInMemory(): Facts {
  const facts = new Map<string, string>();
  return {
    get: async (name) => facts.get(name),
    put: async (name, value) => void facts.set(name, value),
    settle: async (name, value) => facts.get(name) ?? (facts.set(name, value) && value),
  };
}

function treeAt(root, { facts = factsInMemory(), hosts = zookeeper.connectString, auth = undefined } = {}): Tree {
  const nodes = new Nodes(parseAddress(`${hosts}/${root}`), auth);
  opened.push(nodes);
  return new Tree(nodes, {
    layout: 'test',
    datacenter: 0,
    workers: 'zookeeper',
    facts,
    factName: 'tree',
    factsAreShared: false,
  });
}

async function twoTrees(): Promise<Tree[]> {
  const root = `apps/tree-${++roots}`;
  const trees = [treeAt(root), treeAt(root)];
  await Promise.all(trees.map((tree) => tree.verify()));
  return trees;
}

const witnessOn = (tree: Tree) => new ZooKeeperWitness(tree.nodes, () => tree.verify());

slotStoreContract(async () => (await twoTrees()).map((tree) => new ZooKeeperSlots(tree)) as never);

test('worker IDs are persistent-sequential nodes, and being alive uses up no number', async () => {
  const [tree] = await twoTrees();
  const slots = new ZooKeeperSlots(tree);
  await slots.growTo(0);
  await slots.swap(await slotOf(slots, 0), heldBy('a'));
  await slots.growTo(1);
  expect((await tree.nodes.children('/workers')).sort()).toEqual(['worker-0000000000', 'worker-0000000001']);
});

test('a damaged slot is refused rather than taken for a free one', async () => {
  const [tree] = await twoTrees();
  const slots = new ZooKeeperSlots(tree);
  await slots.growTo(0);
  await tree.nodes.set('/workers/worker-0000000000', '{}');
  await expect(slots.list()).rejects.toThrow(/worker-0000000000 is damaged/);
});

describe('the witness', () => {
  test.each(['order', '.', '..', '订单:𠮷'])('keeps an exact mark for %s, by compare-and-set', async (name) => {
    const [one, other] = (await twoTrees()).map(witnessOn);
    const mark = { value: 2n ** 63n - 2n, form: 'plain' };
    expect(await one.read(name)).toBeUndefined();
    expect([await one.swap(name, undefined, mark), await other.swap(name, undefined, mark)]).toEqual([true, false]);
    const seen = await other.read(name);
    expect(seen).toMatchObject(mark);
    expect([await one.swap(name, seen, mark), await other.swap(name, seen, mark)]).toEqual([true, false]);
  });

  test('a swap from version -1, which ZooKeeper takes as any version, does not count', async () => {
    const [witness] = (await twoTrees()).map(witnessOn);
    await witness.swap('order', undefined, { value: 5n, form: 'plain' });
    const first = await witness.read('order');
    const wrapped = { ...first, version: first.version + 2 ** 32 - 1 };
    expect(await witness.swap('order', wrapped, { value: 9n, form: 'plain' })).toBe(false);
  });

  test('gives one turn at a time, and shows it to every reader', async () => {
    const [one, other] = (await twoTrees()).map(witnessOn);
    await one.swap('order', undefined, { value: 5n, form: 'plain' });
    expect([await one.askPriority('order'), await other.askPriority('order')]).toEqual([true, false]);
    expect(await other.read('order')).toMatchObject({ priorityAsked: true });
    await one.endPriority('order');
    expect(await other.read('order')).toMatchObject({ priorityAsked: false });
  });
});

describe('the tree', () => {
  test('of a newer format is refused', async () => {
    const [tree] = await twoTrees();
    await tree.nodes.set('/tree', '{"format":2}');
    await expect(tree.verify()).rejects.toThrow(/format 2.*upgrade Leafmint/);
  });

  test('once wiped is refused by old and new nodes alike, until a re-seed that keeps its identity', async () => {
    const running = treeAt('wiped');
    await running.verify();
    const { lineage } = running;
    await zookeeper.wipe();
    const newcomer = treeAt('wiped');
    expect((await newcomer.verify()).notBeforeMs).toBeGreaterThan(Date.now());
    await eventually(() => expect(running.verify()).rejects.toMatchObject(REFUSED));
    await expect(newcomer.verify()).rejects.toMatchObject(REFUSED);

    const { notBeforeMs } = await treeAt('wiped').reseed(60_000, async () => {});
    for (const tree of [running, newcomer]) {
      expect(await tree.verify()).toMatchObject({ notBeforeMs });
      expect(tree.lineage).toBe(lineage);
    }
  });

  test('once wiped takes no write that was prepared before, though the version matches', async () => {
    const [frozen, successor] = ['aba', 'aba'].map((root) => new ZooKeeperSlots(treeAt(root)));
    const plant = async () => {
      await treeAt('aba').verify();
      await eventually(() => successor.growTo(0));
    };
    await plant();
    const seen = await slotOf(frozen, 0);
    await zookeeper.wipe();
    await plant();
    expect(await frozen.swap(seen, heldBy('frozen'))).toBe(false);
    expect(await successor.swap(await slotOf(successor, 0), heldBy('successor'))).toBe(true);
  });

  test('once restored from a backup is refused', async () => {
    const running = treeAt('restored');
    await running.verify();
    const backup = zookeeper.snapshot();
    for (let renewal = 0; renewal < 5; renewal++) await running.now();
    await zookeeper.restore(backup);
    await eventually(() => expect(running.now()).rejects.toMatchObject(REFUSED));
    await expect(treeAt('restored').verify()).rejects.toMatchObject(REFUSED);
  });

  test('once restored is refused by a node that has only just started, through the facts of its fleet', async () => {
    const facts = factsInMemory();
    const earlier = treeAt('restored-quietly', { facts });
    await earlier.verify();
    const backup = zookeeper.snapshot();
    for (let renewal = 0; renewal < 2; renewal++) await earlier.now();
    await zookeeper.restore(backup);
    const newcomer = treeAt('restored-quietly', { facts });
    await newcomer.verify();
    await expect(newcomer.now()).rejects.toMatchObject(REFUSED);
  });

  test('is closed to others by digest auth, even where it was open before', async () => {
    const open = treeAt('guarded');
    await open.verify();
    await witnessOn(open).swap('old', undefined, { value: 1n, form: 'plain' });

    const witness = witnessOn(treeAt('guarded', { auth: 'ids:secret' }));
    await witness.swap('old', await witness.read('old'), { value: 2n, form: 'plain' });
    await witness.swap('new', undefined, { value: 2n, form: 'plain' });
    for (const stranger of [open, treeAt('guarded', { auth: 'ids:wrong' })]) {
      for (const path of ['', '/tree', '/workers', '/marks/key-old', '/marks/key-new']) {
        await expect(stranger.nodes.set(path, 'x')).rejects.toThrow(/denies access/);
      }
    }
  });
});

describe('the connection', () => {
  test('passes over servers that are down', async () => {
    const hosts = `127.0.0.1:${await freePort()}, localhost:${zookeeper.port} ,127.0.0.1:${await freePort()}`;
    await expect(treeAt(`tree-${++roots}`, { hosts }).verify()).resolves.toHaveProperty('id');
  });

  test('fails a call whose reply is lost, never sends it twice, and recovers', async () => {
    const proxy = await startFaultProxy(zookeeper.port);
    const tree = treeAt(`tree-${++roots}`, { hosts: proxy.address });
    await tree.verify();
    const slots = new ZooKeeperSlots(tree);
    void proxy.cutBeforeReply('worker-');
    await expect(slots.growTo(0)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    expect(await eventually(() => slots.list())).toHaveLength(1);
    tree.nodes.close();
    await proxy.stop();
  });

  test('survives writes to a server that has gone while this process was busy', async () => {
    const [tree] = await twoTrees();
    await tree.now();
    await yieldToEventLoop();
    process.kill(zookeeper.pid, 'SIGKILL');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
    const outcomes = await Promise.allSettled([1, 2, 3].map(() => tree.nodes.get('')));
    expect(outcomes).toMatchObject(outcomes.map(() => ({ reason: { code: 'UNAVAILABLE' } })));
    await zookeeper.restart();
    await eventually(() => tree.now());
  });

  test('gives up on a frozen server, and recovers when it wakes', async () => {
    const [tree] = await twoTrees();
    zookeeper.freeze();
    for (let call = 0; call < 3; call++) await expect(tree.now()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    zookeeper.thaw();
    await eventually(() => tree.now());
  });
});
