import type { KeyFigures } from './key-figures.js';
import type { KeyState } from './page/status.js';

type Compare = (a: KeyFigures, b: KeyFigures) => number;

const URGENCY: Record<KeyState, number> = { refused: 0, stalled: 1, used_up: 2, low: 3, ok: 4, disabled: 5 };

// Two infinite times differ by NaN, which `||` passes over as it does a tie.
export const ORDERS = {
  worst: (a, b) => URGENCY[a.state] - URGENCY[b.state] || a.runoutSeconds - b.runoutSeconds || b.used - a.used,
  busiest: (a, b) => b.perSecond - a.perSecond,
  fullest: (a, b) => b.used - a.used,
  soonest: (a, b) => a.runoutSeconds - b.runoutSeconds,
  leanest: (a, b) => a.stockSeconds - b.stockSeconds,
  name: () => 0,
} satisfies Record<string, Compare>;

export type Order = keyof typeof ORDERS;

/** Keeps the first few of the keys that it is offered, without ever sorting them all. */
export class Ranking {
  offered = 0;
  private readonly compare: Compare;
  private kept: KeyFigures[] = [];
  private lastPlace: KeyFigures | undefined;

  constructor(
    order: Order,
    private readonly places: number,
  ) {
    this.compare = (a, b) => ORDERS[order](a, b) || (a.name < b.name ? -1 : 1);
  }

  offer(key: KeyFigures): void {
    this.offered++;
    if (this.lastPlace && this.compare(key, this.lastPlace) > 0) return;
    if (this.kept.push(key) === 2 * this.places) this.lastPlace = this.leaders().at(-1);
  }

  leaders(): KeyFigures[] {
    this.kept = this.kept.sort(this.compare).slice(0, this.places);
    return this.kept;
  }
}
