import { createHmac } from 'node:crypto';
import { greaterOf, type IdRange, type Ids, isList, lastOf } from '../../../core/ranges.js';
import { Format } from '../format/format.js';
import type { KeySettings, ScrambleSettings } from './key.js';
import { type Domain, Permutation } from './permutation.js';
import { BLOCK, type Region, Share } from './region.js';

/** Keeps the size of a claim exact in every store. */
const MAX_SPAN = 2n ** 48n;
/** Of 2^64. The golden ratio has digits that look random in every base. */
const SAMPLE_SHARE = 0x9e3779b97f4a7c15n;

/** The counter values that a key may use for now: those of its share above `floor`, up to `ceiling`. */
export interface Bounds {
  /** Where the period's numbers start. 0 for a key with no reset. */
  readonly base: bigint;
  readonly floor: bigint;
  readonly ceiling: bigint;
}

/**
 * How a key's counter values become IDs. It does no I/O, and reads no clock.
 *
 * The counter runs over every value, and a region uses only those of its own blocks. Stock is kept as *places*:
 * the period's base plus a value's rank within the share. So a reservation stays one range, and a scrambled key has
 * a range to permute. Each step is one-to-one within a period and a share. With no region, a place is its value.
 */
export class Numbering {
  readonly format: Format | undefined;
  readonly share: Share;
  /** How many numbers a period has, if the key resets. */
  private readonly stride: bigint | undefined;
  private latest: { base: bigint; permutation: Permutation } | undefined;

  constructor(
    private readonly key: Pick<KeySettings, 'kind' | 'format'>,
    region: Region | undefined,
  ) {
    this.format = key.format ? Format.of(key.format) : undefined;
    this.share = new Share(region);
    this.stride = this.format?.periods && this.format.capacity;
  }

  /** Of a value or of a place. */
  baseOf(value: bigint): bigint {
    return this.stride ? value - (value % this.stride) : 0n;
  }

  /** Narrows a key's own floor and ceiling to the period at `base`, whose first value only marks the turn. */
  boundsOf(base: bigint, floor: bigint, ceiling: bigint): Bounds {
    const last = this.stride ? base + this.stride - 1n : ceiling;
    return { base, floor: greaterOf(floor, base), ceiling: last < ceiling ? last : ceiling };
  }

  /** How many IDs there are above `assigned`. It is exact whenever it is small enough to limit a fetch. */
  left(bounds: Bounds, assigned: bigint): number {
    const { base, ceiling } = bounds;
    const from = this.startOf(bounds, assigned);
    return from < ceiling ? Number(this.placeAfter(base, ceiling) - this.placeAfter(base, from)) : 0;
  }

  /**
   * How to reserve `count` IDs: raise the counter to `from`, and add `span` to it. That gives at most `count` wherever
   * the counter really stands, so a strict key wastes none. It may give fewer.
   */
  claimFor(bounds: Bounds, assigned: bigint, count: number): { from: bigint; span: number } {
    const { share } = this;
    const { base, ceiling } = bounds;
    let from = this.startOf(bounds, assigned);
    if (count < BLOCK) from = base + share.valueAt(this.placeAfter(base, from) - base) - 1n;
    const span = BigInt(Math.floor(count / BLOCK)) * share.cycle + BigInt(count % BLOCK);
    return { from, span: Math.min(Number(span), Number(ceiling - from), Number(MAX_SPAN)) };
  }

  /** The places of those values that are the key's to use. */
  placesOf(bounds: Bounds, values: IdRange): IdRange[] {
    const [from, to] = [greaterOf(values.start - 1n, bounds.base), greaterOf(lastOf(values), bounds.base)];
    const start = this.placeAfter(bounds.base, from);
    return this.within(bounds, [{ start, count: Number(this.placeAfter(bounds.base, to) - start) }]);
  }

  /** The parts of the stock that lie within the bounds. */
  within({ base, floor, ceiling }: Bounds, stock: readonly IdRange[]): IdRange[] {
    if (floor >= ceiling) return [];
    const [from, to] = [this.placeAfter(base, floor), this.placeAfter(base, ceiling)];
    return stock.flatMap((range) => {
      const [start, end] = [greaterOf(range.start, from), lastOf(range) + 1n];
      const count = Number((end < to ? end : to) - start);
      return count > 0 ? [{ start, count }] : [];
    });
  }

  /** The IDs at these places. */
  idsAt(places: Ids[]): Ids[] {
    if (!this.share.region) return places;
    const ids: Ids[] = [];
    for (const part of places) {
      if (isList(part)) {
        ids.push(part.map((place) => this.idAt(place)));
        continue;
      }
      for (let done = 0; done < part.count; ) {
        const place = part.start + BigInt(done);
        const count = Math.min(part.count - done, BLOCK - (part.count > 1 ? this.intoBlock(place) : 0));
        ids.push({ start: this.idAt(place), count });
        done += count;
      }
    }
    return ids;
  }

  /** For a formatted key: a number that looks like its IDs at this time. It gives nothing of a secret away. */
  sample(floor: bigint, nowMs: number): bigint {
    const { periods, capacity, first, last } = this.format as Format;
    const base = BigInt(periods?.current(nowMs) ?? 0) * capacity;
    const sequence = this.key.kind.type === 'scrambled' ? (capacity * SAMPLE_SHARE) >> 64n : 0n;
    const id = this.idAt(this.placeAfter(base, greaterOf(base + sequence, periods ? 0n : floor)));
    return id < first ? first : id > last ? last : id;
  }

  /** For a scrambled key: the permutation of all places in the period of this one. */
  permutationAt(place: bigint): Permutation {
    const base = this.baseOf(place);
    if (this.latest?.base !== base) this.latest = { base, permutation: new Permutation(this.domainAt(base)) };
    return this.latest.permutation;
  }

  domainAt(base: bigint): Domain {
    const { secret, first, last } = this.key.kind as ScrambleSettings;
    if (!this.stride) return { secret, first: this.share.rankOf(first), last: this.placeAfter(0n, last) - 1n };
    return {
      secret: createHmac('sha256', Buffer.from(secret, 'hex')).update(String(base)).digest('hex'),
      first: base,
      last: this.placeAfter(base, base + this.stride - 1n) - 1n,
    };
  }

  /** The counter value behind an ID of a scrambled key, or undefined if that ID is another region's. */
  unscramble(id: bigint): bigint | undefined {
    const base = this.baseOf(id);
    if (!this.share.has(id - base)) return undefined;
    return this.idAt(this.permutationAt(base).backward(base + this.share.rankOf(id - base)));
  }

  /** A key that is made regional gets its floor before its counter. For any other, a counter below it has gone back. */
  private startOf({ base }: Bounds, assigned: bigint): bigint {
    return greaterOf(assigned, greaterOf(base, this.share.region?.above ?? 0n));
  }

  private idAt(place: bigint): bigint {
    const base = this.baseOf(place);
    return base + this.share.valueAt(place - base);
  }

  private intoBlock(place: bigint): number {
    return Number((place - this.baseOf(place)) % BigInt(BLOCK));
  }

  /** The place of the first of the share's values above this one. */
  private placeAfter(base: bigint, value: bigint): bigint {
    return base + this.share.rankOf(value + 1n - base);
  }
}
