import { FF1 } from '@noble/ciphers/ff1.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_ID } from '../../core/ranges.js';
import { MIN_DOMAIN, Permutation } from '../../server/ids/segment/permutation.js';

const secret = '000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f';
const invalid = expect.objectContaining({ code: 'INVALID_ARGUMENT' });

// Issued IDs depend on these values. If they change, mend the code, never the table.
test.each([
  [1n, 1_000_000n, [156766n, 595035n, 210215n, 185730n]],
  [100_000_000n, 999_999_999n, [909378430n, 682584081n, 264778796n, 621511131n]],
  [1n, 2n ** 53n - 1n, [2474756644867302n, 4053806635090086n, 1965826640345167n, 4635473510139875n]],
  [1n, MAX_ID, [8819181699895716834n, 5640808739949890249n, 6372759306860234633n, 1477817010762389953n]],
  [MAX_ID - 999_999n, MAX_ID, [9223372036853932573n, 9223372036854370842n, 9223372036853986022n, 9223372036853961537n]],
])('the outputs for %s to %s never change', (first, last, expected) => {
  const permutation = new Permutation({ secret, first, last });
  expect([first, first + 1n, first + 2n, last].map((counter) => permutation.forward(counter))).toEqual(expected);
});

test('a domain that needs no cycle walking is plain FF1 over four digits, highest first', () => {
  const permutation = new Permutation({ secret, first: 0n, last: 99_999_999n });
  const digits = FF1(100, Uint8Array.from(Buffer.from(secret, 'hex'))).encrypt([12, 34, 56, 78]);
  expect(permutation.forward(12_345_678n)).toBe(BigInt(digits.map((d) => String(d).padStart(2, '0')).join('')));
});

test('a run of counters gives distinct IDs, spread over the whole domain and none outside it', () => {
  // One more than 32^4: the size that needs the most cycle walking.
  const size = 1_048_577n;
  const permutation = new Permutation({ secret, first: 500n, last: 499n + size });
  const ids = Array.from({ length: 5_000 }, (_, offset) => permutation.forward(500n + BigInt(offset)));
  expect(new Set(ids).size).toBe(ids.length);
  expect(ids.filter((id) => id < 500n || id >= 500n + size)).toEqual([]);
  expect(new Set(ids.map((id) => ((id - 500n) * 100n) / size)).size).toBe(100);
});

test('at every size, an ID stays in the domain and maps back to its counter', () => {
  const sizes = fc.oneof(
    fc.constantFrom(MIN_DOMAIN, MAX_ID, MAX_ID + 1n),
    fc.integer({ min: 20, max: 62 }).chain((bits) => fc.bigInt(2n ** BigInt(bits), 2n ** BigInt(bits + 1))),
    fc.tuple(fc.bigInt(32n, 55_108n), fc.bigInt(-1n, 1n)).map(([radix, beside]) => radix ** 4n + beside),
  );
  const cases = sizes.chain((size) =>
    fc.record({ size: fc.constant(size), first: fc.bigInt(0n, MAX_ID + 1n - size), offset: fc.bigInt(0n, size - 1n) }),
  );
  const property = fc.property(cases, ({ size, first, offset }) => {
    const last = first + size - 1n;
    const permutation = new Permutation({ secret, first, last });
    for (const counter of [first, first + offset, last]) {
      const id = permutation.forward(counter);
      expect(id >= first && id <= last).toBe(true);
      expect(permutation.backward(id)).toBe(counter);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test('another secret gives another order', () => {
  expect(new Permutation({ secret: 'ab'.repeat(32), first: 1n, last: MIN_DOMAIN }).forward(1n)).not.toBe(156766n);
});

test('a value outside the domain is refused in both directions', () => {
  const permutation = new Permutation({ secret, first: 10n, last: 9n + MIN_DOMAIN });
  for (const value of [9n, 10n + MIN_DOMAIN]) {
    expect(() => permutation.forward(value)).toThrow(invalid);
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
