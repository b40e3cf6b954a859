import { beforeEach, describe, expect, it } from 'vitest';
import { partsOf, type Registers, readFolder, readOne } from '../../server/fleet/registers.js';
import type { SlotState } from '../../server/fleet/slots.js';

/** What a worker ID's register holds. */
export function heldBy(holder: string, nowMs = 1_800_000_000_001): string {
  const name = `hôte '${holder}':7410`;
  const state: SlotState = { holder, name, fromMs: nowMs, untilMs: nowMs + 30_000, renewedMs: nowMs };
  return JSON.stringify(state);
}

/** `openTwo` runs before each test, and gives two separate handles on one new, empty store. */
export function registersContract(openTwo: () => Promise<[Registers, Registers]>): void {
  describe('as a keeper of registers', () => {
    let store: Registers;
    let other: Registers;
    const textOf = async (name: string) => (await readOne(other, name))?.value;
    const namesIn = async (folder: string) => [...(await readFolder(other, folder)).keys()].sort();

    beforeEach(async () => {
      [store, other] = await openTwo();
    });

    it('starts with none', async () => {
      expect(await store.read([])).toEqual(new Map());
      expect(await store.read(['colour', 'keys/order', 'workers/0'])).toEqual(new Map());
      for (const folder of ['keys', 'workers', 'servers']) expect(await namesIn(folder)).toEqual([]);
    });

    describe.each(['colour', 'keys/order', 'servers/one', 'workers/3'])('of which %s', (name) => {
      it('is made by exactly one of many who race, and then changed by exactly one', async () => {
        for (const holders of ['abcdefgh', 'ijklmnop']) {
          const racers = [...holders].map((holder, n) => ({ registers: n % 2 ? store : other, text: heldBy(holder) }));
          const seen = await Promise.all(racers.map(({ registers }) => readOne(registers, name)));
          const won = await Promise.all(racers.map(({ registers, text }, n) => registers.swap(name, seen[n], text)));
          expect(won.flatMap((register) => register?.value ?? [])).toEqual([await textOf(name)]);
        }
      });

      it('takes a swap of what the last swap returned, and refuses a stale one', async () => {
        const first = await store.swap(name, undefined, heldBy('a'));
        const stale = await readOne(other, name);
        const second = await store.swap(name, first, heldBy('b'));
        expect(await store.swap(name, second, heldBy('b'))).toMatchObject({ value: heldBy('b') });
        expect(await other.swap(name, stale, heldBy('c'))).toBeUndefined();
        expect(await other.swap(name, undefined, heldBy('c'))).toBeUndefined();
        expect(await textOf(name)).toBe(heldBy('b'));
      });

      it('is not brought into being by a swap that expected a value', async () => {
        const elsewhere = await store.swap('shape', undefined, heldBy('a'));
        expect(await store.swap(name, elsewhere, heldBy('b'))).toBeUndefined();
        expect(await textOf(name)).toBeUndefined();
      });
    });

    it('keeps a text exactly, and tells an empty one from none', async () => {
      for (const text of ['', `{"it's": "绿 \\ ? $1 🍃"}\r\n `, '007', 'null', '长'.repeat(10_000)]) {
        await store.swap('colour', await readOne(store, 'colour'), text);
        expect(await textOf('colour')).toBe(text);
        expect(await other.swap('colour', undefined, 'blue')).toBeUndefined();
      }
    });

    it.each(['RED', 'red ', 'réd', ''])('sees a change from "red" to "%s"', async (text) => {
      const red = await store.swap('colour', undefined, 'red');
      await other.swap('colour', await readOne(other, 'colour'), text);
      expect(await store.swap('colour', red, 'blue')).toBeUndefined();
    });

    it.each(['keys', 'servers'])('keeps apart names in %s that differ in case, accents or form', async (folder) => {
      const names = ['order', 'Order', 'ordér', 'orde\u0301r', '.', '..', '7', '07', 'a_b:c-d', '𠀀'.repeat(128)];
      for (const name of names) await store.swap(`${folder}/${name}`, undefined, name);
      const found = await readFolder(other, folder);
      expect(new Map([...found].map(([name, { value }]) => [name, value]))).toEqual(new Map(names.map((n) => [n, n])));
      expect(await other.read([`${folder}/ORDER`, `${folder}/order `, `${folder}/orde_`, 'order'])).toEqual(new Map());
    });

    it('lists in a folder only what was written there', async () => {
      for (const name of ['keys/a', 'keys0', 'key/b', 'keys-old/c', 'servers/d', 'workers/2', 'workers/11']) {
        await store.swap(name, undefined, heldBy('a'));
      }
      expect(await Promise.all(['keys', 'servers', 'workers'].map(namesIn))).toEqual([['a'], ['d'], ['11', '2']]);
    });

    it('lists more keys than fit in a page, and reads a thousand at once', async () => {
      const names = Array.from({ length: 2_100 }, (_, n) => `key-${n}`);
      for (const part of partsOf(names, 100)) {
        await Promise.all(part.map((name) => store.swap(`keys/${name}`, undefined, name)));
      }
      expect(await namesIn('keys')).toEqual(names.toSorted());
    });
  });
}
