import { isIPv4 } from 'node:net';
import type { LeafmintError } from '../../../core/errors.js';
import { addressOf, type HostPort } from '../../../core/host-port.js';
import { type Findings, fail, ok, orOk, someOf, type Verdict, warn } from '../../doctor/findings.js';
import { partsOf } from '../../fleet/registers.js';
import type { StoreAddress } from '../kind.js';
import { parseAddress, type ZooKeeperAddress } from './address.js';
import { membersAt } from './members.js';
import { Nodes } from './nodes.js';
import { MAX_LISTED_CHILDREN } from './registers.js';

const RECONNECT = 'check --zookeeper, --zookeeper-auth and the network';
const CALLS_AT_ONCE = 500;

export async function checkZooKeeper(findings: Findings, { url, auth }: StoreAddress): Promise<boolean> {
  const address = parseAddress(url);
  if (!(await checkMembers(findings, address))) return false;
  const makeRoot = `check --zookeeper-auth, or have an administrator make ${address.root} with the permissions cdrwa`;
  const mayWrite = await findings.check('zookeeper root', makeRoot, async () => {
    await withNodes(address, auth, (nodes) => nodes.checkRights());
    return ok(`this user may write in ${address.root}`);
  });
  if (!mayWrite) return false;
  return findings.check('zookeeper access', RECONNECT, async () =>
    auth
      ? withNodes(address, auth, checkAcls)
      : warn("whoever reaches ZooKeeper can change or delete Leafmint's nodes", 'give every server --zookeeper-auth'),
  );
}

function checkMembers(findings: Findings, address: ZooKeeperAddress): Promise<boolean> {
  return findings.check('zookeeper', RECONNECT, async () => {
    const answers = (member: HostPort): Promise<boolean> =>
      withNodes({ ...address, servers: [member] }, undefined, (nodes) =>
        nodes.sync().then(
          () => true,
          () => false,
        ),
      );
    const silentAt = async (server: HostPort): Promise<(string | undefined)[]> => {
      const members = await membersAt(server).catch(() => []);
      // A name with an IPv4 and an IPv6 address, such as localhost, stands for one member.
      const ofOneFamily = members.filter(({ host }) => isIPv4(host));
      const tried = ofOneFamily.length > 1 ? ofOneFamily : [server];
      return Promise.all(tried.map(async (member) => ((await answers(member)) ? undefined : addressOf(member))));
    };
    const outcomes = (await Promise.all(address.servers.map(silentAt))).flat();
    const silent = outcomes.filter((outcome) => outcome !== undefined);
    const { length } = outcomes;
    if (silent.length === 0) return ok(`${length} of ${length} members answer`);
    return (silent.length === length ? fail : warn)(`no answer from ${someOf(silent)}`, `start it, or ${RECONNECT}`);
  });
}

/** Tries to read each node with no credentials. */
async function checkAcls(ours: Nodes): Promise<Verdict[]> {
  const paths = [''];
  // Each level in turn: the root, its folders, their shards and the registers in those.
  for (let level = ['']; level.length > 0; ) {
    const next: string[] = [];
    for (const part of partsOf(level, CALLS_AT_ONCE)) {
      for (const children of await Promise.all(part.map((parent) => childrenOf(ours, parent)))) next.push(...children);
    }
    for (const path of next) paths.push(path);
    level = next.filter((path) => !/\/(key|worker)-[^/]*$/.test(path));
  }
  const open: string[] = [];
  await withNodes(ours.address, undefined, async (anyone) => {
    const tryToRead = async (path: string): Promise<void> => {
      const node = await anyone.get(path).catch((error: LeafmintError) => {
        if (error.retryable) throw error;
      });
      if (node) open.push(ours.address.root + path);
    };
    for (const part of partsOf(paths, CALLS_AT_ONCE)) await Promise.all(part.map(tryToRead));
  });
  const remedy =
    'a server with --zookeeper-auth restricts each node when it next writes it; or use `setAcl -R` in zkCli';
  return orOk([open.length > 0 && warn(`open to anyone: ${someOf(open)}`, remedy)], 'no node is open to others');
}

async function childrenOf(nodes: Nodes, parent: string): Promise<string[]> {
  const count = (await nodes.get(parent))?.children ?? 0;
  const names = count > 0 && count <= MAX_LISTED_CHILDREN ? await nodes.children(parent) : [];
  return (names ?? []).map((name) => `${parent}/${name}`);
}

async function withNodes<Result>(
  address: ZooKeeperAddress,
  auth: string | undefined,
  use: (nodes: Nodes) => Promise<Result>,
): Promise<Result> {
  const nodes = new Nodes(address, auth);
  return use(nodes).finally(() => nodes.close());
}
