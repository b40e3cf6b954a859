import { randomUUID } from 'node:crypto';
import { LeafmintError } from '../../../core/errors.js';
import { addressOf } from '../../../core/host-port.js';
import type { StoreSettings } from '../../app/store-settings.js';
import { type Findings, fail, judgeClock, ok, orOk, someOf, type Verdict, warn } from '../../doctor/findings.js';
import type { Facts } from '../store.js';
import type { ZooKeeperAddress } from './address.js';
import { Flag } from './native.js';
import { Nodes } from './nodes.js';
import { MARKS, type Tree, WORKERS } from './tree.js';
import { CLOCK, recallClock } from './tree-clock.js';

const RECONNECT = 'check --zookeeper, --zookeeper-auth and the network';
const CALLS_AT_ONCE = 500;

/** Says whether ZooKeeper answers. */
export function checkMembers(findings: Findings, address: ZooKeeperAddress): Promise<boolean> {
  return findings.check('zookeeper', RECONNECT, async () => {
    const reach = (server: ZooKeeperAddress['servers'][number]): Promise<string[]> =>
      withNodes({ ...address, servers: [server] }, undefined, (nodes) =>
        nodes.sync().then(
          () => [],
          () => [addressOf(server)],
        ),
      );
    const silent = (await Promise.all(address.servers.map(reach))).flat();
    const { length } = address.servers;
    if (silent.length === 0) return ok(`${length} of ${length} members answer`);
    return (silent.length === length ? fail : warn)(`no answer from ${someOf(silent)}`, `start it, or ${RECONNECT}`);
  });
}

/** What servers have noted of the tree outside ZooKeeper. */
export interface TreeMemory {
  id?: string;
  seededMs?: number;
  clockVersion?: number;
}

export async function recall(facts: Facts, factName: string): Promise<TreeMemory> {
  return { id: await facts.get(factName), ...(await recallClock(facts, factName)) };
}

async function hasGoneBack(nodes: Nodes, seededMs: number, memory: TreeMemory): Promise<boolean> {
  if (seededMs !== memory.seededMs) return seededMs < (memory.seededMs ?? 0);
  await nodes.sync();
  const clock = await nodes.get(CLOCK);
  return !clock || ((clock.version - Number(memory.clockVersion)) | 0) < 0;
}

/** Says whether the tree is there and can be trusted. */
export async function checkTree(
  findings: Findings,
  tree: Tree,
  memory: TreeMemory,
  { counters, zookeeper, workers }: StoreSettings,
): Promise<boolean> {
  let planted = false;
  const sound = await findings.check(
    'zookeeper tree',
    "give the fleet's flags; after a wipe, see `leafmint reseed --help`",
    async () => {
      const record = await tree.read();
      // With ZooKeeper alone, a host takes a re-seeded tree whatever it remembers.
      const expected = !memory.id || memory.id === record?.id || (record?.reseeded && !counters);
      if (record?.lost || !expected) throw tree.forgetful();
      if (!record) return ok('none yet: the first server creates it');
      if (await hasGoneBack(tree.nodes, record.seededMs, memory)) throw tree.forgetful();
      tree.checkLayout(record);
      planted = true;
      if (record.notBeforeMs <= Date.now()) return ok(`it is whole, with the layout ${record.layout}`);
      return warn(`Snowflake IDs are held back until ${new Date(record.notBeforeMs).toISOString()}`, 'wait until then');
    },
  );
  if (!sound) return false;
  await findings.check('zookeeper clock', 'let --zookeeper-auth create nodes under the root', () =>
    judgeClock(() => readClock(tree.nodes.address, zookeeper?.auth), workers?.kind === 'zookeeper'),
  );
  await findings.check('zookeeper access', RECONNECT, async () =>
    zookeeper?.auth
      ? checkAcls(tree.nodes)
      : warn("whoever reaches ZooKeeper can change or delete Leafmint's nodes", 'give every server --zookeeper-auth'),
  );
  return planted;
}

/** From a node of its own that lasts a moment, since a write to the tree's clock would also set that node's ACL. */
function readClock(address: ZooKeeperAddress, auth: string | undefined): Promise<number> {
  return withNodes({ ...address, root: '' }, auth, async (nodes) => {
    for (const parent = address.root.split('/'); parent.length > 0; parent.pop()) {
      const path = await nodes.create(`${parent.join('/')}/doctor-${randomUUID()}`, '', Flag.EPHEMERAL);
      if (!path) continue;
      const stat = await nodes.set(path, '');
      await nodes.delete(path);
      if (stat) return stat.mtime.getTime();
    }
    throw new LeafmintError('UNAVAILABLE', 'ZooKeeper did not keep a node long enough to tell its time');
  });
}

/** Tries to read each node with no credentials. */
async function checkAcls(ours: Nodes): Promise<Verdict[]> {
  const below = async (parent: string) => ((await ours.children(parent)) ?? []).map((name) => `${parent}/${name}`);
  const paths = ['', ...(await Promise.all(['', WORKERS, MARKS].map(below))).flat()];
  const open: string[] = [];
  await withNodes(ours.address, undefined, async (anyone) => {
    const tryToRead = async (path: string): Promise<void> => {
      const node = await anyone.get(path).catch((error: LeafmintError) => {
        if (error.retryable) throw error;
      });
      if (node) open.push(ours.address.root + path);
    };
    for (let at = 0; at < paths.length; at += CALLS_AT_ONCE) {
      await Promise.all(paths.slice(at, at + CALLS_AT_ONCE).map(tryToRead));
    }
  });
  const remedy =
    'a server with --zookeeper-auth restricts each node when it next writes it; or use `setAcl -R` in zkCli';
  return orOk([open.length > 0 && warn(`open to anyone: ${someOf(open)}`, remedy)], 'no node is open to others');
}

async function withNodes<Result>(
  address: ZooKeeperAddress,
  auth: string | undefined,
  use: (nodes: Nodes) => Promise<Result>,
): Promise<Result> {
  const nodes = new Nodes(address, auth);
  return use(nodes).finally(() => nodes.close());
}
