import { ManualClock } from '../client/manual-clock.js';
import { Dice } from './dice.js';
import type { Host } from './process.js';

const START_MS = Date.UTC(2030, 0, 1);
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

/** The true time, the dice, the network, and the story of what happened. */
export class World {
  readonly clock = new ManualClock();
  readonly dice: Dice;
  readonly story: string[] = [];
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
    this.story.push(`${Math.floor(this.clock.monotonicMs())} ms: ${line}`);
  }

  cutOff(label: string, place: object): void {
    const forMs = this.dice.pick([500, 3_000, 10_000, 60_000]);
    this.log(`${label} is cut off for ${forMs} ms`);
    this.outages.set(place, this.nowMs + forMs);
  }

  fateOf(host: Host, store: object): Fate {
    if (this.nowMs < Math.max(this.outages.get(host) ?? 0, this.outages.get(store) ?? 0)) return 'request lost';
    return this.dice.chance(this.mishapRate) ? this.dice.pick(MISHAPS) : 'delivered';
  }
}
