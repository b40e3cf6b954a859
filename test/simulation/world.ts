import { ManualClock } from '../client/manual-clock.js';
import { type Kind, Violation } from './checks.js';
import { Dice } from './dice.js';
import type { Host } from './process.js';

const START_MS = Date.UTC(2030, 0, 1);
/** Identities are the one thing that the dice do not decide, so the story leaves them out. */
const UUID = /[0-9a-f]{8}-[0-9a-f-]{27}/g;
const MISHAPS = [
  'delayed',
  'delayed',
  'request lost',
  'reply lost',
  'applied late',
  'caller freezes after sending',
  'caller freezes before sending',
] as const;

/** What becomes of one call to a store. */
type Fate = 'delivered' | (typeof MISHAPS)[number];

/** What can go wrong, by name. */
export type Faults = Record<string, () => unknown>;

/** The true time, the dice, the network, and the story of what happened. */
export class World {
  readonly clock = new ManualClock();
  readonly dice: Dice;
  readonly story: string[] = [];
  readonly violations: Violation[] = [];
  /** The share of calls to a store that go wrong. */
  mishapRate = 0;
  /** Until when each store or host is cut off from everything. */
  readonly outages = new Map<object, number>();

  constructor(seed: number) {
    this.dice = new Dice(seed);
  }

  get nowMs(): number {
    return START_MS + this.clock.monotonicMs();
  }

  log(line: string): void {
    this.story.push(`${Math.floor(this.clock.monotonicMs())} ms: ${line.replace(UUID, 'ID')}`);
  }

  violate(kind: Kind, detail: string): void {
    this.log(`BROKEN: ${kind}: ${detail}`);
    this.violations.push(new Violation(kind, detail));
  }

  /** Lets time pass until the task ends. False if it has not by then. */
  async finish(task: Promise<unknown>, withinMs: number): Promise<boolean> {
    let ended = false;
    void task
      .catch((error) => this.violate('internal error', String(error)))
      .then(() => {
        ended = true;
      });
    await this.clock.advance(0);
    for (let waitedMs = 0; !ended && waitedMs < withinMs; waitedMs += 100) await this.clock.advance(100);
    return ended;
  }

  cutOff(label: string, place: object): void {
    const forMs = this.dice.pick([500, 3_000, 10_000, 60_000]);
    this.log(`${label} is cut off for ${forMs} ms`);
    this.outages.set(place, this.nowMs + forMs);
  }

  fateOf(host: Host, store: object): Fate {
    if (this.nowMs < Math.max(this.outages.get(host) ?? 0, this.outages.get(store) ?? 0)) return 'request lost';
    return this.dice.chance(this.mishapRate * (host.frailty ?? 1)) ? this.dice.pick(MISHAPS) : 'delivered';
  }
}
