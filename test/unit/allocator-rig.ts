import { type IdRange, idsOf } from '../../core/ranges.js';
import { init, join } from '../../server/fleet/founding.js';
import { Keys } from '../../server/fleet/keys.js';
import type { Wishes } from '../../server/fleet/record.js';
import type { SlotState } from '../../server/fleet/slots.js';
import { fleetHome, Workers } from '../../server/fleet/workers.js';
import { Allocators } from '../../server/ids/allocators.js';
import type { IdEvent } from '../../server/ids/events.js';
import { Segments } from '../../server/ids/segment/segments.js';
import { Layout, type LayoutSpec, PRESETS } from '../../server/ids/snowflake/layout.js';
import { Reservation } from '../../server/ids/snowflake/reservation.js';
import { Snowflake } from '../../server/ids/snowflake/snowflake.js';
import type { Terms } from '../../server/ids/snowflake/terms.js';
import { MemoryStore } from '../simulation/memory-stores.js';
import { Process } from '../simulation/process.js';
import { World } from '../simulation/world.js';

/** A fleet on the simulation's stores and network on a good day, for tests that tell one story. */
export class Rig {
  readonly world = new World(1);
  readonly first = this.newStore('first');
  readonly witness = this.newStore('witness');
  readonly counters = this.first.counters;
  /** The stores that a node is given at its start. */
  stores = [this.first];
  fleetId = '';
  readonly events: IdEvent[] = [];
  private readonly report = (event: IdEvent): void => void this.events.push(event);
  private started = 0;
  /** The clock for commands. */
  readonly operator = this.newProcess('operator', 1, 0);

  static async found({ witnessed = false, wishes = {} as Partial<Wishes> } = {}): Promise<Rig> {
    const rig = new Rig();
    if (witnessed) rig.stores.push(rig.witness);
    rig.fleetId = (await init(rig.stores, { layout: {}, ...wishes }, rig.operator)).id;
    return rig;
  }

  newStore(label: string): MemoryStore {
    return new MemoryStore(label, () => this.world.nowMs);
  }

  slot(id: number, store = this.first): SlotState {
    return JSON.parse(store.registers.entries.get(`workers/${id}`).value);
  }

  /** The size of every fetch so far. */
  get fetches(): number[] {
    return this.events.flatMap((event) => (event.type === 'refilled' ? [event.count] : []));
  }

  pass(ms: number): Promise<void> {
    return this.world.clock.advance(ms);
  }

  /** Lets time pass until the call has its answer. */
  async finish<Answer>(call: Promise<Answer>): Promise<Answer> {
    let settled = false;
    void Promise.allSettled([call]).then(() => {
      settled = true;
    });
    for (let waitedMs = 0; waitedMs < 60_000; waitedMs++) {
      await this.pass(waitedMs === 0 ? 0 : 1);
      if (settled) return call;
    }
    throw new Error('the call had no answer within a minute');
  }

  segmentNode({ latencyMs = 1 } = {}) {
    const { report } = this;
    const clock = this.newProcess('node', latencyMs, 0);
    const fleet = this.join(clock);
    const keys = new Keys(fleet, fleet.stores[0].counters, report);
    const segments = new Segments({ keys, clock, report });
    const allocators = new Allocators(segments, undefined);
    void segments.start();
    const issue = (count = 1, key = 'order'): Promise<IdRange[]> => allocators.issue({ mode: 'segment', key, count });
    const take = async (count = 1): Promise<bigint[]> => [...idsOf(await this.finish(issue(count)))];
    return { process: clock, fleet, keys, segments, allocators, issue, take };
  }

  async snowflakeNode({
    name = 'node',
    skewMs = 0,
    terms = undefined as Terms | undefined,
    last = 1_023,
    spec = PRESETS.default as LayoutSpec,
  } = {}) {
    const process = this.newProcess(name, 1, skewMs);
    const slots = new Workers(fleetHome(this.join(process), { first: 0, last }, terms));
    const reservation = new Reservation({ slots, holder: process.name, clock: process, report: this.report });
    const snowflake = new Snowflake(new Layout(spec), 0, reservation, process);
    await this.finish(reservation.start(name));
    const next = async () => {
      const [{ start: id }] = await this.finish(snowflake.take(1, {}));
      return { id, ...snowflake.layout.decode(id) };
    };
    return {
      process,
      reservation,
      snowflake,
      next,
      stop: () => this.finish(new Allocators(undefined, snowflake).close()),
    };
  }

  private join(process: Process) {
    const stores = this.stores.map((store) => process.connect(store));
    return join(stores, { layout: {} }, process);
  }

  private newProcess(name: string, latencyMs: number, skewMs: number): Process {
    return new Process(`${name}-${++this.started}`, { name, latencyMs, skewMs }, this.world);
  }
}
