import { setTimeout as sleep } from 'node:timers/promises';
import type { Dice } from '../simulation/dice.js';
import type { FaultProxy } from '../support/fault-proxy.js';
import type { Cluster } from './cluster.js';
import { type Fault, freeze, PAST_SESSION_MS } from './harm.js';
import type { Host } from './host.js';

/** Something that suffers one fault at a time. Those of different targets overlap. */
export interface Target {
  name: string;
  /** The average quiet time between two faults. */
  restMs: number;
  faults: Record<string, Fault>;
}

/** A server looks at its wall clock every 3 s. */
const PAST_RENEWAL_MS = 3_500;
const TRAP_MS = 2 * PAST_RENEWAL_MS;
/** In libfaketime's notation. The first three are small enough for a server to believe. */
const CLOCK_STEPS = { '5 ms': '0.005', '2 s': '2', '45 s': '45', '1 h': '1h', '1 year': '1y' };
/** A database that crashes takes a moment to end. */
const CRASH_REPORT_MS = 5_000;
const STORES = ['first store', 'witness'];

export function targetsOf(cluster: Cluster): Target[] {
  const stores = cluster.disks.map((disks, at) => {
    const faults = Object.entries(disks.backend.faults).map(([kind, fault]) => [
      `${STORES[at]}: ${kind}`,
      (dice: Dice) =>
        disks.alone(() =>
          fault(dice).catch(async (error) => {
            await sleep(CRASH_REPORT_MS);
            if (!(await disks.revive())) throw error;
          }),
        ),
    ]);
    return { name: `the ${STORES[at]}`, restMs: 15_000, faults: Object.fromEntries(faults) };
  });
  return [
    ...stores,
    { name: 'the data', restMs: 3_000, faults: dataFaults(cluster) },
    ...cluster.hosts.flatMap((host, index) => hostTargets(cluster, host, index === 0)),
  ];
}

function hostTargets({ disks }: Cluster, host: Host, longLived: boolean): Target[] {
  const { name, links } = host;
  const storeLinks = disks.map(({ backend }, at) => {
    const link = `${STORES[at]} link`;
    const cuts = Object.entries(backend.writes).map(([write, matches]) => [
      `${link}: reply to ${write} lost`,
      cutBeforeReply(links.stores[at], matches),
    ]);
    const faults = { ...linkFaults(link, links.stores[at]), ...Object.fromEntries(cuts) };
    return { name: `${name} to the ${STORES[at]}`, restMs: 16_000, faults };
  });
  return [
    { name, restMs: longLived ? 50_000 : 16_000, faults: processFaults(host, longLived) },
    { name: `${name}'s clock`, restMs: 10_000, faults: clockFaults(host) },
    ...storeLinks,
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

/** Either store forgets, one at a time. Only the servers heal a restore, and a wipe takes one command. */
function dataFaults({ disks, operator }: Cluster): Record<string, Fault> {
  const faults = disks.flatMap((store, at) => [
    [`data: ${STORES[at]} restored to its first backup`, () => store.restore('first')],
    [
      `data: ${STORES[at]} restored by seconds`,
      async (dice: Dice) => {
        await store.backUp('latest');
        await sleep(dice.between(4_000, 8_000));
        await store.restore('latest');
      },
    ],
    [
      `data: ${STORES[at]} wiped and re-seeded`,
      async (dice: Dice) => {
        await store.restore('blank');
        await sleep(dice.between(0, 5_000));
        await operator.run('reseed');
        if (at === 0) await operator.restoreSecrets();
        // An earlier backup would be of the store that the re-seed has replaced.
        await store.backUp('first');
      },
    ],
  ]);
  return Object.fromEntries(
    faults.map(([kind, fault]) => [kind, (dice: Dice) => fault(dice).then(() => operator.awaitMending())]),
  );
}
