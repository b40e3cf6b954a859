import { KEY_STATES } from '../ids/segment/key-state.js';
import type { KeyFigures } from './key-figures.js';

type Compare = (a: KeyFigures, b: KeyFigures) => number;

const urgencyOf = ({ state }: KeyFigures): number => KEY_STATES.indexOf(state);
const issuedOf = ({ issued }: KeyFigures): number => issued?.count ?? 0;

// Two infinite times differ by NaN, which `||` passes over as it does a tie.
export const ORDERS = {
  worst: (a, b) => urgencyOf(a) - urgencyOf(b) || a.runoutSeconds - b.runoutSeconds || b.used - a.used,
  busiest: (a, b) => b.fleetPerSecond - a.fleetPerSecond || issuedOf(b) - issuedOf(a),
  fullest: (a, b) => b.used - a.used,
  soonest: (a, b) => a.runoutSeconds - b.runoutSeconds,
  leanest: (a, b) => a.stockSeconds - b.stockSeconds,
  name: () => 0,
} satisfies Record<string, Compare>;

export type Order = keyof typeof ORDERS;

/** For what this server alone reports. */
export const busiestHere: Compare = (a, b) => b.perSecond - a.perSecond || issuedOf(b) - issuedOf(a);

/** Keeps the first few of the keys that it is offered, without ever sorting them all. */
export class Ranking {
  offered = 0;
  private readonly compare: Compare;
  private kept: KeyFigures[] = [];
  private lastPlace: KeyFigures | undefined;

  constructor(
    order: Compare,
    private readonly places: number,
  ) {
    this.compare = (a, b) => order(a, b) || (a.name < b.name ? -1 : 1);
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
