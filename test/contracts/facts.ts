import { beforeEach, describe, expect, it } from 'vitest';
import type { Facts } from '../../server/stores/store.js';

/** `openTwo` runs before each test, and gives two separate handles on one new, empty store. */
export function factsContract(openTwo: () => Promise<[Facts, Facts]>): void {
  describe('as a keeper of facts', () => {
    let facts: Facts;
    let other: Facts;

    beforeEach(async () => {
      [facts, other] = await openTwo();
    });

    it('tells all who race to settle a fact the same value', async () => {
      const offers = [...'abcdefgh'];
      const answers = await Promise.all(offers.map((offer, n) => (n % 2 ? facts : other).settle('colour', offer)));
      expect(offers).toContain(answers[0]);
      expect(new Set([...answers, await other.get('colour')]).size).toBe(1);
    });

    it('overwrites a fact on put, and keeps its text exactly', async () => {
      await facts.put('colour', 'red');
      await facts.put('colour', `{"it's": "绿 \\ ? 🍃"} `);
      expect(await other.settle('colour', 'blue')).toBe(`{"it's": "绿 \\ ? 🍃"} `);
    });

    it('tells an empty fact from an absent one', async () => {
      await facts.settle('colour', '');
      expect(await other.settle('colour', 'blue')).toBe('');
      expect(await other.get('Colour')).toBeUndefined();
    });
  });
}
