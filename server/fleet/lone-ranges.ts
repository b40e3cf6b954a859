import { type IdRange, lastOf } from '../../core/ranges.js';
import type { KeyRecord } from '../ids/segment/key.js';
import { floorOf } from '../ids/segment/key-rules.js';
import type { Counters } from './store.js';

/**
 * Counters with no witness. A range is this process's once the store has confirmed the claim, as a counter only rises.
 *
 * If the store breaks that promise, all that a process can do is notice a range below its own last one, and halt the
 * key for every server.
 */
export class LoneRanges {
  private readonly lastReserved = new Map<string, bigint>();
  /** Keys seen going back whose halt the store has not yet confirmed. */
  private readonly toHalt = new Set<string>();

  constructor(
    private readonly counters: Counters,
    private readonly halt: (name: string) => Promise<void>,
  ) {}

  /** Exactly `count` values. Undefined if they do not fit, or the key is no longer as given. */
  async reserve(key: KeyRecord, count: number, limit?: bigint): Promise<IdRange | undefined> {
    const last = this.lastReserved.get(key.name) ?? 0n;
    if (!this.toHalt.has(key.name)) {
      const start = await this.counters.claim(key.name, count, limit);
      if (start === undefined) return undefined;
      if (start > last && start > floorOf(key)) {
        const range = { start, count };
        this.lastReserved.set(key.name, lastOf(range));
        return range;
      }
      this.toHalt.add(key.name);
    }
    await this.halt(key.name);
    await this.counters.raise(key.name, last);
    this.toHalt.delete(key.name);
    return undefined;
  }
}
