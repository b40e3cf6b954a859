import type { Clock } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import type { Store } from '../../server/fleet/store.js';
import type { MemoryStore } from './memory-stores.js';
import type { World } from './world.js';

const STORE_TIMEOUT_MS = 2_000;
export const LATEST_WRITE_MS = 6_000;
export const PAUSES_MS = [20, 300, 3_000, 12_000, 45_000, 7_200_000];

/** What outlives a process. */
export interface Host {
  readonly name: string;
  /** The longest that a message to or from a store takes on a good day. */
  readonly latencyMs: number;
  /** How far the wall clock is ahead of the true time. */
  skewMs: number;
  /** Its share of the world's mishaps, if not all. */
  readonly frailty?: number;
}

/** One run of the server on a host: its clocks, its timers and its connections. It can freeze, and it can die. */
export class Process implements Clock {
  alive = true;
  /** What fell due while the process was frozen. */
  private overdue: (() => void)[] | undefined;
  private readonly originMs: number;

  constructor(
    readonly name: string,
    readonly host: Host,
    private readonly world: World,
  ) {
    this.originMs = world.nowMs - world.dice.next() * 1_000;
  }

  get running(): boolean {
    return this.alive && !this.overdue;
  }

  wallMs(): number {
    return Math.floor(this.world.nowMs + this.host.skewMs);
  }

  monotonicMs(): number {
    return this.world.nowMs - this.originMs;
  }

  random(): number {
    return this.world.dice.next();
  }

  /** Timers fire a little late, so those that are due together run in any order. */
  after(delayMs: number, action: () => void): () => void {
    let cancelled = false;
    const fire = (): void => {
      if (cancelled || !this.alive) return;
      if (this.overdue) this.overdue.push(fire);
      else action();
    };
    const cancel = this.world.clock.after(delayMs + this.random() * 4, fire);
    return () => {
      cancelled = true;
      cancel();
    };
  }

  freeze(forMs: number): void {
    this.world.log(`${this.name} freezes for ${forMs} ms`);
    this.overdue ??= [];
    this.world.clock.after(forMs, () => this.thaw());
  }

  thaw(): void {
    for (const fire of this.overdue ?? []) this.world.clock.after(this.random(), fire);
    this.overdue = undefined;
  }

  /** The store as this process reaches it: over the world's network. */
  connect(store: MemoryStore): Store {
    const remote = (part: object, names: string[]) =>
      Object.fromEntries(names.map((name) => [name, (...args) => this.call(store, () => part[name](...args))]));
    return {
      ...store,
      ...remote(store, ['prepare', 'now', 'serverId']),
      registers: remote(store.registers, ['read', 'list', 'swap']),
      counters: remote(store.counters, [
        'read',
        'list',
        'create',
        'recreate',
        'update',
        'claim',
        'raise',
        'changeToken',
      ]),
      hazards: () => store.hazards(),
      close: () => store.close(),
    };
  }

  private call(store: object, apply: () => Promise<unknown>): Promise<unknown> {
    const { clock, dice } = this.world;
    return new Promise((resolve, reject) => {
      const hopMs = (): number => this.host.latencyMs * (0.5 + dice.next() / 2);
      const send = (outMs: number, backMs: number): void => {
        const reply = (settle: (outcome: unknown) => void) => (outcome: unknown) =>
          this.after(backMs, () => settle(outcome));
        clock.after(outMs, () => void apply().then(reply(resolve), reply(reject)));
      };
      const fail = (appliedAfterMs?: number): void => {
        if (appliedAfterMs !== undefined) clock.after(appliedAfterMs, () => void apply().catch(() => {}));
        const error = new LeafmintError('UNAVAILABLE', 'the store did not answer');
        this.after(dice.pick([hopMs(), STORE_TIMEOUT_MS]), () => reject(error));
      };

      switch (this.world.fateOf(this.host, store)) {
        case 'delivered':
          return send(hopMs(), hopMs());
        case 'delayed':
          return send(dice.between(0, STORE_TIMEOUT_MS / 2), dice.between(0, STORE_TIMEOUT_MS / 2));
        case 'request lost':
          return fail();
        case 'reply lost':
          return fail(hopMs());
        case 'applied late':
          return fail(dice.between(STORE_TIMEOUT_MS, LATEST_WRITE_MS));
        case 'caller freezes after sending':
          this.freeze(dice.pick(PAUSES_MS));
          return send(hopMs(), hopMs());
        case 'caller freezes before sending':
          this.freeze(dice.pick(PAUSES_MS));
          return void this.after(0, () => send(hopMs(), hopMs()));
      }
    });
  }
}
