import { type IdRange, lastOf } from '../../../core/ranges.js';
import type { Report } from '../events.js';
import type { CounterStore, KeyRecord } from './counter-store.js';
import { floorOf } from './key-rules.js';
import type { Ledger } from './ledger.js';

/**
 * Counters with no witness. A range is ours once the store has confirmed the claim, because a counter only rises.
 *
 * If the store breaks that promise, all that a node can do is notice a range below its own last one, and halt the
 * key for every node.
 */
export class LoneLedger implements Ledger {
  private readonly lastReserved = new Map<string, bigint>();
  /** Keys seen going back whose halt the store has not yet confirmed. */
  private readonly toHalt = new Set<string>();

  constructor(
    private readonly counters: CounterStore,
    private readonly report: Report,
  ) {}

  async reserve(key: KeyRecord, count: number): Promise<IdRange | undefined> {
    const last = this.lastReserved.get(key.name) ?? 0n;
    if (!this.toHalt.has(key.name)) {
      const start = await this.counters.claim(key.name, count);
      if (start === undefined) return undefined;
      if (start > last && start > floorOf(key)) {
        const range = { start, count };
        this.lastReserved.set(key.name, lastOf(range));
        return range;
      }
      this.toHalt.add(key.name);
      this.report({ type: 'key-halted', key: key.name });
    }
    await this.counters.update(key.name, { halted: true });
    await this.counters.raise(key.name, last);
    this.toHalt.delete(key.name);
    return undefined;
  }

  raise(key: KeyRecord, to: bigint): Promise<void> {
    return this.counters.raise(key.name, to);
  }

  async checkForm(): Promise<void> {
    // With no witness, nothing outlives a key that the store has lost.
  }
}
