import type { Clock } from './clock.js';
import type { LeafmintError } from './errors.js';
import { countOf, type IdRange, RangeQueue } from './ranges.js';
import { Refiller, type WaitLimits } from './refiller.js';
import { cancelled, type WaitOptions } from './waiters.js';

/** The next buffer is fetched once this share of the current one is used. */
const REFILL_AT_SHARE = 0.1;
/** A run counts as used once it is taken, so it is kept small enough not to blur that share or the rate. */
const RUN_SHARE = 1 / 32;

export interface BufferPolicy extends WaitLimits {
  /** A fetch asks for enough to last this long at the rate seen since the fetch before. */
  coverMs: number;
  /** ... but for at most this many times what was used since then, so that one burst does not pass for a rate. */
  maxGrowth: number;
  /** IDs are dropped this long after they were asked for. */
  shelfLifeMs?: number;
  /** While this is true, only a waiting caller starts a fetch. */
  readonly crowded?: boolean;
}

/** Reserves IDs for this process alone. `wanted` is a wish: it may return more or fewer. */
export type FetchRanges = (wanted: number) => Promise<IdRange[]>;

/** Consecutive IDs, and the monotonic time at which their shelf life ends. */
export interface Run extends IdRange {
  readonly staleAtMs: number;
}

interface Buffer {
  ids: RangeQueue;
  staleAtMs: number;
}

/**
 * A double buffer of reserved IDs, refilled ahead of need. Both the server and the SDK keep their IDs in one.
 *
 * An ID enters only when its fetch has returned it, and leaves in the same step that checks for it, with no
 * `await` between. So no ID is given out early or twice.
 */
export class DoubleBuffer {
  /** How many IDs are in stock. */
  size = 0;
  /** The current buffer and the next. There are more only while a large request gathers its IDs. */
  private buffers: Buffer[] = [];
  private readonly refiller: Refiller<{ least: number; most: number; sinceMs: number }, IdRange[]>;
  private usedSinceFetch = 0;
  private lastFetchMs: number;
  private lastFetchWasProbe = false;

  constructor(
    private readonly clock: Clock,
    private readonly policy: BufferPolicy,
    private readonly fetchRanges: FetchRanges,
  ) {
    this.refiller = new Refiller(clock, policy, () => this.refill());
    this.lastFetchMs = clock.monotonicMs();
  }

  /** Why the last fetch failed, if it did. */
  get failure(): LeafmintError | undefined {
    return this.refiller.failure;
  }

  /** How full each buffer is, the current one first. */
  get levels(): { size: number; left: number }[] {
    return this.buffers.map(({ ids }) => ({ size: ids.size, left: ids.left }));
  }

  /** Takes as many IDs as there are, up to `most`, or none if there are fewer than `least`. It never waits. */
  tryTake(least: number, most: number): IdRange[] | undefined {
    this.dropStale();
    const taken = this.size >= least ? this.remove(most) : undefined;
    this.fetchAhead();
    return taken;
  }

  /** The same, but waits for `least` IDs. A call that gives up takes none. */
  async take(least: number, most: number, options?: WaitOptions): Promise<IdRange[]> {
    if (options?.signal?.aborted) throw cancelled(options.signal);
    return this.tryTake(least, most) ?? this.refiller.wait({ least, most, sinceMs: this.clock.monotonicMs() }, options);
  }

  /** Takes a few consecutive IDs, for a caller that counts through them by itself. It never waits. */
  tryTakeRun(): Run | undefined {
    this.dropStale();
    const current = this.buffers[0];
    const count = current ? Math.min(current.ids.consecutive, Math.ceil(current.ids.size * RUN_SHARE)) : 0;
    const [range] = this.remove(count);
    this.fetchAhead();
    return current && range && { start: range.start, count, staleAtMs: current.staleAtMs };
  }

  /** Puts the unused end of a run back in front. The caller must have let go of it. */
  putBack({ start, count, staleAtMs }: Run): void {
    if (count === 0 || this.refiller.closed) return;
    this.buffers.unshift({ ids: new RangeQueue([{ start, count }]), staleAtMs });
    this.size += count;
    this.usedSinceFetch = Math.max(0, this.usedSinceFetch - count);
  }

  /** Drops the IDs in stock that `keep` leaves out. */
  retain(keep: (ranges: IdRange[]) => IdRange[]): void {
    const buffers = this.buffers;
    this.buffers = [];
    this.size = 0;
    for (const { ids, staleAtMs } of buffers) this.add(keep(ids.take(ids.left)), staleAtMs);
  }

  /** Lets the next fetch go ahead at once, because the cause of the last failure may be gone. */
  retry(): void {
    this.refiller.retry();
  }

  /** Drops the stock and fails every waiting and later call. */
  close(error: LeafmintError): void {
    this.refiller.close(error);
    this.retain(() => []);
  }

  private fetchAhead(): void {
    if (this.needsRefill() && !this.policy.crowded) this.refiller.start();
  }

  private needsRefill(): boolean {
    const current = this.buffers[0]?.ids;
    if (!current || this.lastFetchWasProbe) return true;
    return this.buffers.length === 1 && current.size - current.left >= current.size * REFILL_AT_SHARE;
  }

  private async refill(): Promise<void> {
    const askedMs = this.clock.monotonicMs();
    const used = this.usedSinceFetch;
    // A fetch that fails may still use up its range, so after a failure only waiting callers are fetched for.
    const probe = this.failure !== undefined;
    const ahead = probe ? 0 : used * Math.min(this.policy.maxGrowth, this.coverFactor(askedMs));
    const ranges = await this.fetchRanges(Math.max(1, Math.ceil(this.shortfall() + ahead)));
    if (this.refiller.closed) return;

    this.lastFetchWasProbe = probe;
    if (!probe) {
      this.usedSinceFetch = Math.max(0, this.usedSinceFetch - used);
      this.lastFetchMs = askedMs;
    }
    this.add(ranges, askedMs + (this.policy.shelfLifeMs ?? Infinity));
    for (const waiter of this.refiller.waiters) {
      // Age is judged as of the call, so a slow fetch still serves those who waited for it.
      this.dropStale(waiter.ask.sinceMs);
      if (this.size === 0) break;
      if (this.size >= waiter.ask.least) waiter.resolve(this.remove(waiter.ask.most));
    }
  }

  private coverFactor(nowMs: number): number {
    return this.policy.coverMs / Math.max(1, nowMs - this.lastFetchMs);
  }

  private shortfall(): number {
    let wanted = 0;
    for (const { ask } of this.refiller.waiters) wanted += ask.most;
    return Math.max(0, wanted - this.size);
  }

  private add(ranges: IdRange[], staleAtMs: number): void {
    const count = countOf(ranges);
    if (count > 0) this.buffers.push({ ids: new RangeQueue(ranges.filter((range) => range.count > 0)), staleAtMs });
    this.size += count;
  }

  private remove(most: number): IdRange[] {
    const taken: IdRange[] = [];
    let wanted = Math.min(most, this.size);
    this.size -= wanted;
    this.usedSinceFetch += wanted;
    for (let ids = this.buffers[0]?.ids; ids && wanted > 0; ids = this.buffers[0]?.ids) {
      const part = Math.min(wanted, ids.left);
      ids.take(part, taken);
      wanted -= part;
      if (ids.left === 0) this.buffers.shift();
    }
    return taken;
  }

  private dropStale(asOfMs?: number): void {
    if (this.policy.shelfLifeMs === undefined) return;
    const nowMs = asOfMs ?? this.clock.monotonicMs();
    for (let oldest = this.buffers[0]; oldest && oldest.staleAtMs <= nowMs; oldest = this.buffers[0]) {
      this.size -= oldest.ids.left;
      this.buffers.shift();
    }
  }
}
