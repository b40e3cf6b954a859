import type { Clock } from '../../../core/clock.js';
import type { LeafmintError } from '../../../core/errors.js';
import { type IdRange, RangeQueue } from '../../../core/ranges.js';
import { Refiller } from '../../../core/refiller.js';
import { MAX_BATCH } from '../../../core/requests.js';
import type { Waiter, WaitOptions } from '../../../core/waiters.js';
import { type LeaseOptions, WAIT_LIMITS } from '../allocator.js';
import type { ActiveKey, KeyAllocator } from './active-key.js';

interface Ask {
  least: number;
  most: number;
}

/**
 * A strict key: there is no stock, and callers that wait together share one increment.
 *
 * The batch is sealed before the increment is sent. So each caller's IDs are reserved after its request began,
 * which puts them above every ID that any node had returned by then.
 */
export class StrictAllocator implements KeyAllocator {
  readonly levels = [];
  private readonly refiller: Refiller<Ask, IdRange[]>;
  private everRead = false;

  constructor(
    private readonly key: ActiveKey,
    clock: Clock,
  ) {
    this.refiller = new Refiller(clock, WAIT_LIMITS, () => this.serveBatch());
  }

  tryTake(): undefined {
    return undefined;
  }

  take(count: number, options: WaitOptions): Promise<IdRange[]> {
    return this.refiller.wait({ least: count, most: count }, options);
  }

  lease(most: number, options: LeaseOptions): Promise<IdRange[]> {
    return this.refiller.wait({ least: 1, most: options.immediate ? Math.min(most, MAX_BATCH) : 1 }, options);
  }

  warm(): Promise<unknown> {
    return this.key.refresh();
  }

  changed(): void {
    this.refiller.retry();
  }

  close(error: LeafmintError): void {
    this.refiller.close(error);
  }

  private async serveBatch(): Promise<void> {
    // Polling keeps the key fresh enough, except at the start and before telling a caller that it is used up.
    if (!this.everRead || this.key.left < MAX_BATCH) await this.key.refresh();
    this.everRead = true;

    let batch = new Map<Waiter<Ask, IdRange[]>, number>();
    const ranges = await this.key.reserve((left) => {
      batch = this.seal(left);
      return [...batch.values()].reduce((sum, count) => sum + count, 0);
    });
    const ids = new RangeQueue(ranges);
    for (const [waiter, count] of batch) {
      if (ids.left >= count) waiter.resolve(ids.take(count));
    }
  }

  /** Decides how many IDs each waiting caller gets from the next increment. */
  private seal(left: number): Map<Waiter<Ask, IdRange[]>, number> {
    const batch = new Map<Waiter<Ask, IdRange[]>, number>();
    let room = left;
    for (const waiter of this.refiller.waiters) {
      const { least, most } = waiter.ask;
      if (least > left) waiter.reject(this.key.usedUp());
      if (least > room) continue;
      const count = Math.min(most, room);
      batch.set(waiter, count);
      room -= count;
    }
    return batch;
  }
}
