import type { Clock } from '../../../core/clock.js';
import { LeafmintError } from '../../../core/errors.js';
import { countOf, type IdRange, type Ids, lastOf } from '../../../core/ranges.js';
import { quote } from '../../../core/requests.js';
import type { WaitOptions } from '../../../core/waiters.js';
import type { Allocator, LeaseOptions } from '../allocator.js';
import type { Report } from '../events.js';
import type { DateClock } from '../format/date-clock.js';
import { CurrentPeriod } from './current-period.js';
import type { KeyRecord } from './key.js';
import type { KeyReader } from './key-reader.js';
import { ceilingOf, floorOf, formOf, keyNotFound, keyRefused, refusalOf, regionOf } from './key-rules.js';
import type { KeyStore } from './key-store.js';
import { type Bounds, Numbering } from './numbering.js';
import { BLOCK, sameShare } from './region.js';
import type { WriteHealth } from './write-health.js';

const MAX_TRIES = 10;
/** A regional key's lease has a range for each block, so this bounds its size on the wire. */
const MAX_REGIONAL_LEASE = 1_000 * BLOCK;

export interface KeyContext {
  readonly clock: Clock;
  readonly dates: DateClock;
  readonly reader: KeyReader;
  readonly keys: KeyStore;
  readonly report: Report;
  readonly writes: WriteHealth;
}

/** How one kind of key gives out what its `ActiveKey` reserves. It deals in places: see `Numbering`. */
export interface KeyAllocator extends Allocator {
  /** How full each buffer is, the current one first. */
  readonly levels: { size: number; left: number }[];
  /** Gets ready to answer at once, without using up an ID. */
  warm(): Promise<unknown>;
  /** The stored key was changed, or a new period has begun. */
  changed(): void;
  close(error: LeafmintError): void;
}

/** A key that this node serves: its latest stored state, and the one way in which ranges of it are reserved. */
export class ActiveKey implements Allocator {
  allocator!: KeyAllocator;
  numbering!: Numbering;
  /** Only for a key that resets. */
  period: CurrentPeriod | undefined;
  /** How many IDs this node has given out. */
  issued = 0;
  /** Why nothing may be issued now, not even from stock. */
  refusal: LeafmintError | undefined;
  /** The refusal, if any, is an operator's choice. */
  disabled = false;
  /** The latest that was read, even of settings that were refused. */
  private revision = 0;
  private reserved = false;
  private counted: { record: KeyRecord; left: number } | undefined;

  constructor(
    public record: KeyRecord,
    private readonly context: KeyContext,
    private readonly makeAllocator: (key: ActiveKey) => KeyAllocator,
  ) {
    this.build();
  }

  /** How many IDs are not yet reserved: in this region's share, and in this period. */
  get left(): number {
    // Every draw asks.
    if (this.counted?.record !== this.record) {
      this.counted = { record: this.record, left: this.numbering.left(this.boundsAt(), this.record.assigned) };
    }
    return this.counted.left;
  }

  /** Why its latest reservation failed, if the stores were the cause. */
  get failure(): LeafmintError | undefined {
    return this.context.writes.failureOf(this.record.name);
  }

  tryTake(count: number): Ids[] | undefined {
    const places = this.refusal || this.period?.lasts === false ? undefined : this.allocator.tryTake(count);
    if (!places) return undefined;
    this.issued += count;
    return this.numbering.idsAt(places);
  }

  take(count: number, options: WaitOptions): Promise<Ids[]> {
    return this.draw((allocator) => allocator.take(count, options));
  }

  lease(most: number, options: LeaseOptions): Promise<Ids[]> {
    const count = this.numbering.share.region ? Math.min(most, MAX_REGIONAL_LEASE) : most;
    return this.draw((allocator) => allocator.lease(count, options));
  }

  /** The part of some stock that may still be issued. */
  usable(stock: IdRange[]): IdRange[] {
    return this.numbering.within(this.boundsAt(), stock);
  }

  usedUp(): LeafmintError {
    const { record, period } = this;
    const { ceiling } = this.boundsAt();
    const which = period && ceiling < ceilingOf(record) ? ` ${period.describe()}` : `: its last is ${ceiling}`;
    return new LeafmintError('OUT_OF_RANGE', `key ${quote(record.name)} has too few IDs left${which}`);
  }

  /** Reads the key again, and takes on whatever has changed. */
  async refresh(): Promise<void> {
    const before = this.record;
    const { keys } = this.context;
    let record = await this.context.reader.read(before.name);
    // A restore must not undo a change that this node has seen, not even for the time until it is mended.
    if (record && record.revision < this.revision) [record] = await keys.mend([before.name]);
    this.revision = record?.revision ?? this.revision;
    this.disabled = record?.disabled ?? false;
    const wasRefused = this.refusal !== undefined;
    const changed = record && changeOfKind(this.record, record);
    // Before its first reservation, the key may have been read from a damaged row that the witness has now put right.
    const unforgiven = this.reserved ? changed : undefined;
    this.refusal = record ? (refusalOf(record, keys.region) ?? unforgiven) : keyNotFound(before.name);
    if (!record || this.refusal) return;
    const boundsMoved = record.max !== this.record.max || record.floor !== this.record.floor;
    this.record = record;
    if (changed || !sameShare(regionOf(record, keys.region), this.numbering.share.region)) this.build();
    if (wasRefused || boundsMoved) this.allocator.changed();
  }

  /**
   * Reserves as many places as `plan` asks for, given how many are left; none, if it asks for none.
   * A failure loses whatever the stores may have reserved: that is a gap, never a repeat.
   */
  async reserve(plan: (left: number) => number): Promise<IdRange[]> {
    const { clock, dates, report } = this.context;
    const { name } = this.record;
    const startedMs = clock.monotonicMs();
    try {
      for (let tries = 0; tries < MAX_TRIES; tries++) {
        if (this.period) await this.turn(this.period);
        // To turn the counter is to use up every earlier date, so the clocks are asked first.
        if (this.period && this.record.assigned < this.period.base) this.follow(this.period, await dates.confirm());
        if (this.refusal) throw this.refusal;
        const count = plan(this.left);
        if (count === 0) return [];
        const places = await this.claim(count);
        if (places.length > 0) {
          report({ type: 'refilled', key: name, count: countOf(places), tookMs: clock.monotonicMs() - startedMs });
          return places;
        }
        await this.refresh();
      }
      throw new LeafmintError('UNAVAILABLE', `the store kept refusing to advance key ${quote(name)}`);
    } catch (error) {
      report({ type: 'refill-failed', key: name, error: LeafmintError.from(error) });
      throw error;
    }
  }

  /** `count` places of one period, or fewer if the key has changed. Only a region's blocks need more than one round. */
  private async claim(count: number): Promise<IdRange[]> {
    const { keys, writes } = this.context;
    const { numbering } = this;
    const { name } = this.record;
    const bounds = this.boundsAt();
    const places: IdRange[] = [];
    for (let round = 0, missing = count; round < MAX_TRIES && missing > 0; round++) {
      const { from, span } = numbering.claimFor(bounds, this.record.assigned, missing);
      if (span <= 0) break;
      if (from > this.record.assigned) {
        await writes.track(name, keys.raise(name, from));
        this.record = { ...this.record, assigned: from };
      }
      const values = await writes.track(name, keys.reserve(this.record, span, this.period && bounds.ceiling));
      if (!values) break;
      this.reserved = true;
      this.record = { ...this.record, assigned: lastOf(values) };
      places.push(...numbering.placesOf(bounds, values));
      missing = count - countOf(places);
    }
    return numbering.within(this.boundsAt(bounds.base), places);
  }

  private async draw(take: (allocator: KeyAllocator) => Promise<Ids[]>): Promise<Ids[]> {
    if (this.period?.lasts === false && !this.refusal) await this.turn(this.period);
    if (this.refusal) throw this.refusal;
    const { allocator, numbering } = this;
    try {
      const places = await take(allocator);
      this.issued += countOf(places);
      return numbering.idsAt(places);
    } catch (error) {
      if (allocator === this.allocator) throw error;
      return this.draw(take);
    }
  }

  private async turn(period: CurrentPeriod): Promise<void> {
    const { dates } = this.context;
    this.follow(period, dates.nowMs() || (await dates.confirm()));
  }

  private follow(period: CurrentPeriod, nowMs: number): void {
    const { base } = period;
    period.follow(this.record, nowMs);
    if (period.base === base) return;
    this.counted = undefined;
    this.allocator.changed();
  }

  /** Places mean something else under another numbering, so stock goes with its allocator, whose callers ask again. */
  private build(): void {
    const { record, context } = this;
    this.allocator?.close(new LeafmintError('UNAVAILABLE', `key ${quote(record.name)} has changed`));
    this.numbering = new Numbering(record, regionOf(record, context.keys.region));
    const { format } = this.numbering;
    this.period = format?.periods && new CurrentPeriod(format, format.periods, context.dates);
    this.counted = undefined;
    this.allocator = this.makeAllocator(this);
  }

  private boundsAt(base = this.period?.base ?? 0n): Bounds {
    return this.numbering.boundsOf(base, floorOf(this.record), ceilingOf(this.record));
  }
}

function changeOfKind(before: KeyRecord, after: KeyRecord): LeafmintError | undefined {
  if (before.kind.type === after.kind.type && formOf(before) === formOf(after)) return undefined;
  return keyRefused(
    after.name,
    'has had its strict, scramble or format settings changed, which must never happen: restore them',
  );
}
