import { type IdRange, idsOf } from '../../core/ranges.js';
import { Allocators } from '../../server/ids/allocators.js';
import type { IdEvent } from '../../server/ids/events.js';
import { LoneLedger } from '../../server/ids/segment/lone-ledger.js';
import { Segments } from '../../server/ids/segment/segments.js';
import { WitnessedLedger } from '../../server/ids/segment/witnessed-ledger.js';
import { Layout, type LayoutSpec, PRESETS } from '../../server/ids/snowflake/layout.js';
import { Reservation, SHARED_TERMS } from '../../server/ids/snowflake/reservation.js';
import { Snowflake } from '../../server/ids/snowflake/snowflake.js';
import { MemoryCounters, MemorySlots, MemoryWitness } from '../simulation/memory-stores.js';
import { Process } from '../simulation/process.js';
import { World } from '../simulation/world.js';

/** The simulation's stores and network on a good day, for tests that tell one story. */
export class Rig {
  readonly world = new World(1);
  readonly counters = new MemoryCounters();
  readonly witness = new MemoryWitness();
  readonly slots = new MemorySlots(() => this.world.nowMs);
  readonly events: IdEvent[] = [];
  private readonly report = (event: IdEvent): void => void this.events.push(event);
  private started = 0;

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

  segmentNode({ witnessed = false, latencyMs = 1 } = {}) {
    const { report } = this;
    const clock = this.newProcess('node', latencyMs, 0);
    const counters = clock.connect(this.counters);
    const ledger = witnessed
      ? new WitnessedLedger(counters, clock.connect(this.witness), clock, report)
      : new LoneLedger(counters, report);
    const segments = new Segments({ counters, ledger, checkFleet: async () => {}, clock, report });
    const allocators = new Allocators(segments, undefined);
    void segments.start();
    const issue = (count = 1, key = 'order'): Promise<IdRange[]> => allocators.issue({ mode: 'segment', key, count });
    const take = async (count = 1): Promise<bigint[]> => [...idsOf(await this.finish(issue(count)))];
    return { segments, allocators, issue, take };
  }

  async snowflakeNode({
    name = 'node',
    skewMs = 0,
    terms = SHARED_TERMS,
    last = 1_023,
    spec = PRESETS.default as LayoutSpec,
  } = {}) {
    const process = this.newProcess(name, 1, skewMs);
    const slots = process.connect(this.slots);
    const reservation = new Reservation({
      slots,
      range: { first: 0, last },
      terms,
      holder: process.name,
      notBefore: () => slots.notBefore(),
      reportForgetting: async () => {},
      clock: process,
      report: this.report,
    });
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

  private newProcess(name: string, latencyMs: number, skewMs: number): Process {
    return new Process(`${name}-${++this.started}`, { name, latencyMs, skewMs }, this.world);
  }
}
