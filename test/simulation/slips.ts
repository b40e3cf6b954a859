import { init, join } from '../../server/fleet/founding.js';
import type { Wishes } from '../../server/fleet/record.js';
import type { Estate } from './estate.js';
import type { MemoryStore } from './memory-stores.js';
import { NO_WISHES, type Operator, type Outcome } from './operator.js';
import type { Servers } from './servers.js';
import type { Faults, World } from './world.js';

/** The mistakes of a careful operator. Each must be refused, or do no harm. */
export class Slips {
  /** The stores of another fleet, once a copy has been made into one. */
  private strangers: MemoryStore[] = [];

  constructor(
    private readonly world: World,
    private readonly estate: Estate,
    private readonly servers: Servers,
    private readonly operator: Operator,
  ) {}

  get faults(): Faults {
    const { estate, servers, operator } = this;
    const { dice } = this.world;
    const flags = () => servers.flagsOf(dice.pick(servers.hosts));
    return {
      'serve on wrong stores': () => servers.startStray({ ...flags(), stores: this.wrongStores() }, true),
      'serve with contrary flags': () => servers.startStray({ ...flags(), wishes: this.contraryWishes() }, true),
      'serve on old stores': () => {
        // A first store that is restored to before it had a witness cannot know that it needs one.
        const stores = dice.pick(estate.history.filter(({ length }) => length === estate.stores.length));
        servers.startStray({ ...flags(), stores }, false);
      },
      'mistype a command': operator.whenFree(() => this.undisturbed(() => this.mistype())),
      'make a copy': operator.whenFree(() => this.undisturbed(() => this.makeCopy())),
    };
  }

  /** What is a slip now may be right once a store is wiped, so none is while the slip lasts. */
  private async undisturbed(slip: () => Promise<void>): Promise<void> {
    const { estate } = this;
    const { forgetful } = estate;
    estate.forgetful = undefined;
    if (await this.operator.isWhole()) await slip();
    estate.forgetful = forgetful;
  }

  /** Whether every backup of the fleet's stores leads to the present ones. */
  private get traceable(): boolean {
    return this.estate.history[0].length === 2 && !this.estate.trailLost;
  }

  private async mistype(): Promise<void> {
    const { estate, operator, strangers } = this;
    const { dice } = this.world;
    const { stores } = estate;
    const position = dice.between(0, stores.length - 1);
    const oneWrong = stores.with(position, this.wrongStore(position));
    const slips = [
      () => operator.run('init', stores, (stores, clock) => init(stores, NO_WISHES, clock)),
      () => operator.reseed(stores, {}, this.contraryWishes()),
      () => operator.reseed(stores.map(() => estate.add())),
      () => operator.move(stores, position, dice.pick([...stores, ...strangers])),
      ...(stores[1] ? [() => operator.move(oneWrong, 1 - position, estate.add())] : []),
      ...(this.traceable ? [() => operator.reseed(oneWrong), () => operator.reseed([stores[0]])] : []),
    ];
    this.mustFail(await dice.pick(slips)(), 'a mistyped command');
    // An old shell may still have the flags of before.
    if (this.traceable && dice.chance(0.5)) await operator.reseed(dice.pick(estate.history));
    await operator.recover();
  }

  private async makeCopy(): Promise<void> {
    const { estate, operator, world } = this;
    const { dice } = world;
    const copy = estate.stores.map(() => estate.add());
    copy[0].restore(estate.stores[0].backUp());
    if (!copy[0].registers.entries.has('fleet')) return;
    if (this.traceable) this.mustFail(await operator.reseed(copy), 'a re-seed of a copy');
    if (dice.chance(0.5)) copy[1]?.restore(estate.stores[1].backUp());
    let outcome: Outcome;
    do outcome = await operator.reseed(copy, { newFleet: true });
    while (outcome === 'cut short');
    const { id } = await join(copy, NO_WISHES, world.clock).check();
    if (outcome === 'refused') world.violate('no progress', 'a copy could not be made into a new fleet');
    else if (id === operator.fleetId) world.violate('slip accepted', "a copy kept the fleet's identity");
    else this.strangers = copy;
  }

  private mustFail(outcome: Outcome, what: string): void {
    if (outcome === 'done') this.world.violate('slip accepted', what);
  }

  private wrongStore(position: number): MemoryStore {
    return (this.world.dice.chance(0.5) && this.strangers[position]) || this.estate.add();
  }

  private wrongStores(): MemoryStore[] {
    const { estate } = this;
    const { stores } = estate;
    const choices = [stores.map(() => estate.add()), [stores[0], this.wrongStore(1)]];
    if (stores[1]) choices.push([this.wrongStore(0), stores[1]], stores.toReversed(), [stores[1]]);
    if (estate.history[0][1]) choices.push([stores[0]]);
    return this.world.dice.pick(choices);
  }

  private contraryWishes(): Wishes {
    const { layout, datacenter, workerSource } = this.operator.wishes;
    return this.world.dice.pick([
      { layout: { epochMs: layout.epochMs + 1_000 } },
      { layout: {}, datacenter: datacenter + 1 },
      { layout: {}, workerRange: { first: 0, last: 2 ** layout.workerBits } },
      { layout: {}, workerSource: workerSource === 'fixed' ? 'stores' : 'fixed' },
    ]);
  }
}
