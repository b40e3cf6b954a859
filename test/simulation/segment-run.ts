import { sleep } from '../../core/clock.js';
import { MAX_ID } from '../../core/ranges.js';
import { Allocators } from '../../server/ids/allocators.js';
import { DEFAULT_SETTINGS, type KeyRecord } from '../../server/ids/segment/key.js';
import type { KeyAdmin } from '../../server/ids/segment/key-admin.js';
import { LoneLedger } from '../../server/ids/segment/lone-ledger.js';
import { Segments } from '../../server/ids/segment/segments.js';
import { raiseMark, WitnessedLedger } from '../../server/ids/segment/witnessed-ledger.js';
import { checkBounds, checkNoGap, checkNoRepeat, checkOrder, checkTraffic } from './checks.js';
import { type Fault, Fleet, type Node } from './fleet.js';
import { MemoryCounters, MemoryWitness } from './memory-stores.js';
import type { Process } from './process.js';
import type { Tampering } from './tampering.js';
import type { World } from './world.js';

const SPAN = 10_000_000n;
const CHANGES_ARRIVE_MS = 5_000;

/** Nodes that serve a plain, a strict and a scrambled key. Either store may forget, but never both in one run. */
export class SegmentRun {
  private readonly counters = new MemoryCounters();
  private readonly witness: MemoryWitness | undefined;
  /** One node, which only ever restarts, and only between calls. */
  private readonly quiet: boolean;
  private readonly fleet: Fleet;
  /** As they were created. */
  private readonly keys: KeyRecord[];
  private readonly highestMax = new Map<string, bigint>();

  constructor(
    private readonly world: World,
    private readonly tampering: Tampering,
  ) {
    const { dice } = world;
    this.witness = dice.chance(0.7) ? new MemoryWitness() : undefined;
    this.quiet = dice.chance(0.1);
    this.fleet = new Fleet(world, this.quiet ? 1 : dice.between(2, 4), (process) => this.boot(process));
    this.keys = ['plain', 'strict', 'scrambled'].map((name) => this.newKey(name));
    world.log(`segments ${this.witness ? 'with' : 'without'} a witness`);
  }

  async run(): Promise<void> {
    const { world, fleet, counters, witness } = this;
    for (const key of this.keys) {
      await counters.create(key);
      if (witness) await raiseMark(witness, key, key.assigned);
      this.highestMax.set(key.name, key.max);
    }
    const restarts = [fleet.crash, fleet.stop].map((end) =>
      fleet.onAnyNode((node) => node.calls || end.call(fleet, node)),
    );
    world.mishapRate = this.quiet ? 0 : world.dice.pick([0, 0.01, 0.04, 0.1]);
    const faults = this.quiet ? restarts : [...fleet.faults, ...this.storeFaults(), ...this.changes()];
    await fleet.storm(
      faults,
      (node) => this.traffic(node),
      () => this.heal(),
    );
    for (const key of this.keys) checkBounds(fleet.draws, key.name, key.floor + 1n, this.highestMax.get(key.name));

    await this.heal();
    const healedAt = fleet.draws.length;
    await this.demandProgress();

    for (const { name, floor } of this.keys) {
      const stored = counters.rows.get(name) as KeyRecord;
      checkNoRepeat(fleet.draws, name);
      checkBounds(
        fleet.draws.slice(healedAt),
        name,
        (stored.kind.type === 'scrambled' ? floor : stored.floor) + 1n,
        stored.max,
      );
    }
    checkOrder(fleet.draws, (draw) => draw.key === 'strict');
    if (this.quiet) checkNoGap(fleet.draws, 'strict');
    fleet.checkAnswers();
    checkTraffic(fleet.draws.slice(0, healedAt));
  }

  private newKey(name: string): KeyRecord {
    const { dice } = this.world;
    const floor = dice.pick([0n, 2n ** 53n - 40n, MAX_ID - SPAN]);
    const secret = String(dice.between(0, 9)).repeat(64);
    const scramble = name === 'scrambled' ? { secret, first: floor + 1n, last: floor + SPAN } : undefined;
    const max = floor + (!scramble && dice.chance(0.2) ? 300n : SPAN);
    const step = dice.pick([1, 10, 100]);
    const maxStep = step * dice.pick([0, 3, 10]);
    return {
      ...DEFAULT_SETTINGS,
      name,
      assigned: floor,
      floor,
      max,
      step,
      maxStep,
      kind: { type: name, ...scramble },
    };
  }

  private boot(clock: Process): Allocators {
    const { tampering } = this;
    const report = (): void => {};
    const reached = clock.connect(this.counters);
    const counters = tampering.counters?.(reached) ?? reached;
    const witness = this.witness && clock.connect(this.witness);
    const ledger =
      tampering.ledger?.(counters) ??
      (witness
        ? new WitnessedLedger(counters, tampering.witness?.(witness) ?? witness, clock, report)
        : new LoneLedger(counters, report));
    const segments = new (tampering.Segments ?? Segments)({
      counters,
      ledger,
      checkFleet: async () => {},
      clock,
      report,
    });
    void segments.start();
    return new Allocators(segments, undefined);
  }

  private traffic(node: Node): void {
    const { dice } = this.world;
    const key = dice.pick(['plain', 'plain', 'plain', 'strict', 'strict', 'strict', 'scrambled']);
    const count = dice.chance(key === 'scrambled' ? 0.01 : 0.05) ? 70 : dice.between(1, 4);
    const timeoutMs = !this.quiet && dice.chance(0.1) ? dice.pick([5, 100, 1_500]) : Infinity;
    void this.fleet.draw(node, { mode: 'segment', key, count }, { lease: dice.chance(0.2), timeoutMs });
  }

  private storeFaults(): Fault[] {
    const { world, counters, witness } = this;
    const { dice } = world;
    const cutOffCounters = (): void => world.cutOff('the counter store', counters);
    if (!witness) return [cutOffCounters];

    const backups = [counters.backUp()];
    const rollBack = (): void => {
      backups.push(counters.backUp());
      world.log('the counter store goes back to a backup');
      dice.pick(backups)();
    };
    const evict = (): void => {
      const key = dice.pick(this.keys);
      world.log(`the counter store loses ${key.name}`);
      counters.evict(key.name);
      // The key is made again from its first ID. A scrambled one gets a new secret, so the witness has to refuse it.
      const again = {
        ...key,
        start: key.floor + 1n,
        strict: key.name === 'strict',
        scramble: key.name === 'scrambled',
      };
      const create = this.byOperator((admin) => admin.create(again));
      world.clock.after(dice.between(0, 3_000), create);
    };
    const wipe = (): void => {
      world.log('the witness is wiped');
      witness.marks.clear();
    };
    const spoil = (): void => {
      const { name } = dice.pick(this.keys);
      world.log(`the counter of ${name} is set to -1 by hand, and soon to 0`);
      counters.setCounter(name, -1n);
      world.clock.after(dice.between(0, 3_000), () => void counters.raise(name, 0n));
    };
    const forget = dice.pick([[rollBack, rollBack], [rollBack, evict, spoil], [evict], [spoil], [wipe]]);
    return [cutOffCounters, () => world.cutOff('the witness', witness), ...forget];
  }

  private changes(): Fault[] {
    const { world, highestMax } = this;
    const { dice } = world;
    const change = (what: string, make: (admin: KeyAdmin, key: KeyRecord) => Promise<unknown>): Fault =>
      this.byOperator(async (admin) => {
        const key = await admin.get(dice.pick(this.keys).name);
        world.log(`an operator changes the ${what} of ${key.name}`);
        await make(admin, key);
      });
    return [
      change('floor', (admin, key) => admin.advance(key.name, key.assigned + BigInt(dice.between(-50, 50)))),
      change('state', (admin, key) => admin.update(key.name, { disabled: !key.disabled && dice.chance(0.4) })),
      change('step', (admin, key) => admin.update(key.name, { step: dice.between(1, 30), maxStep: 30 })),
      change('max', async (admin, { name, assigned }) => {
        const max = assigned + BigInt(dice.between(-20, 500));
        if (max > (highestMax.get(name) as bigint)) highestMax.set(name, max);
        await admin.update(name, { max });
      }),
    ];
  }

  /** An operator's call may be refused or lost like any other. */
  private byOperator(act: (admin: KeyAdmin) => Promise<unknown>): Fault {
    return this.fleet.onAnyNode(({ process, allocators }) => {
      if (process.running)
        act(allocators.segmentsOrFail().admin).catch((error) => this.world.log(`refused: ${error.message}`));
    });
  }

  /** Of the changes to keys, this undoes only those that would rightly stop one. */
  private async heal(): Promise<void> {
    await this.fleet.heal();
    for (const key of this.keys) {
      await this.counters.create(key);
      await this.counters.raise(key.name, 0n);
      const { disabled, max } = this.counters.rows.get(key.name) as KeyRecord;
      const top = key.floor + SPAN;
      if (disabled || max < top) await this.counters.update(key.name, { disabled: false, max: top });
      this.highestMax.set(key.name, top);
    }
    await this.world.clock.advance(CHANGES_ARRIVE_MS);
  }

  /** Nodes that are done keep asking for the strict key, which is the hardest case for a slow node. */
  private async demandProgress(): Promise<void> {
    const { fleet } = this;
    const draw = (node: Node, key: string): Promise<boolean> => fleet.draw(node, { mode: 'segment', key, count: 2 });
    let behind = fleet.nodes.length;
    const compete = async (node: Node): Promise<void> => {
      while (behind > 0 && (await draw(node, 'strict')));
    };
    await fleet.demand('serve every key', 20_000, async (node) => {
      for (const key of ['plain', 'scrambled', 'strict', 'strict']) {
        while (!(await draw(node, key))) await sleep(node.process, 500);
      }
      behind--;
      void compete(node);
      return true;
    });
  }
}
