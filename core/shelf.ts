import { countOf, type IdRange, RangeQueue } from './ranges.js';

/** IDs stop counting as lasting this long before they go stale, or halfway there if that is later. */
const RENEWAL_LEAD_MS = 500;

interface Buffer<Range extends IdRange> {
  readonly ids: RangeQueue<Range>;
  readonly staleAtMs: number;
  readonly renewAtMs: number;
}

/** The IDs in stock, oldest first, each with the monotonic time at which it goes stale. */
export class Shelf<Range extends IdRange> {
  size = 0;
  private buffers: Buffer<Range>[] = [];
  private perishable = false;

  get front(): Buffer<Range> | undefined {
    return this.buffers[0];
  }

  /** How full the current buffer is, and then all that stands behind it. */
  get levels(): { size: number; left: number }[] {
    const [current, ...rest] = this.buffers.map(({ ids }) => ({ size: ids.size, left: ids.left }));
    if (!current) return [];
    const next = { size: rest.reduce((sum, { size }) => sum + size, 0), left: this.size - current.left };
    return rest.length > 0 ? [current, next] : [current];
  }

  /** How many IDs will stay fresh for long enough to be replaced in time. */
  lasting(nowMs: number): number {
    if (!this.perishable) return this.size;
    return this.buffers.reduce((sum, { ids, renewAtMs }) => (renewAtMs > nowMs ? sum + ids.left : sum), 0);
  }

  add(ranges: Range[], askedMs: number, keepMs: number): void {
    const staleAtMs = askedMs + keepMs;
    this.buffers.push(...this.admit(ranges, staleAtMs, staleAtMs - Math.min(RENEWAL_LEAD_MS, keepMs / 2)));
  }

  putInFront(range: Range, staleAtMs: number): void {
    this.buffers.unshift(...this.admit([range], staleAtMs, staleAtMs - RENEWAL_LEAD_MS));
  }

  /** `count` must be at most `size`. */
  remove(count: number): Range[] {
    const taken: Range[] = [];
    this.size -= count;
    for (let wanted = count, ids = this.front?.ids; ids && wanted > 0; ids = this.front?.ids) {
      const part = Math.min(wanted, ids.left);
      ids.take(part, taken);
      wanted -= part;
      if (ids.left === 0) this.buffers.shift();
    }
    return taken;
  }

  /** Drops the IDs that `keep` leaves out. */
  retain(keep: (ranges: Range[]) => Range[]): void {
    this.size = 0;
    this.buffers = this.buffers.flatMap(({ ids, staleAtMs, renewAtMs }) =>
      this.admit(keep(ids.take(ids.left)), staleAtMs, renewAtMs),
    );
  }

  dropStale(nowMs: number): void {
    if (!this.perishable || this.buffers.every(({ staleAtMs }) => staleAtMs >= nowMs)) return;
    this.buffers = this.buffers.filter(({ staleAtMs }) => staleAtMs >= nowMs);
    this.size = this.buffers.reduce((sum, { ids }) => sum + ids.left, 0);
  }

  /** Counts the ranges in, and returns their buffer unless it would be empty. */
  private admit(ranges: Range[], staleAtMs: number, renewAtMs: number): Buffer<Range>[] {
    const count = countOf(ranges);
    this.size += count;
    this.perishable ||= staleAtMs < Infinity;
    return count > 0 ? [{ ids: new RangeQueue(ranges.filter((range) => range.count > 0)), staleAtMs, renewAtMs }] : [];
  }
}
