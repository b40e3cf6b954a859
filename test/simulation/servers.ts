import { LeafmintError } from '../../core/errors.js';
import { countOf, type IdRange, type Ids, isList } from '../../core/ranges.js';
import type { IdRequest } from '../../server/ids/allocators.js';
import { boot, type Flags, type Server } from './boot.js';
import type { Draw } from './checks.js';
import { type Host, PAUSES_MS, Process } from './process.js';
import type { Faults, World } from './world.js';

const CLOCK_STEPS_MS = [5, 2_000, 8_000, 55_000, 65_000, 3_600_000, 365 * 86_400_000];

export interface Node extends Server {
  readonly process: Process;
  readonly flags: Flags;
  /** Its flags are such that it must never give an ID. */
  readonly mistyped: boolean;
  /** How many of its callers have no answer yet. */
  calls: number;
}

/** The running servers, the calls made to them, and the faults that any server can suffer. */
export class Servers {
  readonly hosts: Host[];
  /** Every call that got IDs, in the order they returned. */
  readonly draws: Draw[] = [];
  /** Each host's newest process, the earlier ones that still run, and strays on hosts of their own. */
  nodes: Node[] = [];
  private started = 0;

  constructor(
    private readonly world: World,
    size: number,
    /** The right flags for a host, as things stand. */
    readonly flagsOf: (host: Host) => Flags,
  ) {
    const { dice } = world;
    this.hosts = Array.from({ length: size }, (_, n) => ({
      name: 'abcd'.charAt(n),
      latencyMs: n === 1 && dice.chance(0.5) ? 60 : dice.pick([2, 5, 10]),
      skewMs: dice.pick([0, 0, 0, 40, -700, 20_000, -20_000]),
    }));
  }

  start(host: Host, flags = this.flagsOf(host), mistyped = false): void {
    const { world } = this;
    const process = new Process(`${host.name}${++this.started}`, host, world);
    world.log(`${process.name} starts on ${flags.stores.map(({ label }) => label)}${mistyped ? ', mistyped' : ''}`);
    const server = boot(process, flags, (error) => this.note(process.name, error));
    const node = { ...server, process, flags, mistyped, calls: 0 };
    this.nodes.push(node);
    server.started.catch((error) => {
      this.note(process.name, error);
      this.crash(node);
    });
  }

  /** A server on a host that nobody looks after. */
  startStray(flags: Flags, mistyped: boolean): void {
    if (this.nodes.length < this.hosts.length + 2) this.start({ name: 'x', latencyMs: 2, skewMs: 0 }, flags, mistyped);
  }

  crash(node: Node): void {
    this.world.log(`${node.process.name} ends`);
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
    const { world } = this;
    const { process, allocators } = node;
    const { mode, key, count } = request;
    const drawsBefore = this.draws.length;
    const what = `${process.name} ${lease ? 'leases' : 'takes'} ${count} of ${key || mode}`;
    let parts: Ids[];
    node.calls++;
    try {
      const ready = lease ? undefined : allocators.tryIssue(mode, key, count);
      const signal = ready ? undefined : deadline(process, timeoutMs);
      parts = ready ?? (await (lease ? allocators.lease(request, true, signal) : allocators.issue(request, signal)));
    } catch (error) {
      this.note(what, error);
      return false;
    } finally {
      node.calls--;
    }
    const ranges = parts.flatMap(rangesOf);
    const got = countOf(ranges);
    world.log(`${what}: ${got} from ${ranges[0]?.start}`);
    if (got > count || got < (lease ? 1 : count)) world.violate('wrong count', `${what}: ${got}`);
    if (node.mistyped) world.violate('slip accepted', what);
    const { time, grant } = allocators.snowflake?.reservation ?? {};
    const times = { atMs: world.nowMs, generatorMs: time?.nowMs(), grantedFromMs: grant?.fromMs };
    this.draws.push({ process: process.name, key, ranges, drawsBefore, ...times });
    return true;
  }

  /** Any failure is allowed but a bug. */
  note(what: string, error: unknown): void {
    const { code, message, cause } = LeafmintError.from(error);
    if (code === 'INTERNAL') this.world.violate('internal error', `${what}: ${cause}`);
    else this.world.log(`${what}: ${code} ${message}`);
  }

  /** A fault that strikes one node, if any is up. */
  onAnyNode(strike: (node: Node) => void): () => void {
    return () => {
      if (this.nodes.length > 0) strike(this.world.dice.pick(this.nodes));
    };
  }

  get faults(): Faults {
    const { world } = this;
    const { dice } = world;
    return {
      skip: () => this.skip(dice.pick([25_000, 40_000, 600_000, 4_000_000])),
      crash: this.onAnyNode((node) => this.crash(node)),
      stop: this.onAnyNode((node) => node.process.running && this.stop(node)),
      freeze: this.onAnyNode(({ process }) => process.freeze(dice.pick(PAUSES_MS))),
      'cut off a host': this.onAnyNode(({ process: { host } }) => world.cutOff(host.name, host)),
      'start twice': () => this.nodes.length <= this.hosts.length && this.start(dice.pick(this.hosts)),
      'step a clock': this.onAnyNode(({ process: { host } }) => {
        host.skewMs = dice.chance(0.3) ? 0 : dice.pick(CLOCK_STEPS_MS) * dice.pick([1, -1]);
        world.log(`the clock of ${host.name} is now off by ${host.skewMs} ms`);
      }),
    };
  }

  /**
   * Leaves one process on each host, and the strays that `spare` accepts.
   * No survivor on the right stores is restarted: it has to recover by itself.
   */
  heal(spare: (stray: Node) => boolean): void {
    for (const node of this.nodes) {
      const { host } = node.process;
      const stays = this.hosts.includes(host) ? node === this.nodeOn(host) && !this.isOutdated(node) : spare(node);
      if (stays) node.process.thaw();
      else this.crash(node);
    }
    for (const host of this.hosts) {
      host.skewMs = 0;
      if (!this.nodeOn(host)) this.start(host);
    }
  }

  /** It runs on stores that the fleet has left. */
  isOutdated({ flags }: Node): boolean {
    const { stores } = this.flagsOf(this.hosts[0]);
    return stores.some((store, at) => store !== flags.stores[at]);
  }

  /** Every node must finish `task` in time. */
  async demand(what: string, withinMs: number, task: (node: Node) => Promise<void>): Promise<void> {
    const behind = new Set(this.nodes);
    const all = Promise.all(this.nodes.map((node) => task(node).then(() => behind.delete(node))));
    if (this.nodes.length < this.hosts.length) this.world.violate('no progress', 'a server could not start');
    if (await this.world.finish(all, withinMs)) return;
    const names = [...behind].map(({ process }) => process.name).join(', ');
    this.world.violate('no progress', `${names} did not ${what} within ${withinMs} ms`);
  }

  nodeOn(host: Host): Node | undefined {
    return this.nodes.findLast(({ process }) => process.host === host);
  }
}

function rangesOf(ids: Ids): IdRange[] {
  return isList(ids) ? Array.from(ids, (start) => ({ start, count: 1 })) : [ids];
}

function deadline(process: Process, timeoutMs: number): AbortSignal | undefined {
  if (timeoutMs === Infinity) return undefined;
  const controller = new AbortController();
  process.after(timeoutMs, () => controller.abort('deadline'));
  return controller.signal;
}
