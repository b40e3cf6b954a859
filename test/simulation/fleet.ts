import { LeafmintError } from '../../core/errors.js';
import { countOf, type IdRange } from '../../core/ranges.js';
import type { Allocators, IdRequest } from '../../server/ids/allocators.js';
import { type Draw, LEAST_DRAWS, Violation } from './checks.js';
import { type Host, LATEST_WRITE_MS, PAUSES_MS, Process } from './process.js';
import type { World } from './world.js';

const STEPS = 100;
const MAX_ROUNDS = 10;
const CLOCK_STEPS_MS = [5, 2_000, 8_000, 55_000, 65_000, 3_600_000, 365 * 86_400_000];

export interface Node {
  readonly process: Process;
  readonly allocators: Allocators;
  /** How many of its callers have no answer yet. */
  calls: number;
}

export type Fault = () => unknown;

/** The running nodes, the calls made to them, and the faults that any node can suffer. */
export class Fleet {
  readonly hosts: Host[];
  /** Every call that got IDs, in the order they returned. */
  readonly draws: Draw[] = [];
  /** Each host's newest process, and the earlier ones that still run. */
  nodes: Node[] = [];
  private started = 0;
  private violation: Violation | undefined;

  constructor(
    private readonly world: World,
    size: number,
    private readonly boot: (process: Process) => Allocators,
  ) {
    const { dice } = world;
    this.hosts = Array.from({ length: size }, (_, n) => ({
      name: 'abcd'.charAt(n),
      latencyMs: n === 1 && dice.chance(0.5) ? 60 : dice.pick([2, 5, 10]),
      skewMs: dice.pick([0, 0, 0, 40, -700, 20_000, -20_000]),
    }));
  }

  start(host: Host): void {
    const process = new Process(`${host.name}${++this.started}`, host, this.world);
    this.world.log(`${process.name} starts`);
    this.nodes.push({ process, allocators: this.boot(process), calls: 0 });
  }

  crash(node: Node): void {
    this.world.log(`${node.process.name} is killed`);
    node.process.alive = false;
    this.nodes = this.nodes.filter((other) => other !== node);
  }

  stop(node: Node): void {
    this.world.log(`${node.process.name} is stopped`);
    this.nodes = this.nodes.filter((other) => other !== node);
    const exit = (): void => {
      node.process.alive = false;
    };
    node.allocators.close().then(exit, exit);
  }

  /** Nothing runs anywhere for this long, which makes hours cheap to simulate. */
  async skip(ms: number): Promise<void> {
    for (const { process } of this.nodes) process.freeze(ms + this.world.dice.between(0, 2_000));
    await this.world.clock.advance(ms);
  }

  /** Asks as the transports do, and records the answer. False if there were no IDs. */
  async draw(node: Node, request: IdRequest, { lease = false, timeoutMs = Infinity } = {}): Promise<boolean> {
    const { process, allocators } = node;
    const { mode, key, count } = request;
    const drawsBefore = this.draws.length;
    const what = `${process.name} ${lease ? 'leases' : 'takes'} ${count} of ${key || mode}`;
    let ranges: IdRange[];
    node.calls++;
    try {
      const ready = lease ? undefined : allocators.tryIssue(mode, key, count);
      const signal = ready ? undefined : deadline(process, timeoutMs);
      ranges = ready ?? (await (lease ? allocators.lease(request, true, signal) : allocators.issue(request, signal)));
    } catch (caught) {
      const { code, message, cause } = LeafmintError.from(caught);
      if (code === 'INTERNAL') this.violation ??= new Violation('internal error', `${what}: ${cause}`);
      this.world.log(`${what}: ${code} ${message}`);
      return false;
    } finally {
      node.calls--;
    }
    const got = countOf(ranges);
    if (got > count || got < (lease ? 1 : count)) this.violation ??= new Violation('wrong count', `${what}: ${got}`);
    this.world.log(`${what}: ${got} from ${ranges[0]?.start}`);
    const generatorMs = allocators.snowflake?.reservation.time.nowMs() ?? 0;
    this.draws.push({ process: process.name, key, ranges, drawsBefore, atMs: this.world.nowMs, generatorMs });
    return true;
  }

  /**
   * Runs traffic against every node while faults strike. Each seed leaves some faults out, so that others go deep.
   * A round that lets too few calls through is followed by `heal` and a milder round.
   */
  async storm(faults: Fault[], traffic: (node: Node) => void, heal: () => Promise<void>): Promise<void> {
    const { dice, clock } = this.world;
    const chosen = faults.filter(() => dice.chance(0.7));
    const longestGapMs = dice.pick([30, 200, 600]);
    for (let round = 1; round <= MAX_ROUNDS && this.draws.length < LEAST_DRAWS; round++) {
      if (round > 1) await heal();
      for (let step = 0; step < STEPS; step++) {
        for (const host of this.hosts) if (!this.nodeOn(host) && dice.chance(0.4)) this.start(host);
        for (const node of this.nodes) if (node.process.running && dice.chance(0.5)) traffic(node);
        if (chosen.length > 0 && dice.chance(0.2 / round ** 2)) await dice.pick(chosen)();
        await clock.advance(dice.between(0, longestGapMs * round));
      }
    }
  }

  /** A fault that strikes one node, if any is up. */
  onAnyNode(strike: (node: Node) => void): Fault {
    return () => {
      if (this.nodes.length > 0) strike(this.world.dice.pick(this.nodes));
    };
  }

  get faults(): Fault[] {
    const { world } = this;
    const { dice } = world;
    return [
      () => this.skip(dice.pick([25_000, 40_000, 600_000, 4_000_000])),
      this.onAnyNode((node) => this.crash(node)),
      this.onAnyNode((node) => node.process.running && this.stop(node)),
      this.onAnyNode(({ process }) => process.freeze(dice.pick(PAUSES_MS))),
      this.onAnyNode(({ process: { host } }) => world.cutOff(host.name, host)),
      this.onAnyNode(({ process: { host } }) => this.nodes.length <= this.hosts.length && this.start(host)),
      this.onAnyNode(({ process: { host } }) => {
        host.skewMs = dice.chance(0.3) ? 0 : dice.pick(CLOCK_STEPS_MS) * dice.pick([1, -1]);
        world.log(`the clock of ${host.name} is now off by ${host.skewMs} ms`);
      }),
    ];
  }

  /** Ends every fault and leaves one process on each host. No survivor is restarted: it has to recover by itself. */
  async heal(): Promise<void> {
    this.world.log('the faults end');
    this.world.mishapRate = 0;
    this.world.outages.clear();
    for (const node of this.nodes) if (node !== this.nodeOn(node.process.host)) this.crash(node);
    for (const host of this.hosts) {
      host.skewMs = 0;
      this.nodeOn(host)?.process.thaw();
      if (!this.nodeOn(host)) this.start(host);
    }
    await this.world.clock.advance(LATEST_WRITE_MS);
  }

  /** Every node must finish `task` in time. */
  async demand(what: string, withinMs: number, task: (node: Node) => Promise<boolean>): Promise<void> {
    const behind = new Set(this.nodes);
    for (const node of this.nodes) void task(node).then((done) => done && behind.delete(node));
    for (let waitedMs = 0; behind.size > 0 && waitedMs < withinMs; waitedMs += 100) await this.world.clock.advance(100);
    const names = [...behind].map(({ process }) => process.name).join(', ');
    if (names) this.violation ??= new Violation('no progress', `${names} did not ${what} within ${withinMs} ms`);
  }

  /** Fails if a call was answered wrongly, or a demand was not met. */
  checkAnswers(): void {
    if (this.violation) throw this.violation;
  }

  private nodeOn(host: Host): Node | undefined {
    return this.nodes.findLast(({ process }) => process.host === host);
  }
}

function deadline(process: Process, timeoutMs: number): AbortSignal | undefined {
  if (timeoutMs === Infinity) return undefined;
  const controller = new AbortController();
  process.after(timeoutMs, () => controller.abort('deadline'));
  return controller.signal;
}
