import type { Clock } from './clock.js';
import { Demand } from './demand.js';
import type { LeafmintError } from './errors.js';
import { countOf, type IdRange } from './ranges.js';
import { Refiller, type WaitLimits } from './refiller.js';
import { Shelf } from './shelf.js';
import { cancelled, type Waiter, type WaitOptions } from './waiters.js';

/** Stock is topped up to its target once it is down to this share of it. */
const LOW_SHARE = 0.75;
/** However low demand is, the next buffer is fetched once a tenth of the smallest one is used, as in Leaf. */
const UNUSED_SHARE = 0.9;
/** Of IDs that go stale, the target is what would be used in this share of their life. */
const LIFE_SHARE = 0.25;
/** A run counts as used once it is taken, so it is kept small enough not to blur the demand. */
const RUN_SHARE = 1 / 32;

export interface BufferPolicy extends WaitLimits {
  /** The target for stock is `windowsInStock` times what was used in the last `windowMs`. */
  readonly windowMs: number;
  readonly windowsInStock: number;
  /** While this is true, only a waiting caller or an empty stock starts a fetch. */
  isCrowded?(nowMs: number): boolean;
}

export interface Fetched<Range = IdRange> {
  ranges: Range[];
  /** They are dropped this long after they were asked for. By default, never. */
  keepMs?: number | undefined;
}

export interface Supplier<Range = IdRange> {
  /** Reserves IDs for this process alone. `wanted` is a wish: it may return more or fewer. */
  fetch(wanted: number): Promise<Fetched<Range>>;
  smallestFetch(): number;
  /** A limit on the target, whatever the demand. */
  mostAhead(): number;
}

/** A range, and the monotonic time at which it goes stale. */
export interface Run<Range = IdRange> {
  readonly range: Range;
  readonly staleAtMs: number;
}

interface Ask {
  least: number;
  most: number;
  sinceMs: number;
}

/**
 * A double buffer of reserved IDs, refilled ahead of need. Both the server and the SDK keep their IDs in one.
 *
 * An ID enters only when its fetch has returned it, and leaves in the same step that checks for it, with no
 * `await` between. So no ID is given out early or twice.
 *
 * Stock follows demand by one rule: its target is a multiple of what was used lately. Steady use is then covered
 * for that many windows, and a burst can claim no more than that multiple of itself.
 */
export class DoubleBuffer<Range extends IdRange = IdRange> {
  /** How long the IDs of the last fetch could be kept, once there has been one. */
  keepMs: number | undefined;
  private readonly shelf = new Shelf<Range>();
  private readonly refiller: Refiller<Ask, Range[]>;
  private demand: Demand;
  private leastStock = 0;
  /** About the most that the supplier gives at once, while it gives less than it is asked for. */
  private ration = Infinity;
  /** Half of each fetch is set aside for the oldest waiting call, so that smaller ones cannot starve it. */
  private setAside: { waiter: Waiter<Ask, Range[]>; count: number } | undefined;
  /** Nothing is fetched ahead until someone asks again. */
  private resting = true;
  private clearings = 0;

  constructor(
    private readonly clock: Clock,
    private readonly policy: BufferPolicy,
    private readonly supplier: Supplier<Range>,
  ) {
    this.demand = new Demand(policy.windowMs);
    this.refiller = new Refiller(
      clock,
      policy,
      () => this.refill(),
      () => this.resting || this.topUp(),
    );
  }

  /** How many IDs are in stock. */
  get size(): number {
    return this.shelf.size;
  }

  /** Why the last fetch failed, if it did. */
  get failure(): LeafmintError | undefined {
    return this.refiller.failure;
  }

  /** How full each buffer is, the current one first. */
  get levels(): { size: number; left: number }[] {
    return this.shelf.levels;
  }

  /** Takes as many IDs as there are, up to `most`, or none if there are fewer than `least`. It never waits. */
  tryTake(least: number, most: number): Range[] | undefined {
    const nowMs = this.dropStale();
    const free = this.freeFor(undefined);
    const taken = free >= least ? this.remove(Math.min(most, free), nowMs) : undefined;
    this.fetchIfLow(nowMs);
    return taken;
  }

  /** The same, but waits for `least` IDs. A call that gives up takes none. */
  async take(least: number, most: number, options?: WaitOptions): Promise<Range[]> {
    if (options?.signal?.aborted) throw cancelled(options.signal);
    return this.tryTake(least, most) ?? this.refiller.wait({ least, most, sinceMs: this.clock.monotonicMs() }, options);
  }

  /** Takes a few consecutive IDs, for a caller that counts through them by itself. It never waits. */
  tryTakeRun(): Run<Range> | undefined {
    const nowMs = this.dropStale();
    const { front } = this.shelf;
    const count = front ? Math.min(front.ids.consecutive, Math.ceil(front.ids.size * RUN_SHARE)) : 0;
    const [range] = this.remove(Math.min(count, this.freeFor(undefined)), nowMs);
    this.fetchIfLow(nowMs);
    return front && range && { range, staleAtMs: front.staleAtMs };
  }

  /** Puts the unused end of a run back in front. The caller must have let go of it. */
  putBack({ range, staleAtMs }: Run<Range>): void {
    if (range.count === 0 || this.refiller.closed) return;
    this.shelf.putInFront(range, staleAtMs);
    this.demand.add(-range.count, this.clock.monotonicMs());
  }

  /** From now on, stock below `count` is low whatever the demand. Call `topUp` now and then to keep it so. */
  keepAtLeast(count: number): void {
    this.leastStock = count;
  }

  /** Starts a fetch if stock is low, as every draw does. */
  topUp(): void {
    this.fetchIfLow(this.dropStale());
  }

  /** Drops the IDs that are too old, and returns the time by which it judged them. */
  dropStale(): number {
    const nowMs = this.clock.monotonicMs();
    this.shelf.dropStale(nowMs);
    return nowMs;
  }

  /** Drops the IDs in stock that `keep` leaves out. */
  retain(keep: (ranges: Range[]) => Range[]): void {
    this.shelf.retain(keep);
  }

  /** Drops the stock and any fetch under way, and fetches nothing more until someone asks. */
  clear(): void {
    this.shelf.retain(() => []);
    this.demand = new Demand(this.demand.windowMs);
    this.leastStock = 0;
    this.resting = true;
    this.clearings++;
  }

  /** Lets the next fetch go ahead at once, because the cause of the last failure may be gone. */
  retry(): void {
    this.refiller.retry();
  }

  /** Drops the stock and fails every waiting and later call. */
  close(error: LeafmintError): void {
    this.refiller.close(error);
    this.clear();
  }

  private target(nowMs: number): number {
    const forDemand = this.policy.windowsInStock * this.demand.recent(nowMs);
    return Math.max(this.leastStock / LOW_SHARE, Math.min(forDemand, this.supplier.mostAhead()));
  }

  private fetchIfLow(nowMs: number): void {
    this.resting = false;
    const lasting = this.shelf.lasting(nowMs);
    // A supplier that rations its IDs knows that they are scarce, so its rations are not piled up.
    const low = Math.min(LOW_SHARE * this.target(nowMs), UNUSED_SHARE * this.ration);
    if (lasting < this.leastStock || lasting <= Math.max(low, UNUSED_SHARE * this.supplier.smallestFetch())) {
      if (this.size === 0 || !this.policy.isCrowded?.(nowMs)) this.refiller.start();
    }
  }

  private async refill(): Promise<void> {
    if (this.resting && this.refiller.waiters.size === 0) return;
    const { clearings } = this;
    const askedMs = this.clock.monotonicMs();
    const wanted = this.wanted(askedMs);
    const { ranges, keepMs = Infinity } = await this.supplier.fetch(wanted).catch((error: unknown) => {
      // The oldest call may never get its fill now, so it must not hold up those that the stock can serve.
      this.setAside = undefined;
      this.serveWaiters();
      throw error;
    });
    if (clearings !== this.clearings) return;

    const count = countOf(ranges);
    this.shelf.add(ranges, askedMs, keepMs);
    this.keepMs = keepMs;
    this.ration = count >= wanted ? Infinity : Math.max(count, this.ration < Infinity ? this.ration / 2 : 0);
    const { windowMs, windowsInStock } = this.policy;
    this.demand.windowMs = Math.max(1, Math.min(windowMs, (LIFE_SHARE * keepMs) / windowsInStock));
    this.setAsideHalfOf(count);
    this.serveWaiters();
    // Another such fetch would not add to the stock either.
    if (count === 0 || askedMs + keepMs / 2 <= this.clock.monotonicMs()) this.resting = true;
  }

  private wanted(nowMs: number): number {
    let needed = 0;
    for (const { ask } of this.refiller.waiters) needed += ask.most;
    // A fetch that fails may still use up its range, so after a failure only waiting callers are fetched for.
    const ahead = this.failure ? 0 : this.target(nowMs);
    return Math.max(this.supplier.smallestFetch(), Math.ceil(needed + ahead - this.shelf.lasting(nowMs)));
  }

  private setAsideHalfOf(fetched: number): void {
    const waiter = this.refiller.waiters.oldest;
    const before = waiter === this.setAside?.waiter ? (this.setAside?.count ?? 0) : 0;
    this.setAside = waiter && { waiter, count: before + Math.ceil(fetched / 2) };
  }

  /** How many IDs a waiting call may take, or with no waiter a call that has just come. */
  private freeFor(waiter: Waiter<Ask, Range[]> | undefined): number {
    if (this.setAside && this.setAside.waiter !== this.refiller.waiters.oldest) this.setAside = undefined;
    if (!this.setAside || this.setAside.waiter === waiter) return this.size;
    return Math.max(0, this.size - this.setAside.count);
  }

  private serveWaiters(): void {
    const nowMs = this.clock.monotonicMs();
    for (const waiter of this.refiller.waiters) {
      // Age is judged as of the call, so a slow fetch still serves those who waited for it.
      this.shelf.dropStale(waiter.ask.sinceMs);
      const free = this.freeFor(waiter);
      if (free === 0) break;
      if (free >= waiter.ask.least) waiter.resolve(this.remove(Math.min(waiter.ask.most, free), nowMs));
    }
  }

  private remove(count: number, nowMs: number): Range[] {
    this.demand.add(count, nowMs);
    return this.shelf.remove(count);
  }
}
