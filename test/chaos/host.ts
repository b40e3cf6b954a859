import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/eventually.js';
import { type FakeClock, fakeClock } from '../support/fake-clock.js';
import { type FaultProxy, startFaultProxy } from '../support/fault-proxy.js';
import { type LeafmintServer, startServer } from '../support/leafmint.js';
import type { Backend } from './backends.js';
import { storeFlags } from './operator.js';

const RESTART_EVERY_MS = 1_500;
const MAX_STARTS = 60;
/** The reasons for which a server may refuse to start while faults are on. */
const FAIR_REFUSAL = / is empty|this host's clock/;

export interface HostOptions {
  name: string;
  logFile: string;
  backends: Backend[];
}

interface Links {
  /** From the gRPC clients. */
  clients: FaultProxy;
  /** To each daemon of each store. */
  stores: FaultProxy[][];
}

/** One server with a clock and a network of its own, and the supervisor that starts it again. */
export class Host {
  readonly problems: string[] = [];
  /** How often its processes logged each message. */
  readonly logged: Record<string, number> = {};
  refusedStarts = 0;

  private constructor(
    private readonly options: HostOptions,
    readonly server: LeafmintServer,
    readonly clock: FakeClock,
    readonly links: Links,
  ) {}

  static async start(options: HostOptions): Promise<Host> {
    const clock = fakeClock();
    const { backends } = options;
    const stores = await Promise.all(
      backends.map(({ daemons }) => Promise.all(daemons.map(({ port }) => startFaultProxy(port)))),
    );
    const args = storeFlags(backends.map(({ urlVia }, at) => urlVia(stores[at].map(({ port }) => port))));
    const server = await startServer({ args, env: clock.env });
    return new Host(options, server, clock, { clients: await startFaultProxy(server.port), stores });
  }

  get name(): string {
    return this.options.name;
  }

  /** Ends the server and keeps its log. */
  async end(signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
    const { server } = this;
    if (!server.running) this.complain(`ended by itself, with ${(await server.exited) ?? 'a signal'}`);
    else if (signal === 'SIGKILL') await server.kill();
    else if ((await server.stop()) !== 0) this.complain('did not stop cleanly');
    this.keepLog();
  }

  /** A server exits if a store is empty or its clock is far off, so this tries until one has joined its fleet. */
  async revive(): Promise<void> {
    for (let start = 1; start <= MAX_STARTS; start++) {
      await this.server.start().catch(() => {});
      const joined = () => this.server.output.includes('joined the fleet');
      await eventually(() => joined() || !this.server.running, { timeoutMs: 120_000 });
      if (joined()) return;
      this.refusedStarts++;
      const refused = (await this.server.exited) === 1 && FAIR_REFUSAL.test(this.lastLine);
      if (!refused) this.complain('failed to start');
      this.keepLog();
      await sleep(RESTART_EVERY_MS);
    }
    throw new Error(`${this.name} refused to start ${MAX_STARTS} times: ${this.lastLine}`);
  }

  async close(): Promise<void> {
    await this.server.kill();
    await Promise.all(
      Object.values(this.links)
        .flat(2)
        .map((proxy) => proxy.stop()),
    );
  }

  private get lastLine(): string {
    return this.server.output.trim().split('\n').at(-1) as string;
  }

  private keepLog(): void {
    appendFileSync(this.options.logFile, this.server.output);
    for (const { message, error } of this.server.logs) {
      this.logged[message] = (this.logged[message] ?? 0) + 1;
      if (message === 'internal error' || message === 'crashed') this.problems.push(`${this.name}: ${error}`);
    }
  }

  private complain(what: string): void {
    this.problems.push(`${this.name} ${what}; its last line was: ${this.lastLine}`);
  }
}
