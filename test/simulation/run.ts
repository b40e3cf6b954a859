import { regionOfFleet } from '../../server/fleet/regions.js';
import { checkTraffic, LEAST_DRAWS, Violation } from './checks.js';
import type { Dice } from './dice.js';
import { Estate } from './estate.js';
import { KeyWork } from './key-work.js';
import { NO_WISHES, Operator } from './operator.js';
import { LATEST_WRITE_MS } from './process.js';
import { type Node, Servers } from './servers.js';
import { Slips } from './slips.js';
import { pickSettings, SnowflakeWork } from './snowflake-work.js';
import type { Faults, World } from './world.js';

const STEPS = 80;
const MAX_ROUNDS = 10;
/** Whichever store is behind has been raised to the other by then: one rest of the mender, and one short walk. */
const MEND_MS = 40_000;
const CHANGES_ARRIVE_MS = 5_000;
const OPERATOR_MS = 600_000;

/** The shape of a run. */
export interface Plan {
  stores: number;
  hosts: number;
  fixed: boolean;
  /** One server, which only ever restarts, and only between calls. */
  quiet: boolean;
  /** For each round, the position of the stores that may forget in it. */
  forgetful: number[];
  mishapRate: number;
  /** The faults that strike. Otherwise each seed leaves some out, so that the others go deep. */
  faults?: string[];
}

export function pickPlan(dice: Dice): Plan {
  const quiet = dice.chance(0.05);
  const first = dice.between(0, 1);
  return {
    stores: dice.chance(0.75) ? 2 : 1,
    hosts: quiet ? 1 : dice.pick([1, 2, 2, 3, 3, 4]),
    fixed: dice.chance(0.2),
    quiet,
    forgetful: [first, 1 - first, first].slice(0, quiet ? 1 : dice.between(1, 3)),
    mishapRate: quiet ? 0 : dice.pick([0, 0, 0.005, 0.02, 0.08]),
  };
}

/** The life of one fleet: rounds of traffic and faults, each followed by time to mend, and at last a demand for IDs. */
export class Run {
  private readonly estate: Estate;
  private readonly servers: Servers;
  private readonly operator: Operator;
  private readonly keys: KeyWork;
  private readonly snowflake: SnowflakeWork;
  /** The operator has stopped every server. */
  private stopped = false;

  constructor(
    private readonly world: World,
    private readonly plan: Plan,
  ) {
    const settings = pickSettings(world.dice, plan.hosts, plan.fixed);
    const estate = new Estate(world, plan.stores);
    const servers = new Servers(world, plan.hosts, (host) => ({
      stores: estate.stores,
      wishes: NO_WISHES,
      fixed: this.snowflake.fixedWorkerOf(host),
    }));
    this.estate = estate;
    this.servers = servers;
    this.operator = new Operator(world, estate, servers, settings);
    this.keys = new KeyWork(world, estate, servers, plan.quiet, regionOfFleet(settings));
    this.snowflake = new SnowflakeWork(world, estate, servers, this.operator, settings);
  }

  async run(): Promise<void> {
    const { world, plan, estate, servers, operator, keys, snowflake } = this;
    operator.hasty = true;
    await world.finish(operator.found(), OPERATOR_MS);
    estate.backUp();
    await keys.create();

    const faults = this.pickFaults();
    const starved = (): boolean => servers.draws.length < LEAST_DRAWS;
    // Rounds that let too few calls through are followed by milder ones.
    for (let round = 0, last = false; !last; round++) {
      await this.storm(faults, plan.forgetful[round], round < plan.forgetful.length ? 0.25 : 0.03);
      last = round >= MAX_ROUNDS || (round >= plan.forgetful.length - 1 && !starved());
      if (!(await this.heal(last))) break;
    }
    const stormy = [...servers.draws];
    await keys.demandProgress();
    await snowflake.demandProgress();

    for (const check of [...keys.checks(stormy.length), ...snowflake.checks(), () => checkTraffic(stormy)]) {
      try {
        check();
      } catch (error) {
        world.violations.push(error instanceof Violation ? error : new Violation('internal error', String(error)));
      }
    }
  }

  private pickFaults(): (() => unknown)[] {
    const { world, plan, estate, servers, operator } = this;
    if (plan.quiet) {
      return [servers.crash, servers.stop].map((end) =>
        servers.onAnyNode((node) => node.calls || end.call(servers, node)),
      );
    }
    const parts = [servers, estate, operator, new Slips(world, estate, servers, operator), this.keys, this.snowflake];
    const faults: Faults = Object.assign({}, ...parts.map((part) => part.faults), this.lossesOfLoneStore);
    const share = world.dice.pick([0.25, 0.5, 0.8]);
    const names = plan.faults ?? ['restore', 'recover', ...Object.keys(faults).filter(() => world.dice.chance(share))];
    return names.map((name) => faults[name]);
  }

  /** With no witness, the operator follows the runbook: re-seed, and take each key past its IDs. */
  private get lossesOfLoneStore(): Faults {
    const { world, estate, servers, operator, keys } = this;
    const losing = (lose: () => void, allStopped: boolean) =>
      operator.whenFree(async () => {
        if (estate.stores[1] || !(await operator.isWhole()) || estate.stores[1]) return;
        const advanceKeys = keys.noteCounters();
        this.stopped = allStopped;
        if (allStopped) for (const node of servers.nodes) servers.crash(node);
        lose();
        while ((await operator.reseed(estate.stores, { allStopped, fleetId: operator.fleetId })) === 'cut short');
        advanceKeys();
        this.stopped = false;
      });
    return {
      'wipe a lone store': losing(() => {
        world.log('the lone store is wiped');
        estate.stores[0].wipe();
      }, false),
      'restore a lone store': losing(() => {
        const [store] = estate.stores;
        const identity = store.registers.entries.get('store-id').value;
        // Any other backup is of the store as it was before it became the fleet's, and no re-seed accepts it.
        const backups = estate.backupsOf(store).filter(({ entries }) => entries.get('fleet')?.value.includes(identity));
        world.log('the lone store is restored');
        store.restore(world.dice.pick([...backups, store.backUp()]));
      }, true),
    };
  }

  private async storm(faults: (() => unknown)[], forgetful: number | undefined, faultRate: number): Promise<void> {
    const { world, estate, servers, operator } = this;
    const { dice, clock } = world;
    // A witness that is added during the round has not yet had its time to mend.
    estate.forgetful = estate.stores[1] && forgetful;
    world.mishapRate = this.plan.mishapRate * (forgetful === undefined ? 0.1 : 1);
    operator.hasty = true;
    world.log(`a storm begins, in which position ${estate.forgetful} may forget`);
    const longestGapMs = dice.pick([30, 200, 200, 600]);
    for (let step = 0; step < STEPS; step++) {
      for (const host of servers.hosts)
        if (!this.stopped && !servers.nodeOn(host) && dice.chance(0.4)) servers.start(host);
      for (const node of servers.nodes) {
        if (node.process.running && dice.chance(0.6)) dice.pick([this.keys, this.keys, this.snowflake]).traffic(node);
      }
      if (dice.chance(0.1)) estate.backUp();
      if (!this.stopped && dice.chance(faultRate)) await dice.pick(faults)();
      await clock.advance(dice.between(0, longestGapMs));
    }
  }

  /** Ends every fault, and gives the fleet its time to mend, with no traffic to help it. False if it is stuck. */
  private async heal(last: boolean): Promise<boolean> {
    const { world, estate, servers, operator, keys, snowflake } = this;
    world.log('the faults end');
    world.mishapRate = 0;
    world.outages.clear();
    operator.hasty = false;
    await world.finish(operator.task ?? Promise.resolve(), OPERATOR_MS);
    await world.clock.advance(LATEST_WRITE_MS);
    await world.finish(operator.recover(), OPERATOR_MS);
    if (!(await operator.isWhole())) {
      world.violate('no progress', 'no command makes the fleet whole again');
      return false;
    }
    // A server that was forgotten on replaced stores is left running into the next storm.
    const forgotten = (stray: Node): boolean =>
      !last && !stray.flags.fixed && stray.flags.stores.length === estate.stores.length && servers.isOutdated(stray);
    // A server that was refused while it started may hear of that only when it thaws, and is then started again.
    const superviseAfter = async (ms: number): Promise<void> => {
      await world.clock.advance(ms);
      servers.heal(forgotten);
    };
    await superviseAfter(0);
    await superviseAfter(1_000);
    if (estate.stores[1]) {
      // One running server is enough to mend.
      const mender = servers.nodeOn(world.dice.pick(servers.hosts));
      for (const node of servers.nodes) if (node !== mender) node.process.freeze(MEND_MS);
      await superviseAfter(MEND_MS);
      await superviseAfter(1_000);
    }
    keys.checkMended();
    await snowflake.checkMended();
    estate.settle();

    await keys.heal();
    await world.finish(snowflake.heal(), OPERATOR_MS);
    await world.clock.advance(CHANGES_ARRIVE_MS);
    return true;
  }
}
