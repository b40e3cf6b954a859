import { type FleetRecord, newestOf } from '../../server/fleet/record.js';
import { type Backup, MemoryStore } from './memory-stores.js';
import type { Faults, World } from './world.js';

/**
 * Every store of a run, and its backups. It keeps the design's one assumption: until the fleet has had time to mend,
 * only the stores at one position forget, be they in use or replaced.
 */
export class Estate {
  /** The stores that the fleet is on, as far as the operator knows. */
  stores: MemoryStore[] = [];
  /** Every set of stores that it has been on. */
  readonly history: MemoryStore[][] = [];
  /** The position that may forget now, if any. */
  forgetful: number | undefined;
  /** No store leads to the fleet's present ones any more, so an old backup cannot be known for what it is. */
  trailLost = false;
  private readonly all = new Map<string, MemoryStore>();
  /** Those that have been given to the fleet. */
  private readonly own = new Map<MemoryStore, { position: number; backups: Backup[] }>();
  private readonly forgot = new Set<MemoryStore>();

  constructor(
    private readonly world: World,
    count: number,
  ) {
    this.use(Array.from({ length: count }, (_, position) => this.add(position)));
  }

  /** An empty store. With a position, it is meant for the fleet. */
  add(position?: number): MemoryStore {
    const { world, all } = this;
    const label = `${['first', 'witness'][position] ?? 'other'}-${all.size}`;
    const store = new MemoryStore(label, () => world.nowMs, world.dice.pick(['value', 'version']));
    all.set(store.place, store);
    if (position !== undefined) this.own.set(store, { position, backups: [] });
    return store;
  }

  at(place: string): MemoryStore {
    return this.all.get(place);
  }

  /** The stores in use or replaced at this position. */
  everAt(position: number): MemoryStore[] {
    return [...this.own].flatMap(([store, known]) => (known.position === position ? store : []));
  }

  backupsOf(store: MemoryStore): Backup[] {
    return this.own.get(store).backups;
  }

  backUp(): void {
    for (const [store, { backups }] of this.own) backups.push(store.backUp());
  }

  /** The latest record that any of the fleet's stores holds. */
  get record(): FleetRecord | undefined {
    const texts = [...this.stores, ...this.own.keys()].map(({ registers }) => registers.entries.get('fleet')?.value);
    return newestOf(texts.map((text) => (text ? JSON.parse(text) : undefined)));
  }

  /** Finds out where the fleet is, as an operator does from what commands and servers say. */
  locate(): void {
    const [only, witness] = this.stores;
    if (!witness && !only.registers.entries.has('fleet')) return;
    const stores = this.record.stores.map(({ place }) => this.at(place));
    if (stores.some((store, at) => store !== this.stores[at])) this.use(stores);
  }

  /** Between two spells in which stores forget. A replaced store that came back is shut down. */
  settle(): void {
    for (const store of this.forgot) {
      if (this.stores.includes(store)) continue;
      store.wipe();
      this.trailLost = true;
    }
    this.forgot.clear();
    this.forgetful = undefined;
  }

  get faults(): Faults {
    const { world } = this;
    const { dice } = world;
    const forgetting = (forget: (store: MemoryStore) => void) => () => {
      if (this.forgetful === undefined || this.stores.length === 1) return;
      const store = dice.chance(0.7) ? this.stores[this.forgetful] : dice.pick(this.everAt(this.forgetful));
      this.backUp();
      this.forgot.add(store);
      forget(store);
    };
    const restoring = (oldest: number) =>
      forgetting((store) => {
        const backups = this.backupsOf(store);
        const age = dice.between(0, Math.min(oldest, backups.length - 1));
        world.log(`${store.label} goes back ${age} backups`);
        store.restore(backups.at(-1 - age));
      });
    return {
      restore: restoring(Infinity),
      'fail over': restoring(dice.pick([2, 5, 20])),
      wipe: forgetting((store) => {
        world.log(`${store.label} is wiped`);
        store.wipe();
      }),
      'cut off a store': () => {
        const store = dice.pick(this.stores);
        world.cutOff(store.label, store);
      },
    };
  }

  private use(stores: MemoryStore[]): void {
    this.world.log(`the fleet is on ${stores.map(({ label }) => label)}`);
    this.stores = stores;
    this.history.push(stores);
  }
}
