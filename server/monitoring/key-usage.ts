import type { Description } from '../fleet/seats.js';
import type { KeyFigures } from './key-figures.js';
import { busiestHere, ORDERS, Ranking } from './ranking.js';

// A server's register stays small, so it names only the keys for which the others' figures matter most.
const FULLEST_KEYS = 25;
const BUSIEST_KEYS = 50;

/** What this server tells the others of its keys. It is offered each key that the server has served. */
export class OwnUsage {
  /** The keys whose own reservations fail. */
  readonly failing = new Ranking(ORDERS.worst, 1);
  private readonly fullest = new Ranking(ORDERS.fullest, FULLEST_KEYS);
  private readonly busiest = new Ranking(busiestHere, BUSIEST_KEYS);

  offer(key: KeyFigures): void {
    if (key.ownFailure) this.failing.offer(key);
    if (key.stock > 0) this.fullest.offer(key);
    if (key.stock > 0 || key.perSecond > 0) this.busiest.offer(key);
  }

  describe(): Pick<Description, 'keys' | 'moreKeys'> {
    const listed = [...new Set([...this.fullest.leaders(), ...this.busiest.leaders()])];
    const brief = (rate: number): number => Number(rate.toPrecision(3));
    return {
      keys: listed.map(({ name, perSecond, pace, stock }) => [name, brief(perSecond), brief(pace), stock]),
      moreKeys: listed.filter(({ stock }) => stock > 0).length < this.fullest.offered,
    };
  }
}
