import { type Clock, sleep } from '../../../core/clock.js';
import type { LeafmintError } from '../../../core/errors.js';
import { Refiller } from '../../../core/refiller.js';
import type { Waiter, WaitOptions } from '../../../core/waiters.js';
import { WAIT_LIMITS } from '../allocator.js';
import type { KeyRecord } from './key.js';
import type { KeyStore } from './key-store.js';

export const MAX_NAMES_PER_READ = 1_000;
const PAUSE_AFTER_MISS_MS = 10;

/**
 * Reads keys with one query at a time, shared by all who wait. So answers arrive in the order they were true,
 * and a flood of unknown keys costs the store at most 100 queries a second, with no cache to go stale.
 */
export class KeyReader {
  private readonly refiller: Refiller<string, KeyRecord | undefined>;

  constructor(
    private readonly keys: KeyStore,
    private readonly clock: Clock,
    maxWaiters: number,
  ) {
    this.refiller = new Refiller(clock, { ...WAIT_LIMITS, maxWaiters }, () => this.readBatch());
  }

  read(name: string, options?: WaitOptions): Promise<KeyRecord | undefined> {
    return this.refiller.wait(name, options);
  }

  close(error: LeafmintError): void {
    this.refiller.close(error);
  }

  private async readBatch(): Promise<void> {
    const names = new Set<string>();
    const batch: Waiter<string, KeyRecord | undefined>[] = [];
    for (const waiter of this.refiller.waiters) {
      if (names.size === MAX_NAMES_PER_READ) break;
      names.add(waiter.ask);
      batch.push(waiter);
    }
    if (names.size === 0) return;
    const found = new Map((await this.keys.read([...names])).map((key) => [key.name, key]));
    for (const waiter of batch) waiter.resolve(found.get(waiter.ask));
    if (found.size < names.size) await sleep(this.clock, PAUSE_AFTER_MISS_MS);
  }
}
