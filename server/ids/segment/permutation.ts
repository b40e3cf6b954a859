import { LeafmintError } from '../../../core/errors.js';
import { type IdRange, lastOf, MAX_ID } from '../../../core/ranges.js';
import { DIGITS, Ff1 } from './ff1.js';

/** NIST SP 800-38G Rev. 1 allows FF1 no smaller domain, since its outputs could then be worked out. */
export const MIN_DOMAIN = 1_000_000n;

type Direction = 'encrypt' | 'decrypt';

export interface Domain {
  /** 32 bytes in hex. */
  readonly secret: string;
  readonly first: bigint;
  readonly last: bigint;
}

/**
 * A secret one-to-one map of `first..last` (inclusive) onto itself, by FF1 in the least radix that spans it.
 * It is cheap to make, and holds no cipher between calls.
 *
 * Its outputs are a storage format: a change to the digits, their order or the radix would repeat issued IDs.
 */
export class Permutation {
  readonly last: bigint;
  private readonly first: bigint;
  private readonly key: Buffer;
  private readonly radix: number;
  /** How many values a half has. */
  private readonly modulus: number;

  constructor({ secret, first, last }: Domain) {
    const size = last - first + 1n;
    if (first < 0n || last > MAX_ID || size < MIN_DOMAIN) {
      const rule = `a scrambled key must span at least ${MIN_DOMAIN} IDs within 0 to ${MAX_ID}`;
      throw new LeafmintError('INVALID_ARGUMENT', `${rule} (got ${first} to ${last})`);
    }
    if (!/^[0-9a-f]{64}$/i.test(secret)) {
      throw new LeafmintError('INVALID_ARGUMENT', 'the secret of a scrambled key must be 32 bytes in hex');
    }
    this.first = first;
    this.last = last;
    this.key = Buffer.from(secret, 'hex');
    this.radix = Number(leastRadixFor(size));
    this.modulus = this.radix ** 2;
  }

  /** The ID of each counter value. A call costs as much as a hundred values do, so pass many at once. */
  forward(counters: IdRange): BigInt64Array {
    return this.map(counters, 'encrypt');
  }

  backward(id: bigint): bigint {
    return this.map({ start: id, count: 1 }, 'decrypt')[0] as bigint;
  }

  private map(values: IdRange, direction: Direction): BigInt64Array {
    const { first, last, modulus } = this;
    for (const value of [values.start, lastOf(values)]) {
      if (value >= first && value <= last) continue;
      throw new LeafmintError('INVALID_ARGUMENT', `${value} is outside the key's range, ${first} to ${last}`);
    }
    const [high, low] = [new Uint32Array(values.count), new Uint32Array(values.count)];
    const [startHigh, startLow] = this.halvesOf(values.start);
    for (let at = 0; at < values.count; at++) {
      const carry = Math.floor((startLow + at) / modulus);
      high[at] = startHigh + carry;
      low[at] = startLow + at - carry * modulus;
    }
    this.walk(high, low, new Ff1(this.key, this.radix), direction);

    const results = new BigInt64Array(values.count);
    const scale = BigInt(modulus);
    for (let at = 0; at < values.count; at++) {
      // asIntN lets V8 work in machine registers. The sum is at most `last`, so nothing is cut off.
      results[at] = BigInt.asIntN(64, first + BigInt(high[at] as number) * scale + BigInt(low[at] as number));
    }
    return results;
  }

  /** FF1 permutes a slightly larger set. Following its cycle to the next value inside ours keeps it one-to-one. */
  private walk(high: Uint32Array, low: Uint32Array, ff1: Ff1, direction: Direction): void {
    ff1[direction](high, low);
    const [lastHigh, lastLow] = this.halvesOf(this.last);
    const outside: number[] = [];
    for (let at = 0; at < high.length; at++) {
      const half = high[at] as number;
      if (half > lastHigh || (half === lastHigh && (low[at] as number) > lastLow)) outside.push(at);
    }
    if (outside.length === 0) return;
    const pick = (halves: Uint32Array) => new Uint32Array(outside.map((at) => halves[at] as number));
    const [nextHigh, nextLow] = [pick(high), pick(low)];
    this.walk(nextHigh, nextLow, ff1, direction);
    outside.forEach((at, index) => {
      high[at] = nextHigh[index] as number;
      low[at] = nextLow[index] as number;
    });
  }

  private halvesOf(value: bigint): [number, number] {
    const [offset, modulus] = [value - this.first, BigInt(this.modulus)];
    return [Number(offset / modulus), Number(offset % modulus)];
  }
}

/** The float is only a starting point from below, so the result does not depend on how a platform rounds. */
function leastRadixFor(size: bigint): bigint {
  let radix = BigInt(Math.floor(Number(size) ** (1 / DIGITS)) - 1);
  while (radix ** BigInt(DIGITS) < size) radix++;
  return radix;
}
