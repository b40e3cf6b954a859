import { sleep } from '../../core/clock.js';
import { lastOf } from '../../core/ranges.js';
import { Allocators } from '../../server/ids/allocators.js';
import type { WorkerRange } from '../../server/ids/snowflake/choose-slot.js';
import { MAX_SKEW_MS } from '../../server/ids/snowflake/generator-clock.js';
import { Layout, type LayoutSpec, PRESETS } from '../../server/ids/snowflake/layout.js';
import {
  FIXED_TERMS,
  LONGEST_RESERVATION_MS,
  Reservation,
  SHARED_TERMS,
} from '../../server/ids/snowflake/reservation.js';
import { Snowflake } from '../../server/ids/snowflake/snowflake.js';
import { checkNoRepeat, checkOrder, checkTraffic, type Draw, Violation } from './checks.js';
import { type Fault, Fleet, type Node } from './fleet.js';
import { MemorySlots } from './memory-stores.js';
import type { Host, Process } from './process.js';
import type { Tampering } from './tampering.js';
import type { World } from './world.js';

const LAYOUTS: LayoutSpec[] = [
  ...Object.values(PRESETS),
  { ...PRESETS.default, datacenterBits: 7 },
  { ...PRESETS.js, tickMs: 1_000, timeBits: 31, workerBits: 2, sequenceBits: 8 },
  { ...PRESETS.js, tickMs: 50, workerBits: 2, sequenceBits: 0 },
];
/** What `leafmint reseed` holds IDs back for. */
const HOLD_BACK_MS = LONGEST_RESERVATION_MS + MAX_SKEW_MS + 2_000;

/** Nodes that take worker IDs from one store: any free one of a small range, or a fixed one for each host. */
export class SnowflakeRun {
  private readonly slots: MemorySlots;
  private readonly layout: Layout;
  private readonly datacenter: number;
  private readonly fixed: boolean;
  private readonly range: WorkerRange;
  private readonly fleet: Fleet;

  constructor(
    private readonly world: World,
    private readonly tampering: Tampering,
  ) {
    const { dice } = world;
    const size = dice.between(1, 4);
    this.slots = new MemorySlots(() => world.nowMs);
    this.layout = new Layout(dice.pick(LAYOUTS));
    this.datacenter = dice.between(0, this.layout.datacenters - 1);
    this.fixed = dice.chance(0.3);
    const workers = Math.min(dice.pick([size, size + 1, Infinity]), this.layout.workers);
    const first = workers < this.layout.workers ? dice.between(0, 1) : 0;
    this.range = { first, last: first + workers - 1 };
    this.fleet = new Fleet(world, size, (process) => this.boot(process));
    world.log(`Snowflake, ${this.layout}, ${this.fixed ? 'fixed' : 'shared'} workers ${first} to ${this.range.last}`);
  }

  async run(): Promise<void> {
    const { world, fleet } = this;
    world.mishapRate = world.dice.pick([0, 0.02, 0.06, 0.15]);
    await fleet.storm(
      [...fleet.faults, ...this.storeFaults()],
      (node) => this.traffic(node),
      () => this.heal(),
    );
    const stormy = [...fleet.draws];

    await this.heal();
    // A clock that ran ahead may have reserved time that the others reach only this much later.
    await fleet.demand('issue', 3 * MAX_SKEW_MS, async (node) => {
      while (!(await fleet.draw(node, { mode: 'snowflake', key: '', count: 1 }, { timeoutMs: 30 }))) {
        await sleep(node.process, 1_000);
      }
      return true;
    });

    checkNoRepeat(fleet.draws, '');
    for (const name of new Set(fleet.draws.map((draw) => draw.process))) {
      checkOrder(fleet.draws, (draw) => draw.process === name);
    }
    for (const draw of fleet.draws) this.checkFields(draw);
    checkTraffic(stormy);
    fleet.checkAnswers();
  }

  private rangeOf(host: Host): WorkerRange {
    const worker = this.range.first + this.fleet.hosts.indexOf(host);
    return this.fixed ? { first: worker, last: worker } : this.range;
  }

  private boot(clock: Process): Allocators {
    const slots = clock.connect(this.slots);
    const options = {
      slots,
      range: this.rangeOf(clock.host),
      terms: this.fixed ? FIXED_TERMS : SHARED_TERMS,
      holder: clock.name,
      notBefore: () => slots.notBefore(),
      reportForgetting: async () => {}, // The fake store knows when it has been wiped.
      clock,
      report: (): void => {},
    };
    const reservation = this.tampering.reservation?.(options) ?? new Reservation(options);
    void reservation.start(clock.host.name);
    return new Allocators(undefined, new Snowflake(this.layout, this.datacenter, reservation, clock));
  }

  /** Two nodes repeat an ID only if they use the same moment, so some requests cover a long stretch of time. */
  private traffic(node: Node): void {
    const { dice } = this.world;
    const { idsPerTick, spec } = this.layout;
    const worthMs = dice.pick([0, 0, 0, 3, 30, 150]);
    const count = Math.max(1, Math.ceil((worthMs / spec.tickMs) * idsPerTick));
    const lease = count > 100_000 || dice.chance(0.2);
    const timeoutMs = dice.pick([10, 10, 30, 120]);
    void this.fleet.draw(node, { mode: 'snowflake', key: '', count }, { lease, timeoutMs });
  }

  private storeFaults(): Fault[] {
    const { world, slots } = this;
    const wipe = (): void => {
      world.log('the slot store is wiped');
      slots.wipe();
      world.clock.after(world.dice.pick([0, 300, 5_000]), () => {
        world.log('the slot store is re-seeded');
        slots.reseed(HOLD_BACK_MS);
      });
    };
    return [() => world.cutOff('the slot store', slots), ...(world.dice.chance(0.25) ? [wipe] : [])];
  }

  /** Time then passes until just before a hold-back and the reservations of dead processes end. */
  private async heal(): Promise<void> {
    const { fleet, slots, world } = this;
    await fleet.heal();
    const abandoned = slots.slots.filter(
      ({ id, holder }) =>
        !fleet.nodes.some(
          ({ process, allocators }) =>
            process.name === holder && allocators.snowflake?.reservation.grant?.worker === id,
        ),
    );
    const waitMs = Math.max(slots.notBeforeMs, ...abandoned.map((slot) => slot.untilMs)) - world.nowMs - 3_000;
    if (waitMs > 0) await fleet.skip(Math.min(Math.ceil(waitMs), HOLD_BACK_MS));
  }

  private checkFields({ process, ranges, atMs, generatorMs }: Draw): void {
    const { first, last } = this.rangeOf(this.fleet.hosts.find(({ name }) => process.startsWith(name)) as Host);
    const leadMs = Math.max(100, this.layout.spec.tickMs);
    // The IDs of a draw rise, so its last has the latest time.
    for (const id of [ranges[0].start, lastOf(ranges[ranges.length - 1])]) {
      const { timeMs, time, datacenter, worker } = this.layout.decode(id);
      if (datacenter !== this.datacenter || worker < first || worker > last) {
        throw new Violation('out of bounds', `${process} gave ${id}, of datacenter ${datacenter} and worker ${worker}`);
      }
      if (timeMs > Math.min(generatorMs, atMs + MAX_SKEW_MS) + leadMs) {
        const clocks = `its clock was ${timeMs - generatorMs} ms earlier, and the true time ${timeMs - atMs} ms`;
        throw new Violation('ahead of time', `${process} gave an ID of ${time}, when ${clocks}`);
      }
    }
  }
}
