import type { Clock } from '../../../core/clock.js';
import { type BufferPolicy, DoubleBuffer, type Fetched } from '../../../core/double-buffer.js';
import type { LeafmintError } from '../../../core/errors.js';
import type { IdRange } from '../../../core/ranges.js';
import type { WaitOptions } from '../../../core/waiters.js';
import { WAIT_LIMITS } from '../allocator.js';
import type { ActiveKey, KeyAllocator } from './active-key.js';
import { portionOf } from './key-rules.js';

/** Thousands of keys can run low at once. Their fetches would time out in the stores' queues, and starve the rest. */
const MAX_FETCHES_AHEAD = 32;
/** They also still have stock, so after a first burst they are spread out, and leave the processor to the callers. */
const FETCH_EVERY_MS = 4;
const BURST_MS = 1_000;

/** Ten minutes of stock. One for a node. */
export class FetchPolicy implements BufferPolicy {
  readonly graceMs = WAIT_LIMITS.graceMs;
  readonly maxWaiters = WAIT_LIMITS.maxWaiters;
  readonly windowMs = 60_000;
  readonly windowsInStock = 10;
  private underWay = 0;
  /** When the fetches so far would have ended, had they kept the pace. */
  private pacedUntilMs = 0;

  isCrowded(nowMs: number): boolean {
    return this.underWay >= MAX_FETCHES_AHEAD || this.pacedUntilMs - nowMs >= BURST_MS;
  }

  track<Answer>(fetch: Promise<Answer>, nowMs: number): Promise<Answer> {
    this.pacedUntilMs = Math.min(
      Math.max(this.pacedUntilMs, nowMs) + FETCH_EVERY_MS,
      nowMs + BURST_MS + FETCH_EVERY_MS,
    );
    this.underWay++;
    return fetch.finally(() => this.underWay--);
  }
}

/** A plain key: IDs come from a double buffer that is refilled ahead of need. */
export class BufferedAllocator implements KeyAllocator {
  private readonly stock: DoubleBuffer;

  constructor(
    private readonly key: ActiveKey,
    clock: Clock,
    policy: FetchPolicy,
  ) {
    this.stock = new DoubleBuffer(clock, policy, {
      fetch: (wanted) => policy.track(this.fetch(wanted), clock.monotonicMs()),
      smallestFetch: () => key.record.step,
      mostAhead: () => this.portion(),
    });
  }

  get levels(): KeyAllocator['levels'] {
    return this.stock.levels;
  }

  tryTake(count: number): IdRange[] | undefined {
    return this.stock.tryTake(count, count);
  }

  take(count: number, options: WaitOptions): Promise<IdRange[]> {
    return this.stock.take(count, count, options);
  }

  lease(most: number, options: WaitOptions): Promise<IdRange[]> {
    return this.stock.take(1, Math.min(most, this.portion()), options);
  }

  warm(): Promise<unknown> {
    return this.stock.take(1, 0);
  }

  changed(): void {
    this.stock.retain((ranges) => this.key.usable(ranges));
    this.stock.retry();
  }

  close(error: LeafmintError): void {
    this.stock.close(error);
  }

  /** The most that one process should hold, since it is lost when that process ends. */
  private portion(): number {
    return portionOf(this.key.record, this.key.left + this.stock.size);
  }

  private async fetch(wanted: number): Promise<Fetched> {
    await this.key.refresh();
    const ranges = await this.key.reserve((left) => {
      const { record } = this.key;
      if (left === 0) throw this.key.usedUp();
      return Math.min(Math.max(wanted, record.step), portionOf(record, left), left);
    });
    // Midnight may have passed meanwhile.
    return { ranges: this.key.usable(ranges) };
  }
}
