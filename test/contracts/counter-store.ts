import { beforeEach, describe, expect, it } from 'vitest';
import type { Counters } from '../../server/fleet/store.js';
import { DEFAULT_SETTINGS, type KeyRecord } from '../../server/ids/segment/key.js';

export const MAX_INT64 = 2n ** 63n - 1n;

export function newKey(name: string, parts: Partial<KeyRecord> = {}): KeyRecord {
  return { ...DEFAULT_SETTINGS, name, assigned: 0n, max: MAX_INT64, ...parts };
}

const ORDER = { name: 'order', revision: 0 };

/** `openTwo` runs before each test, and gives two separate handles on one new, empty store. */
export function counterStoreContract(openTwo: () => Promise<[Counters, Counters]>): void {
  describe('as a counter store', () => {
    let store: Counters;
    let other: Counters;
    const read = async (name: string) => (await other.read([name]))[0];

    beforeEach(async () => {
      [store, other] = await openTwo();
    });

    it('gives back a key exactly as it was created', async () => {
      const key = newKey('order', {
        assigned: 2n ** 53n + 1n,
        max: MAX_INT64 - 1n,
        step: 7,
        maxStep: 4_000_000_000,
        description: `it's "订单" \\ ? 🍃\n; --`,
        disabled: true,
        halted: true,
        floor: 2n ** 60n + 1n,
        revision: 12,
        form: 'scrambled:00ff',
        importedMax: MAX_INT64 - 2n,
        format: { template: `订'"\\{yy}{seq:6}`, timezone: 'Asia/Tokyo', yearStart: 4, firstYear: 2027 },
        region: { index: 1, count: 4, above: 2n ** 53n + 1n },
        kind: { type: 'scrambled', secret: 'a1'.repeat(32), first: 2n ** 53n + 3n, last: MAX_INT64 - 1n },
      });
      expect(await store.create(key)).toBe(true);
      expect(await other.read(['absent', 'order'])).toEqual([key]);
      expect(await other.read([])).toEqual([]);
    });

    it('lets one of many racing creators win, and keeps all that the winner gave', async () => {
      const keys = Array.from({ length: 8 }, (_, n) => newKey('order', { assigned: BigInt(n), step: n + 1 }));
      const won = await Promise.all(keys.map((key, n) => (n % 2 ? store : other).create(key)));
      expect(keys.filter((_, n) => won[n])).toEqual([await read('order')]);
    });

    it('keeps apart names that differ in case, accents or form', async () => {
      const names = [
        'order',
        'Order',
        'ordér',
        'orde\u0301r',
        '订单',
        '𠀀',
        '𠀁',
        '7',
        '07',
        'a.b_c:d-e',
        '𠀀'.repeat(128),
      ];
      for (const [n, name] of names.entries()) await store.create(newKey(name, { assigned: BigInt(n * 100) }));
      for (const [n, name] of names.entries()) expect(await other.claim(name, 1)).toBe(BigInt(n * 100 + 1));
      expect((await other.read(names)).map((key) => key.name).sort()).toEqual(names.toSorted());
      expect(await other.read(['ORDER', 'order ', 'orde_'])).toEqual([]);
      expect(await other.claim('order ', 1)).toBeUndefined();
    });

    it('claims nothing beyond a given limit, or beyond the last ID whatever the limit', async () => {
      const from = 2n ** 60n;
      await store.create(newKey('order', { assigned: from, max: from + 10n }));
      expect(await store.claim('order', 6, from + 5n)).toBeUndefined();
      expect(await store.claim('order', 1, 0n)).toBeUndefined();
      expect(await store.claim('order', 5, from + 5n)).toBe(from + 1n);
      expect(await store.claim('order', 6, MAX_INT64)).toBeUndefined();
      expect(await read('order')).toMatchObject({ assigned: from + 5n });
    });

    it('reads a thousand names at once', async () => {
      await store.create(newKey('key-999'));
      const names = Array.from({ length: 1_000 }, (_, n) => `key-${n}`);
      expect(await other.read(names)).toEqual([newKey('key-999')]);
    });

    it('lists every key once, in full pages', async () => {
      const names = ['b', 'A', 'a', '订', '10', '9', 'é'];
      for (const name of names) await store.create(newKey(name));
      const pages = await listPages(other, 3);
      expect(pages.map((page) => page.length)).toEqual([3, 3, 1]);
      expect(pages.flat().sort()).toEqual(names.toSorted());
    });

    it('gives ranges that follow one another, up to max and no further', async () => {
      await store.create(newKey('order', { max: 25n }));
      expect(await store.claim('order', 10)).toBe(1n);
      expect(await other.claim('order', 10)).toBe(11n);
      expect(await store.claim('order', 6)).toBeUndefined();
      expect(await store.claim('order', 5)).toBe(21n);
      expect(await store.claim('order', 1)).toBeUndefined();
      expect((await read('order'))?.assigned).toBe(25n);
    });

    it.each([10n ** 9n - 2n, 2n ** 32n - 2n, 2n ** 53n - 2n, 2n ** 60n + 1n, MAX_INT64 - 14n])(
      'counts exactly from %s',
      async (assigned) => {
        await store.create(newKey('order', { assigned, max: assigned + 14n }));
        for (const offset of [1n, 2n, 3n]) expect(await store.claim('order', 1)).toBe(assigned + offset);
        expect(await store.claim('order', 10)).toBe(assigned + 4n);
        expect(await store.claim('order', 2)).toBeUndefined();
        expect(await store.claim('order', 1)).toBe(assigned + 14n);
        expect(await store.claim('order', 1_000_000_000)).toBeUndefined();
        expect((await read('order'))?.assigned).toBe(assigned + 14n);
      },
    );

    it('takes a claim wider than 32 bits', async () => {
      await store.create(newKey('order'));
      expect(await store.claim('order', 2 ** 50)).toBe(1n);
      expect(await store.claim('order', 1)).toBe(2n ** 50n + 1n);
    });

    it('never gives overlapping ranges to racing claims', async () => {
      await store.create(newKey('order', { max: 1_500n }));
      const firsts = await Promise.all(
        Array.from({ length: 200 }, (_, n) => (n % 2 ? store : other).claim('order', 10)),
      );
      const granted = firsts.filter((first) => first !== undefined).sort((a, b) => Number(a - b));
      expect(granted).toEqual(Array.from({ length: 150 }, (_, n) => BigInt(n * 10 + 1)));
    });

    it('stops at a lowered max without moving the counter back, and goes on when it is raised', async () => {
      await store.create(newKey('order', { assigned: 500n }));
      await store.update(ORDER, { max: 100n });
      expect(await other.claim('order', 1)).toBeUndefined();
      await store.update(ORDER, { max: 501n });
      expect(await other.claim('order', 1)).toBe(501n);
    });

    it('refuses a claim on a negative counter, until it is raised', async () => {
      await store.create(newKey('order', { assigned: -5n }));
      expect(await store.claim('order', 10)).toBeUndefined();
      await store.raise('order', 3n);
      expect(await store.claim('order', 10)).toBe(4n);
    });

    it('never brings a key into being by a claim, a raise or an update', async () => {
      expect(await store.claim('ghost', 1)).toBeUndefined();
      await store.raise('ghost', 10n);
      expect(await store.update({ name: 'ghost', revision: 0 }, { step: 5, max: 9n })).toBe(false);
      expect(await other.list('', 10)).toEqual([]);
      expect(await other.create(newKey('ghost'))).toBe(true);
    });

    it('raises a counter exactly, even past max, and never lowers it', async () => {
      await store.create(newKey('order', { max: 10n }));
      for (const to of [2n ** 53n, 2n ** 53n + 1n, MAX_INT64 - 1n, MAX_INT64]) {
        await store.raise('order', to);
        await store.raise('order', to - 1n);
        await store.raise('order', 99n);
        expect((await read('order'))?.assigned).toBe(to);
      }
    });

    it('updates only the fields that it is given', async () => {
      const kind = { type: 'scrambled', secret: '0f'.repeat(32), first: 1n, last: 10n ** 6n };
      const key = newKey('order', { assigned: 5n, description: 'old', disabled: true, kind });
      await store.create(key);
      await Promise.all([store.update(ORDER, { step: 9 }), other.update(ORDER, { max: 2n ** 53n + 1n })]);
      expect(await store.update(ORDER, { description: '', disabled: false, floor: undefined })).toBe(true);
      expect(await store.update(ORDER, { step: 9 })).toBe(true);
      expect(await store.update(ORDER, {})).toBe(true);
      expect(await read('order')).toEqual({ ...key, step: 9, max: 2n ** 53n + 1n, description: '', disabled: false });
    });

    it('lets one of many racing updates of a revision win, and loses no claim to them', async () => {
      await store.create(newKey('order'));
      const steps = [1, 2, 3, 4, 5, 6, 7, 8];
      const [won] = await Promise.all([
        Promise.all(steps.map((step) => (step % 2 ? store : other).update(ORDER, { step, revision: 1 }))),
        ...steps.map(() => other.claim('order', 10)),
      ]);
      const [step, ...alsoWon] = steps.filter((_, n) => won[n]);
      expect(alsoWon).toEqual([]);
      expect(await store.update(ORDER, { max: 5n })).toBe(false);
      expect(await store.update({ name: 'order', revision: 1 }, { importedMax: 99n })).toBe(true);
      expect(await read('order')).toEqual(newKey('order', { assigned: 80n, step, revision: 1, importedMax: 99n }));
    });

    it('recreates the keys that are missing, once, and leaves the others as they are', async () => {
      const standing = newKey('key-7', { assigned: 5n, step: 3 });
      await store.create(standing);
      const settings = { assigned: 2n ** 53n + 1n, revision: 4, form: 'plain', importedMax: 2n ** 60n };
      const keys = Array.from({ length: 1_000 }, (_, n) => newKey(`key-${n}`, settings));
      await Promise.all([store.recreate(keys), other.recreate(keys.toReversed()), store.recreate([])]);
      const byName = (all: KeyRecord[]) => new Map(all.map((key) => [key.name, key]));
      expect(byName(await other.read(keys.map(({ name }) => name)))).toEqual(byName([...keys, standing]));
      expect((await listPages(other, 1_000)).flat()).toHaveLength(1_000);
    });

    it('changes its token with every setting, and not with the counter', async () => {
      const tokens = [await other.changeToken()];
      await store.recreate([newKey('order')]);
      tokens.push(await other.changeToken());
      const changes = { max: 999n, step: 2, maxStep: 3, description: 'x', disabled: true, halted: true, floor: 4n };
      for (const [field, value] of Object.entries(changes)) {
        await store.update(ORDER, { [field]: value });
        tokens.push(await other.changeToken());
      }
      expect(new Set(tokens).size).toBe(tokens.length);

      await store.claim('order', 10);
      await store.raise('order', 50n);
      expect(await other.changeToken()).toBe(tokens.at(-1));
    });
  });
}

/** The names on each page of the whole list. */
export async function listPages(store: Counters, limit: number): Promise<string[][]> {
  const pages: string[][] = [];
  for (;;) {
    const page = await store.list(pages.at(-1)?.at(-1) ?? '', limit);
    if (page.length === 0) return pages;
    pages.push(page.map((key) => key.name));
  }
}
