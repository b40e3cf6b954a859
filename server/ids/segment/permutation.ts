import { FF1 } from '@noble/ciphers/ff1.js';
import { LeafmintError } from '../../../core/errors.js';
import { MAX_ID } from '../../../core/ranges.js';
import type { ScrambleSettings } from './counter-store.js';

/** NIST SP 800-38G Rev. 1 allows FF1 no smaller domain, since its outputs could then be worked out. */
export const MIN_DOMAIN = 1_000_000n;

// Four digits reach 2^63 within FF1's largest radix, and overshoot any allowed domain by less than 14%.
const DIGITS = 4;

/**
 * A secret one-to-one map of `first..last` (inclusive) onto itself.
 *
 * Its outputs are a storage format: a change to the digits, their order or the radix would repeat issued IDs.
 */
export class Permutation {
  private readonly first: bigint;
  private readonly last: bigint;
  private readonly radix: bigint;
  private readonly cipher: ReturnType<typeof FF1>;

  constructor({ secret, first, last }: ScrambleSettings) {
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
    this.radix = leastRadixFor(size);
    this.cipher = FF1(Number(this.radix), Uint8Array.from(Buffer.from(secret, 'hex')));
  }

  forward(counter: bigint): bigint {
    return this.walk(counter, this.cipher.encrypt);
  }

  backward(id: bigint): bigint {
    return this.walk(id, this.cipher.decrypt);
  }

  /** FF1 permutes a slightly larger set. Following its cycle to the next value inside ours keeps it one-to-one. */
  private walk(value: bigint, step: (digits: number[]) => number[]): bigint {
    if (value < this.first || value > this.last) {
      throw new LeafmintError('INVALID_ARGUMENT', `${value} is outside the key's range, ${this.first} to ${this.last}`);
    }
    let result = value;
    do {
      result = this.first + this.offsetOf(step(this.digitsOf(result - this.first)));
    } while (result > this.last);
    return result;
  }

  private digitsOf(offset: bigint): number[] {
    const digits: number[] = [];
    for (let rest = offset; digits.length < DIGITS; rest /= this.radix) digits.unshift(Number(rest % this.radix));
    return digits;
  }

  private offsetOf(digits: number[]): bigint {
    return digits.reduce((offset, digit) => offset * this.radix + BigInt(digit), 0n);
  }
}

/** The float is only a starting point from below, so the result does not depend on how a platform rounds. */
function leastRadixFor(size: bigint): bigint {
  let radix = BigInt(Math.floor(Number(size) ** (1 / DIGITS)) - 1);
  while (radix ** BigInt(DIGITS) < size) radix++;
  return radix;
}
