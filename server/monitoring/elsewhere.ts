import type { Listed } from '../fleet/roster.js';

/** What the other servers do with each key, added up. */
export class Elsewhere {
  readonly keys = new Map<string, { perSecond: number; pace: number; stock: number }>();
  /** All the stock that they held at this monotonic time is counted here. */
  readonly completeAsOfMs: number;

  /** `allSeen` is false if there may be servers besides these. */
  constructor(servers: readonly Listed[] = [], allSeen = false) {
    const running = servers.filter(({ presence }) => presence !== 'vanished');
    for (const [name, perSecond, pace, stock] of running.flatMap(({ keys }) => keys)) {
      const sum = this.keys.get(name) ?? { perSecond: 0, pace: 0, stock: 0 };
      this.keys.set(name, { perSecond: sum.perSecond + perSecond, pace: sum.pace + pace, stock: sum.stock + stock });
    }
    const complete = allSeen && !running.some(({ moreKeys }) => moreKeys);
    this.completeAsOfMs = complete ? Math.min(...running.map(({ writtenMs }) => writtenMs)) : -Infinity;
  }
}
