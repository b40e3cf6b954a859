import { sleep } from '../../core/clock.js';
import { lastOf } from '../../core/ranges.js';
import { configure } from '../../server/fleet/configure.js';
import { type FixedWorker, rebind, rivalOf } from '../../server/fleet/fixed-workers.js';
import { join } from '../../server/fleet/founding.js';
import type { FleetSettings } from '../../server/fleet/record.js';
import { SlotCopies } from '../../server/fleet/slots.js';
import { reachMs } from '../../server/fleet/workers.js';
import { MAX_SKEW_MS } from '../../server/ids/snowflake/generator-clock.js';
import { Layout, type LayoutSpec, PRESETS } from '../../server/ids/snowflake/layout.js';
import { checkNoRepeat, checkOrder, type Draw, Violation } from './checks.js';
import type { Dice } from './dice.js';
import type { Estate } from './estate.js';
import { MemoryStore } from './memory-stores.js';
import { NO_WISHES, type Operator } from './operator.js';
import type { Host } from './process.js';
import type { Node, Servers } from './servers.js';
import type { Faults, World } from './world.js';

const LAYOUTS: LayoutSpec[] = [
  ...Object.values(PRESETS),
  { ...PRESETS.default, datacenterBits: 7 },
  { ...PRESETS.js, tickMs: 1_000, timeBits: 31, workerBits: 2, sequenceBits: 8 },
  { ...PRESETS.js, tickMs: 50, workerBits: 2, sequenceBits: 0 },
];

/** The worker IDs are often only just enough for the hosts. */
export function pickSettings(dice: Dice, hosts: number, fixed: boolean): FleetSettings {
  const layout = new Layout(dice.pick(LAYOUTS));
  const workers = Math.min(dice.pick([hosts, hosts + 1, Infinity]), layout.workers);
  const first = workers < layout.workers ? dice.between(0, 1) : 0;
  return {
    layout: layout.spec,
    datacenter: dice.between(0, layout.datacenters - 1),
    workerRange: { first, last: first + workers - 1 },
    workerSource: fixed ? 'fixed' : 'stores',
  };
}

/** Snowflake IDs: the calls for them, what befalls worker IDs, and what must hold. */
export class SnowflakeWork {
  private readonly layout: Layout;
  private readonly directories = new Map<Host, FixedWorker>();
  private made = 0;

  constructor(
    private readonly world: World,
    private readonly estate: Estate,
    private readonly servers: Servers,
    private readonly operator: Operator,
    private readonly settings: FleetSettings,
  ) {
    this.layout = new Layout(settings.layout);
    const { first, last } = settings.workerRange;
    world.log(`${this.layout}, workers ${first} to ${last} from ${settings.workerSource}`);
    if (settings.workerSource !== 'fixed') return;
    for (const [at, host] of servers.hosts.entries()) this.directories.set(host, this.newDirectory(first + at, host));
  }

  fixedWorkerOf(host: Host): FixedWorker | undefined {
    return this.directories.get(host);
  }

  /** Two nodes repeat an ID only if they use the same moment, so some requests cover a long stretch of time. */
  traffic(node: Node): void {
    const { dice } = this.world;
    const { idsPerTick, spec } = this.layout;
    const worthMs = dice.pick([0, 0, 0, 0, 0, 3, 3, 30, 150]);
    const count = Math.max(1, Math.ceil((worthMs / spec.tickMs) * idsPerTick));
    const lease = count > 100_000 || dice.chance(0.2);
    const timeoutMs = dice.pick([3, 3, 10, 60]);
    void this.servers.draw(node, { mode: 'snowflake', key: '', count }, { lease, timeoutMs });
  }

  get faults(): Faults {
    const { world, estate, servers, operator, directories, settings } = this;
    const { dice } = world;
    if (settings.workerSource === 'stores') {
      const { first, last } = settings.workerRange;
      return { 'narrow the worker range': operator.whenFree(() => this.setRange(dice.between(first, last))) };
    }
    return {
      'use a fixed worker ID twice': () => {
        const flags = servers.flagsOf(dice.pick(servers.hosts));
        // A lone store forgets whose worker ID is whose.
        if (estate.stores[1]) servers.startStray({ ...flags, fixed: this.newDirectory(flags.fixed.id) }, false);
      },
      'lose a data directory': () => {
        const host = dice.pick(servers.hosts);
        const lost = directories.get(host);
        world.log(`${host.name} loses its data directory`);
        for (const node of servers.nodes) if (node.flags.fixed === lost) servers.crash(node);
        directories.set(host, this.newDirectory(lost.id, host));
      },
    };
  }

  /** Gives each host its worker ID back. Servers that have no right to theirs must have been ended. */
  async heal(): Promise<void> {
    const { estate, operator, settings } = this;
    if (estate.record.workerRange.first !== settings.workerRange.first) await this.setRange(settings.workerRange.first);
    if (this.directories.size === 0) return;
    await operator.run('reseed --old-store-gone', estate.stores, async (stores, clock) => {
      const fleet = join(stores, NO_WISHES, clock);
      for (const worker of this.directories.values()) if (await rivalOf(fleet, worker)) await rebind(fleet, worker);
    });
  }

  /** Each store alone must by now keep others from every time that went out, unless IDs are held back past it. */
  async checkMended(): Promise<void> {
    if (this.directories.size > 0) return;
    const { stores, record } = this.estate;
    const slots = await SlotCopies.list(stores.map(({ registers }) => registers));
    for (const { worker, lastMs } of this.spans()) {
      const covered = slots.find(({ id }) => id === worker)?.copies.every(({ untilMs }) => untilMs > lastMs);
      if (!covered && record.notBeforeMs <= lastMs) this.world.violate('not mended', `worker ${worker} at ${lastMs}`);
    }
  }

  /** Time first passes until just before a hold-back and the reservations of dead processes end. */
  async demandProgress(): Promise<void> {
    const { servers, world } = this;
    const { stores, record } = this.estate;
    const slots = await SlotCopies.list(stores.map(({ registers }) => registers));
    const inUse = (id: number, holder: string): boolean =>
      servers.nodes.some(
        ({ process, allocators }) => process.name === holder && allocators.snowflake?.reservation.grant?.worker === id,
      );
    const ends = slots.flatMap(({ id, copies }) =>
      copies.map(({ holder, untilMs }) => (inUse(id, holder) ? 0 : untilMs)),
    );
    const waitMs = Math.max(record.notBeforeMs, ...ends) - world.nowMs - 3_000;
    if (waitMs > 0) await servers.skip(Math.min(Math.ceil(waitMs), reachMs(stores.length, false)));
    // A clock that ran ahead may have reserved time that the others reach only this much later.
    await servers.demand('issue', 3 * MAX_SKEW_MS, async (node) => {
      while (!(await servers.draw(node, { mode: 'snowflake', key: '', count: 1 }, { timeoutMs: 30 }))) {
        await sleep(node.process, 1_000);
      }
    });
  }

  checks(): (() => void)[] {
    const { draws } = this.servers;
    const ours = draws.filter(({ key }) => key === '');
    const inOrder = (name: string) => () => checkOrder(draws, ({ key, process }) => key === '' && process === name);
    return [
      () => checkNoRepeat(draws, ''),
      () => this.checkApart(),
      ...[...new Set(ours.map(({ process }) => process))].map(inOrder),
      () => ours.every((draw) => this.checkFields(draw)),
    ];
  }

  private setRange(first: number): Promise<unknown> {
    const wishes = { layout: {}, workerRange: { ...this.settings.workerRange, first } };
    return this.operator.run('configure', this.estate.stores, (stores, clock) =>
      configure(join(stores, NO_WISHES, clock), wishes, false),
    );
  }

  /** Its clock is its host's. */
  private newDirectory(id: number, host?: Host): FixedWorker {
    const directory = `directory-${++this.made}`;
    return { id, directory, store: new MemoryStore(directory, () => this.world.nowMs + (host?.skewMs ?? 0)) };
  }

  /** From the first to the last time that a process used under one grant. */
  private spans() {
    const spans = new Map<string, { process: string; worker: number; firstMs: number; lastMs: number }>();
    for (const { key, process, ranges, grantedFromMs } of this.servers.draws) {
      if (key !== '' || grantedFromMs === undefined) continue;
      const { worker, timeMs } = this.layout.decode(lastOf(ranges.at(-1)));
      const grant = `${process} ${worker} ${grantedFromMs}`;
      spans.set(grant, { process, worker, firstMs: timeMs, ...spans.get(grant), lastMs: timeMs });
    }
    return [...spans.values()];
  }

  /** Two processes that share a stretch of a worker ID's time repeat IDs as soon as they are busy enough. */
  private checkApart(): void {
    const spans = this.spans();
    for (const one of spans) {
      for (const other of spans) {
        if (one.process === other.process || one.worker !== other.worker) continue;
        if (other.firstMs < one.firstMs || other.firstMs > one.lastMs) continue;
        throw new Violation('shared time', `${one.process} and ${other.process} had worker ${one.worker} at once`);
      }
    }
  }

  private checkFields({ process, ranges, atMs, generatorMs }: Draw): true {
    const { first, last } = this.settings.workerRange;
    const leadMs = Math.max(100, this.layout.spec.tickMs);
    // The IDs of a draw rise, so its last has the latest time.
    for (const id of [ranges[0].start, lastOf(ranges[ranges.length - 1])]) {
      const { timeMs, time, datacenter, worker } = this.layout.decode(id);
      if (datacenter !== this.settings.datacenter || worker < first || worker > last) {
        throw new Violation('out of bounds', `${process} gave ${id}, of datacenter ${datacenter} and worker ${worker}`);
      }
      if (timeMs > Math.min(generatorMs, atMs + MAX_SKEW_MS) + leadMs) {
        const clocks = `its clock was ${timeMs - generatorMs} ms earlier, and the true time ${timeMs - atMs} ms`;
        throw new Violation('ahead of time', `${process} gave an ID of ${time}, when ${clocks}`);
      }
    }
    return true;
  }
}
