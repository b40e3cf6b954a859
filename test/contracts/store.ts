import { describe, expect, it, onTestFinished } from 'vitest';
import { FORMAT, FORMAT_REGISTER, membershipOf } from '../../server/fleet/membership.js';
import { readFolder, readOne } from '../../server/fleet/registers.js';
import type { Counters, Store } from '../../server/fleet/store.js';
import type { Role, StoreAddress } from '../../server/stores/kind.js';
import { kindOf } from '../../server/stores/kinds.js';
import { counterStoreContract, newKey } from './counter-store.js';
import { registersContract } from './registers.js';

/** The store at this address, as it is. It is closed when the running test ends. */
export async function opened(address: StoreAddress, role: Role = 'first'): Promise<Store & { counters: Counters }> {
  const store = await kindOf(address.url, 'the URL').open(address, role);
  onTestFinished(() => store.close());
  return store as Store & { counters: Counters };
}

/** The same, ready for use. */
export async function prepared(address: StoreAddress, role: Role = 'first'): ReturnType<typeof opened> {
  const store = await opened(address, role);
  await store.prepare();
  return store;
}

/** What a rejected `LeafmintError` should match. */
export function failure(code: string, message: string | RegExp = ''): object {
  return { name: 'LeafmintError', code, message: expect.stringMatching(message) };
}

/** Every contract at once. `newPlace` makes an empty place for a store. */
export function storeContract(newPlace: () => Promise<StoreAddress>, { counters }: { counters: boolean }): void {
  const openTwo = async <Part>(role: Role, partOf: (store: Store) => Part): Promise<[Part, Part]> => {
    const address = await newPlace();
    const [one, other] = await Promise.all([prepared(address, role), prepared(address, role)]);
    return [partOf(one), partOf(other)];
  };

  if (counters) counterStoreContract(() => openTwo('first', (store) => store.counters as Counters));
  registersContract(() => openTwo('witness', (store) => store.registers));

  describe('as a store', () => {
    it('reads as empty while it was never prepared', async () => {
      const store = await opened(await newPlace());
      expect(await membershipOf(store)).toMatchObject({ format: undefined, id: undefined, record: undefined });
      for (const folder of ['keys', 'workers']) expect(await readFolder(store.registers, folder)).toEqual(new Map());
      expect(await store.hazards()).toEqual([]);
    });

    it('tells the time in whole milliseconds since 1970', async () => {
      const nowMs = await (await prepared(await newPlace())).now();
      expect(Number.isInteger(nowMs)).toBe(true);
      expect(Math.abs(nowMs - Date.now())).toBeLessThan(10_000);
    });

    it('names the same server to all who share it, and shows no password', async () => {
      const address = await newPlace();
      const [one, other] = [await prepared(address), await prepared(address, 'witness')];
      expect(await other.serverId()).toBe(await one.serverId());
      expect(other.counters).toBeUndefined();
      expect(one.label + one.place).not.toContain('@');
    });

    it('refuses calls once closed, and carries on when it is opened and prepared again', async () => {
      const address = await newPlace();
      const first = await prepared(address);
      const red = await first.registers.swap('colour', undefined, 'red');
      await first.counters?.create(newKey('order', { assigned: 10n }));
      await first.close();
      await expect(first.registers.swap('colour', red, 'blue')).rejects.toMatchObject(failure('UNAVAILABLE'));
      await expect(first.registers.read(['colour'])).rejects.toMatchObject(failure('UNAVAILABLE'));

      const second = await prepared(address);
      expect(await readOne(second.registers, 'colour')).toMatchObject({ value: 'red' });
      if (counters) expect(await second.counters.claim('order', 10)).toBe(11n);
    });

    it('is refused in a newer format', async () => {
      const store = await prepared(await newPlace());
      await store.registers.swap(FORMAT_REGISTER, undefined, String(Number(FORMAT) + 1));
      await expect(membershipOf(store)).rejects.toMatchObject(failure('FAILED_PRECONDITION', /format.*upgrade/));
    });
  });
}
