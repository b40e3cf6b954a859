import type { Clock } from '../../../core/clock.js';
import { LeafmintError } from '../../../core/errors.js';
import { countOf, type IdRange } from '../../../core/ranges.js';
import { Waiters, type WaitOptions } from '../../../core/waiters.js';
import { type Allocator, WAIT_LIMITS } from '../allocator.js';
import type { Layout } from './layout.js';
import type { Reservation } from './reservation.js';
import { MAX_LEAD_MS } from './terms.js';

/** Large requests leave this share of the lead alone, so that small ones always find room. */
const SPARED_SHARE = 0.2;
/** A lease waits for this much time's worth of IDs, so that a busy client is not sent a trickle of small ones. */
const SMALLEST_LEASE_MS = 20;

interface Ask {
  least: number;
  most: number;
  /** A request may need more IDs than the lead holds, so it gathers them as time passes. */
  ranges: IdRange[];
  gathered: number;
}

/**
 * The Snowflake generator. Its cursor, a tick and a sequence number, only moves forward, and gives out only ticks
 * that lie wholly inside the reservation's grant. No other process has those ticks for this worker ID.
 */
export class Snowflake implements Allocator {
  private worker = -1;
  private tick = -1;
  private sequence = 0;
  /** No ID carries this time or a later one. */
  private usedUntilMs = 0;
  private readonly waiters: Waiters<Ask, IdRange[]>;
  private cancelTimer: (() => void) | undefined;
  private closedWith: LeafmintError | undefined;

  constructor(
    readonly layout: Layout,
    readonly datacenter: number,
    readonly reservation: Reservation,
    private readonly clock: Clock,
  ) {
    this.waiters = new Waiters(clock, WAIT_LIMITS.maxWaiters);
  }

  /** How long IDs can still be issued if the store never answers again. */
  get headroomMs(): number {
    const { grant, time } = this.reservation;
    return grant ? Math.max(0, this.layout.startOf(this.layout.tickAt(grant.untilMs)) - time.nowMs()) : 0;
  }

  get canIssue(): boolean {
    return this.headroomMs > 0 && !this.obstacle();
  }

  /** The layout has no more IDs, and never will. */
  get usedUp(): boolean {
    return this.layout.hasRunOut(this.reservation.time.nowMs()) || this.tick >= this.layout.ticks;
  }

  /** Why waiting for IDs is no use, if it is not. */
  obstacle(): LeafmintError | undefined {
    if (this.closedWith) return this.closedWith;
    const nowTick = this.layout.tickAt(this.reservation.time.nowMs());
    if (nowTick < 0) return new LeafmintError('FAILED_PRECONDITION', "the clock is before the layout's epoch");
    if (this.usedUp) {
      return new LeafmintError('OUT_OF_RANGE', "the layout's timestamp bits are used up");
    }
    return this.headroomMs > 0 ? undefined : this.reservation.health.failure;
  }

  tryTake(count: number): IdRange[] | undefined {
    return this.advanceAheadOfQueue(count, count);
  }

  take(count: number, options: WaitOptions): Promise<IdRange[]> {
    return this.gather(count, count, options);
  }

  lease(most: number, options: WaitOptions): Promise<IdRange[]> {
    return this.gather(Math.min(most, Math.ceil(this.idsIn(SMALLEST_LEASE_MS))), most, options);
  }

  async close(error: LeafmintError): Promise<void> {
    this.closedWith = error;
    this.cancelTimer?.();
    this.waiters.rejectAll(error);
    await this.reservation.release(this.usedUntilMs);
  }

  /** Takes as many IDs as there is room for, up to `most`, or none if that is fewer than `least`. */
  private advance(least: number, most: number, requestSize: number): IdRange[] | undefined {
    const { layout } = this;
    const { grant, time } = this.reservation;
    if (!grant || this.closedWith) return undefined;
    const nowMs = time.nowMs();

    let firstTick = Math.max(layout.tickAt(nowMs), layout.tickAt(grant.fromMs - 1) + 1, 0);
    // Under a lower worker ID, the rest of the current tick would sort below IDs already issued.
    if (grant.worker !== this.worker) firstTick = Math.max(firstTick, this.tick + 1);
    if (this.tick < firstTick) {
      this.worker = grant.worker;
      this.tick = firstTick;
      // A random start keeps `id % n` even at low rates. It costs no capacity: the cursor runs on into the next tick.
      this.sequence = Math.floor(this.clock.random() * layout.idsPerTick);
    }

    const leadMs = Math.max(MAX_LEAD_MS, layout.spec.tickMs);
    const spared = this.isSmall(requestSize) ? 0 : Math.floor(this.idsIn(leadMs) * SPARED_SHARE);
    const room = Math.min(
      this.idsBefore(layout.tickAt(nowMs + leadMs) + 1) - spared,
      this.idsBefore(Math.min(layout.tickAt(grant.untilMs), layout.ticks)),
    );
    if (room < least) return undefined;

    const ranges: IdRange[] = [];
    for (let wanted = Math.min(most, room); wanted > 0; ) {
      const count = Math.min(wanted, layout.idsPerTick - this.sequence);
      ranges.push({ start: layout.encode(this.tick, this.datacenter, this.worker, this.sequence), count });
      this.usedUntilMs = layout.startOf(this.tick + 1);
      wanted -= count;
      this.sequence += count;
      if (this.sequence === layout.idsPerTick) {
        this.tick++;
        this.sequence = 0;
      }
    }
    return ranges;
  }

  /** Only a small request may go ahead of those that are waiting. */
  private advanceAheadOfQueue(least: number, most: number): IdRange[] | undefined {
    return this.waiters.size === 0 || this.isSmall(most) ? this.advance(least, most, most) : undefined;
  }

  /** How many IDs lie between the cursor and the start of the tick. */
  private idsBefore(tick: number): number {
    return (tick - this.tick) * this.layout.idsPerTick - this.sequence;
  }

  private idsIn(durationMs: number): number {
    return (durationMs / this.layout.spec.tickMs) * this.layout.idsPerTick;
  }

  private isSmall(count: number): boolean {
    return count === 1 || count <= this.layout.idsPerTick / 4;
  }

  private gather(least: number, most: number, options: WaitOptions): Promise<IdRange[]> {
    const ready = this.advanceAheadOfQueue(least, most);
    if (ready) return Promise.resolve(ready);
    const obstacle = this.obstacle();
    if (obstacle) return Promise.reject(obstacle);
    this.cancelTimer ??= this.clock.after(1, () => this.serveWaiters());
    return this.waiters.wait({ least, most, ranges: [], gathered: 0 }, options);
  }

  private serveWaiters(): void {
    for (const waiter of this.waiters) {
      const { ask } = waiter;
      const ranges = this.advance(1, ask.most - ask.gathered, ask.most) ?? [];
      for (const range of ranges) ask.ranges.push(range);
      ask.gathered += countOf(ranges);
      if (ask.gathered >= ask.least) waiter.resolve(ask.ranges);
    }
    const obstacle = this.obstacle();
    if (obstacle) this.waiters.rejectAll(obstacle);
    this.cancelTimer = this.waiters.size > 0 ? this.clock.after(1, () => this.serveWaiters()) : undefined;
  }
}
