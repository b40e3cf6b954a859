import { sleep } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { init } from '../../server/fleet/founding.js';
import { checkMembers, membershipOf, membershipsOf } from '../../server/fleet/membership.js';
import { move, planMove } from '../../server/fleet/move.js';
import type { Wishes } from '../../server/fleet/record.js';
import { type ReseedOptions, reseed } from '../../server/fleet/reseed.js';
import type { Stores } from '../../server/fleet/store.js';
import type { Estate } from './estate.js';
import type { MemoryStore } from './memory-stores.js';
import { Process } from './process.js';
import type { Servers } from './servers.js';
import type { Faults, World } from './world.js';

export const NO_WISHES: Wishes = { layout: {} };
/** A command that hangs is killed. */
const PATIENCE_MS = 40_000;
const MAX_TRIES = 4;

export type Outcome = 'done' | 'refused' | 'cut short';

/** Runs Leafmint's commands as the manual says, one at a time, while servers run and faults strike. */
export class Operator {
  /** While this is set, commands are often killed midway. */
  hasty = false;
  fleetId = '';
  /** What the operator is doing now. */
  task: Promise<void> | undefined;
  private readonly host = { name: 'operator', latencyMs: 4, skewMs: 0, frailty: 0.1 };

  constructor(
    private readonly world: World,
    private readonly estate: Estate,
    private readonly servers: Servers,
    /** What the fleet is founded with. */
    readonly wishes: Wishes,
  ) {}

  /** A fault that has the operator begin a task, unless one is under way. */
  whenFree(task: () => Promise<unknown>): () => void {
    return () => {
      this.task ??= task()
        .catch((error) => this.world.violate('internal error', `the operator: ${error}`))
        .then(() => {
          this.task = undefined;
        });
    };
  }

  /** Runs one command in a process of its own. */
  run(what: string, on: readonly MemoryStore[], command: (stores: Stores, process: Process) => Promise<unknown>) {
    const { world } = this;
    const { dice } = world;
    const process = new Process(`${what} on ${on.map(({ label }) => label)}`, this.host, world);
    world.log(`${process.name} begins`);
    // A move waits five seconds between its fence and its copy.
    const lifeMs = this.hasty && dice.chance(0.4) ? dice.pick([0, 5_000]) + dice.between(0, 250) : PATIENCE_MS;
    return new Promise<Outcome>((resolve) => {
      const end = (outcome: Outcome): void => {
        if (!process.alive) return;
        process.alive = false;
        world.log(`${process.name} is ${outcome}`);
        resolve(outcome);
      };
      world.clock.after(lifeMs, () => end('cut short'));
      const stores = on.map((store) => process.connect(store));
      command(stores, process).then(
        () => end('done'),
        (error) => {
          this.servers.note(process.name, error);
          end(LeafmintError.from(error).retryable ? 'cut short' : 'refused');
        },
      );
    });
  }

  async found(): Promise<void> {
    const { estate, wishes } = this;
    while (!estate.record) await this.run('init', estate.stores, (stores, clock) => init(stores, wishes, clock));
    this.fleetId = estate.record.id;
  }

  reseed(on: readonly MemoryStore[], options: Partial<ReseedOptions> = {}, wishes = NO_WISHES): Promise<Outcome> {
    return this.run(options.newFleet ? 'reseed --new-fleet' : 'reseed', on, (stores, process) => {
      const lookAt = (place: string) => membershipOf(process.connect(this.estate.at(place)));
      // With no store left, the flags are all that there is to go by.
      const lost = options.fleetId && on.every(({ registers }) => !registers.entries.has('fleet'));
      return reseed(stores, lost ? this.wishes : wishes, process, { lookAt, ...options });
    });
  }

  move(on: readonly MemoryStore[], position: number, target: MemoryStore): Promise<Outcome> {
    return this.run(`move to ${target.label}`, on, async (stores, process) =>
      move(await planMove(stores, position, process.connect(target)), process),
    );
  }

  /** Whether servers would accept the fleet's stores. */
  async isWhole(): Promise<boolean> {
    const { estate } = this;
    estate.locate();
    const members = await membershipsOf(estate.stores);
    try {
      checkMembers(members, estate.record);
      return members.some(({ record }) => record);
    } catch {
      return false;
    }
  }

  /** Finishes a move that was cut short, or re-seeds. False if the fleet is still not whole after a few tries. */
  async recover(): Promise<boolean> {
    const { estate } = this;
    const { dice } = this.world;
    for (let tries = 0; tries < MAX_TRIES && !(await this.isWhole()); tries++) {
      const { stores } = estate;
      const fences = (await membershipsOf(stores)).map(({ fence }) => fence);
      const position = fences.findIndex(Boolean);
      const target = position >= 0 && estate.at(fences[position].successor.place);
      // Servers that were already given the new store advise a re-seed.
      if (target && stores[1] && dice.chance(0.2)) await this.reseed(stores.with(position, target));
      if (target && (await this.move(stores, position, target)) !== 'refused') continue;
      const empty = stores.findIndex(({ registers }) => registers.entries.size === 0);
      const elsewhere = stores[1] && empty >= 0 && this.hasty && dice.chance(0.3);
      await this.reseed(elsewhere ? stores.with(empty, estate.add(empty)) : stores, { fleetId: this.fleetId });
    }
    const whole = await this.isWhole();
    for (const node of this.servers.nodes) {
      if (this.servers.isOutdated(node) && node.process.running && dice.chance(0.6)) this.servers.stop(node);
    }
    return whole;
  }

  get faults(): Faults {
    const { estate } = this;
    const { dice } = this.world;
    const moving = (position: number) =>
      this.whenFree(async () => {
        if (!(await this.recover())) return;
        const { stores } = estate;
        const replaced = estate.everAt(position).filter((store) => !stores.includes(store));
        const target = replaced.length > 0 && dice.chance(0.3) ? dice.pick(replaced) : estate.add(position);
        if ((await this.move(stores, position, target)) === 'cut short') {
          await sleep(this.world.clock, dice.between(0, 3_000));
          if (dice.chance(0.7)) await this.move(stores, position, target);
        }
        await this.recover();
      });
    return {
      recover: this.whenFree(() => this.recover()),
      'move the counters': moving(0),
      'move or add the witness': moving(1),
      'reseed for no reason': this.whenFree(async () => estate.stores[1] && this.reseed(estate.stores)),
    };
  }
}
