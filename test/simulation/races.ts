import { LeafmintError } from '../../core/errors.js';
import { bind, mendBindings } from '../../server/fleet/fixed-workers.js';
import { init, join } from '../../server/fleet/founding.js';
import type { Registers } from '../../server/fleet/registers.js';
import { SlotCopies } from '../../server/fleet/slots.js';
import type { Grant } from '../../server/ids/snowflake/worker-slots.js';
import { MemoryStore } from './memory-stores.js';
import { NO_WISHES } from './operator.js';
import type { World } from './world.js';

const RIVALS = ['p', 'q', 'r'];

/**
 * A close-up of one worker ID, for orders of events that a whole fleet seldom meets. Rivals and a mender take turns
 * at each call to a store, while one store keeps going back, or forward, to any state that it ever had.
 */
export class Races {
  private readonly stores: MemoryStore[];
  private readonly calls: (() => void)[] = [];

  constructor(private readonly world: World) {
    const { dice } = world;
    this.stores = ['first', 'witness'].map(
      (label) => new MemoryStore(label, Date.now, dice.pick(['value', 'version'])),
    );
  }

  async run(): Promise<void> {
    await (this.world.dice.chance(0.85) ? this.raceForTime() : this.raceToBind());
  }

  private async raceForTime(): Promise<void> {
    const { world } = this;
    const { dice } = world;
    const stores = this.stores.map((store) => this.inTurns(store));
    const grants: (Grant & { holder: string })[] = [];
    const hold = async (holder: string): Promise<void> => {
      for (let renewals = dice.between(1, 4); renewals > 0; renewals--) {
        const slot = await SlotCopies.read(stores, 0);
        const claim = { holder, name: holder, renewedMs: 0, wantedMs: slot.freeFromMs('') + dice.between(1, 100) };
        const grant = await slot.reserve(claim, slot.freeFromMs(holder)).catch(() => {});
        if (!grant) continue;
        world.log(`${holder} is granted ${grant.fromMs} to ${grant.untilMs}`);
        grants.push({ ...grant, holder });
      }
      const own = grants.filter((grant) => grant.holder === holder);
      if (own.length === 0) return;
      const usedUntilMs = dice.between(own[0].fromMs, own.at(-1).untilMs);
      for (const grant of own) grant.untilMs = Math.min(grant.untilMs, usedUntilMs);
      world.log(`${holder} gives back from ${usedUntilMs}`);
      await (await SlotCopies.read(stores, 0)).giveBack(holder, usedUntilMs);
    };
    const mend = async (): Promise<void> => {
      for (let pass = 0; pass < 5; pass++) await (await SlotCopies.read(stores, 0)).mend().catch(() => {});
    };
    await this.interleave([...RIVALS.map(hold), mend()]);
    for (const one of grants) {
      const overlaps = ({ fromMs, untilMs }: Grant) => Math.max(fromMs, one.fromMs) < Math.min(untilMs, one.untilMs);
      const other = grants.find((grant) => grant.holder !== one.holder && overlaps(grant));
      if (other) return world.violate('shared time', `${one.holder} and ${other.holder} had one worker ID at once`);
    }
  }

  private async raceToBind(): Promise<void> {
    const { world } = this;
    const clock = { ...world.clock, wallMs: () => world.nowMs };
    await init(this.stores, { layout: {}, workerSource: 'fixed' }, clock);
    const stores = this.stores.map((store) => this.inTurns(store));
    const record = await join(this.stores, NO_WISHES, clock).check();
    const fleet = { check: async () => record, stores: stores.map((registers) => ({ registers })) };
    const winners: string[] = [];
    const race = async (directory: string): Promise<void> => {
      await bind(fleet, { id: 0, directory, store: new MemoryStore(directory) });
      winners.push(directory);
    };
    await this.interleave([...RIVALS.map(race), mendBindings(stores)]);
    if (winners.length > 1) world.violate('shared time', `${winners} were all given one fixed worker ID`);
  }

  /** Lets one waiting call through at a time, until every task has ended. */
  private async interleave(tasks: Promise<unknown>[]): Promise<void> {
    const { world, calls } = this;
    const { dice } = world;
    const outcomes = Promise.allSettled(tasks);
    const forgetful = dice.pick(this.stores);
    const backups = [forgetful.backUp()];
    const restoreRate = dice.pick([0.05, 0.15, 0.3]);
    // If the newest call tends to go next, the others wait for long, as in a frozen process.
    const haste = dice.pick([0, 0.7, 0.9]);
    for (await world.clock.advance(); calls.length > 0; await world.clock.advance()) {
      backups.push(forgetful.backUp());
      if (dice.chance(restoreRate)) {
        world.log(`${forgetful.label} is restored`);
        forgetful.restore(dice.pick(backups));
      }
      calls.splice(dice.chance(haste) ? -1 : dice.between(0, calls.length - 1), 1)[0]();
    }
    for (const { reason } of await outcomes) {
      if (reason && !(reason instanceof LeafmintError)) world.violate('internal error', String(reason));
    }
  }

  /** A write sometimes fails for its caller, and is applied all the same, then or later. */
  private inTurns({ registers, label }: MemoryStore): Registers {
    const { world, calls } = this;
    const inTurn = <Answer>(call: () => Promise<Answer>): Promise<Answer> =>
      new Promise((resolve) => calls.push(() => resolve(call())));
    return {
      read: (names) => inTurn(() => registers.read(names)),
      list: (folder, cursor) => inTurn(() => registers.list(folder, cursor)),
      swap(name, seen, value) {
        const written = inTurn(async () => {
          const register = await registers.swap(name, seen, value);
          if (register) world.log(`${label} takes ${value}`);
          return register;
        });
        return world.dice.chance(0.1) ? Promise.reject(new LeafmintError('UNAVAILABLE', 'no answer')) : written;
      },
    };
  }
}
