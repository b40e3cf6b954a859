import { setTimeout as sleep } from 'node:timers/promises';
import type { Dice } from '../simulation/dice.js';
import type { Daemon } from '../support/daemon.js';
import { eventually } from '../support/eventually.js';
import type { FaultProxy } from '../support/fault-proxy.js';
import type { Cluster } from './cluster.js';
import type { Host } from './host.js';

/** Does its harm, and heals it before it resolves. It gives false if it found nothing to harm. */
export type Fault = (dice: Dice) => Promise<unknown>;

/** Something that suffers one fault at a time. Those of different targets overlap. */
export interface Target {
  name: string;
  /** The average quiet time between two faults. */
  restMs: number;
  faults: Record<string, Fault>;
}

/** Sessions time out after 6 s. */
const PAST_SESSION_MS = 8_000;
/** A server looks at its wall clock every 3 s. */
const PAST_RENEWAL_MS = 3_500;
const TRAP_MS = 2 * PAST_RENEWAL_MS;
/** In libfaketime's notation. The first three are small enough for a server to believe. */
const CLOCK_STEPS = { '5 ms': '0.005', '2 s': '2', '45 s': '45', '1 h': '1h', '1 year': '1y' };
const ZOOKEEPER_SET_DATA = 5;

export function targetsOf(cluster: Cluster): Target[] {
  return [
    { name: 'MariaDB', restMs: 16_000, faults: mariadbFaults(cluster) },
    { name: 'the counters', restMs: 8_000, faults: counterFaults(cluster) },
    { name: 'ZooKeeper', restMs: 14_000, faults: ensembleFaults(cluster) },
    ...cluster.hosts.flatMap((host, index) => hostTargets(host, index === 0)),
  ];
}

function hostTargets(host: Host, longLived: boolean): Target[] {
  const { name, links } = host;
  const isClaim = (request: Buffer) => request.includes('LAST_INSERT_ID(assigned_index');
  const isWrite = (path: string) => (request: Buffer) =>
    request.includes(path) && request.readInt32BE(8) === ZOOKEEPER_SET_DATA;
  const mysql = {
    ...linkFaults('MySQL link', [links.mysql]),
    'MySQL link: cut between commit and reply': cutBeforeReply([links.mysql], isClaim),
  };
  const zookeeper = {
    ...linkFaults('ZooKeeper link', links.zookeeper),
    'ZooKeeper link: reply to a mark lost': cutBeforeReply(links.zookeeper, isWrite('/marks/')),
    'ZooKeeper link: reply to a renewal lost': cutBeforeReply(links.zookeeper, isWrite('/workers/')),
  };
  return [
    { name, restMs: longLived ? 50_000 : 16_000, faults: processFaults(host, longLived) },
    { name: `${name}'s clock`, restMs: 10_000, faults: clockFaults(host) },
    { name: `${name} to MariaDB`, restMs: 16_000, faults: mysql },
    { name: `${name} to ZooKeeper`, restMs: 16_000, faults: zookeeper },
    { name: `clients to ${name}`, restMs: 25_000, faults: linkFaults('client link', [links.clients]) },
  ];
}

function processFaults(host: Host, longLived: boolean): Record<string, Fault> {
  const restartAfter = (signal: 'SIGTERM' | 'SIGKILL') => async () => {
    await host.end(signal);
    await host.revive();
  };
  return {
    'server: frozen past its session': () => freeze([host.server], PAST_SESSION_MS),
    ...(!longLived && { 'server: kill -9': restartAfter('SIGKILL'), 'server: SIGTERM': restartAfter('SIGTERM') }),
  };
}

/** The return to the true time is a step too, in the other direction. */
function clockFaults({ clock }: Host): Record<string, Fault> {
  const step = (offset: string) => async (dice: Dice) => {
    clock.set(offset);
    await sleep(PAST_RENEWAL_MS + dice.between(0, 3_000));
    clock.set('+0');
  };
  return Object.fromEntries(
    Object.entries(CLOCK_STEPS).flatMap(([size, offset]) => [
      [`clock: ${size} ahead`, step(`+${offset}`)],
      [`clock: ${size} back`, step(`-${offset}`)],
    ]),
  );
}

function linkFaults(link: string, proxies: FaultProxy[]): Record<string, Fault> {
  const during = (harm: (proxy: FaultProxy, dice: Dice) => void) => async (dice: Dice) => {
    for (const proxy of proxies) harm(proxy, dice);
    await sleep(dice.between(500, PAST_SESSION_MS));
    for (const proxy of proxies) proxy.heal();
  };
  return {
    [`${link}: refused`]: during((proxy) => proxy.refuse()),
    [`${link}: partition, bytes arrive late`]: during((proxy) => proxy.hold()),
    [`${link}: delayed`]: during((proxy, dice) => proxy.delay(dice.between(20, 400))),
    [`${link}: replies dropped`]: during((proxy) => proxy.drop('replies')),
  };
}

function cutBeforeReply(proxies: FaultProxy[], matches: (request: Buffer) => boolean): Fault {
  return async () => {
    const cuts = proxies.map((proxy) => proxy.cutBeforeReply(matches).then(() => true));
    const sprung = await Promise.race([...cuts, sleep(TRAP_MS, false)]);
    for (const proxy of proxies) proxy.heal();
    return sprung;
  };
}

function mariadbFaults({ mariadb }: Cluster): Record<string, Fault> {
  return {
    'MariaDB: kill -9': (dice) => kill([mariadb], dice.between(0, 2_000)),
    'MariaDB: frozen': (dice) => freeze([mariadb], dice.between(1_000, 6_000)),
    async 'MariaDB: read-only'(dice) {
      await mariadb.query('SET GLOBAL read_only = ON');
      await sleep(dice.between(1_000, 4_000));
      await mariadb.query('SET GLOBAL read_only = OFF');
    },
  };
}

/** Nothing heals these but the servers. */
function counterFaults({ counters }: Cluster): Record<string, Fault> {
  return {
    'counters: back to their start': () => counters.restore('first'),
    async 'counters: back by seconds'(dice) {
      await counters.backUp('latest');
      await sleep(dice.between(500, 4_000));
      await counters.restore('latest');
    },
  };
}

function ensembleFaults({ ensemble }: Cluster): Record<string, Fault> {
  const { servers } = ensemble;
  /** The leader, then the followers. */
  const ranked = async () => {
    await eventually(async () => (await Promise.all(servers.map((server) => server.mode()))).every(Boolean));
    const leader = await ensemble.leader();
    return [leader, ...servers.filter((server) => server !== leader)];
  };
  return {
    'ZooKeeper: follower killed': async (dice) => kill((await ranked()).slice(2), dice.between(0, 3_000)),
    'ZooKeeper: follower frozen': async () => freeze((await ranked()).slice(2), PAST_SESSION_MS),
    'ZooKeeper: leader killed': async (dice) => kill((await ranked()).slice(0, 1), dice.between(0, 3_000)),
    'ZooKeeper: leader frozen': async () => freeze((await ranked()).slice(0, 1), PAST_SESSION_MS),
    'ZooKeeper: quorum lost': async (dice) => kill((await ranked()).slice(0, 2), dice.between(1_000, 4_000)),
  };
}

async function kill(daemons: Daemon[], downMs: number): Promise<void> {
  await Promise.all(daemons.map((daemon) => daemon.kill()));
  await sleep(downMs);
  await Promise.all(daemons.map((daemon) => daemon.start()));
}

async function freeze(daemons: Daemon[], durationMs: number): Promise<void> {
  for (const daemon of daemons) daemon.freeze();
  await sleep(durationMs);
  for (const daemon of daemons) daemon.thaw();
}
