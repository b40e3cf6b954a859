import { FF1 } from '@noble/ciphers/ff1.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { idsOf, MAX_ID } from '../../core/ranges.js';
import { MIN_DOMAIN, Permutation } from '../../server/ids/segment/permutation.js';

const secret = '000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f';
const invalid = expect.objectContaining({ code: 'INVALID_ARGUMENT' });

const forward = (permutation: Permutation, start: bigint) => permutation.forward({ start, count: 1 })[0];

/** The format as it was released: FF1 over four digits, highest first, walked until the result is in the domain. */
function oracle(secret: string, first: bigint, last: bigint, counter: bigint): bigint {
  let radix = BigInt(Math.floor(Math.sqrt(Math.sqrt(Number(last - first))))) - 2n;
  while (radix ** 4n <= last - first) radix++;
  const cipher = FF1(Number(radix), Uint8Array.from(Buffer.from(secret, 'hex')));
  let id = counter;
  do {
    const digits = [3n, 2n, 1n, 0n].map((power) => Number(((id - first) / radix ** power) % radix));
    id = first + cipher.encrypt(digits).reduce((sum, digit) => sum * radix + BigInt(digit), 0n);
  } while (id > last);
  return id;
}

// Issued IDs depend on these values. If they change, mend the code, never the table.
test.each([
  [1n, 1_000_000n, [156766n, 595035n, 210215n, 185730n]],
  [100_000_000n, 999_999_999n, [909378430n, 682584081n, 264778796n, 621511131n]],
  [1n, 2n ** 53n - 1n, [2474756644867302n, 4053806635090086n, 1965826640345167n, 4635473510139875n]],
  [1n, MAX_ID, [8819181699895716834n, 5640808739949890249n, 6372759306860234633n, 1477817010762389953n]],
  [MAX_ID - 999_999n, MAX_ID, [9223372036853932573n, 9223372036854370842n, 9223372036853986022n, 9223372036853961537n]],
])('the outputs for %s to %s never change', (first, last, expected) => {
  const permutation = new Permutation({ secret, first, last });
  expect([first, first + 1n, first + 2n, last].map((counter) => forward(permutation, counter))).toEqual(expected);
});

test('a run of counters gives distinct IDs, spread over the whole domain and none outside it', () => {
  // One more than 32^4: the size that needs the most cycle walking.
  const size = 1_048_577n;
  const permutation = new Permutation({ secret, first: 500n, last: 499n + size });
  const ids = [...permutation.forward({ start: 500n, count: 5_000 })];
  expect(new Set(ids).size).toBe(ids.length);
  expect(ids.filter((id) => id < 500n || id >= 500n + size)).toEqual([]);
  expect(new Set(ids.map((id) => ((id - 500n) * 100n) / size)).size).toBe(100);
});

test('at every size, a batch is what @noble/ciphers gives one by one, and maps back to its counters', () => {
  const sizes = fc.oneof(
    fc.constantFrom(MIN_DOMAIN, MAX_ID, MAX_ID + 1n),
    fc.integer({ min: 20, max: 62 }).chain((bits) => fc.bigInt(2n ** BigInt(bits), 2n ** BigInt(bits + 1))),
    // A half takes one more byte above a radix of 256 and of 4,096.
    fc
      .tuple(fc.oneof(fc.bigInt(32n, 55_108n), fc.constantFrom(256n, 4_096n)), fc.bigInt(-1n, 1n))
      .map(([radix, beside]) => radix ** 4n + beside),
  );
  const cases = sizes.chain((size) =>
    fc.record({ size: fc.constant(size), first: fc.bigInt(0n, MAX_ID + 1n - size), offset: fc.bigInt(0n, size - 1n) }),
  );
  const secrets = fc.uint8Array({ minLength: 32, maxLength: 32 }).map((bytes) => Buffer.from(bytes).toString('hex'));
  const property = fc.property(cases, secrets, ({ size, first, offset }, secret) => {
    const last = first + size - 1n;
    const permutation = new Permutation({ secret, first, last });
    for (const start of [first, first + offset, last - 7n]) {
      const counters = { start, count: Math.min(8, Number(last - start) + 1) };
      const ids = permutation.forward(counters);
      expect(ids).toEqual(idsOf([counters]).map((counter) => oracle(secret, first, last, counter)));
      expect(ids.map((id) => permutation.backward(id))).toEqual(idsOf([counters]));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test('a whole domain is mapped onto itself', () => {
  const domain = { start: 1n, count: 1_048_577 };
  const ids = new Permutation({ secret, first: 1n, last: 1_048_577n }).forward(domain).sort();
  expect(ids.every((id, index) => id === BigInt(index + 1))).toBe(true);
});

test('another secret gives another order', () => {
  expect(forward(new Permutation({ secret: 'ab'.repeat(32), first: 1n, last: MIN_DOMAIN }), 1n)).not.toBe(156766n);
});

test('a value outside the domain is refused in both directions', () => {
  const permutation = new Permutation({ secret, first: 10n, last: 9n + MIN_DOMAIN });
  for (const value of [9n, 10n + MIN_DOMAIN]) {
    expect(() => forward(permutation, value)).toThrow(invalid);
    expect(() => permutation.backward(value)).toThrow(invalid);
  }
});

test('a small or impossible domain, or a damaged secret, is refused', () => {
  expect(() => new Permutation({ secret, first: 1n, last: MIN_DOMAIN - 1n })).toThrow(invalid);
  expect(() => new Permutation({ secret, first: 1n, last: MAX_ID + 1n })).toThrow(invalid);
  expect(() => new Permutation({ secret, first: -1n, last: MAX_ID })).toThrow(invalid);
  // Half a secret is a valid AES-128 key, and would silently give another permutation.
  expect(() => new Permutation({ secret: secret.slice(0, 32), first: 1n, last: MAX_ID })).toThrow(invalid);
});
