import { expect, it, onTestFinished } from 'vitest';
import type { SlotStore } from '../../server/ids/snowflake/slot-store.js';
import type { Store } from '../../server/stores/store.js';
import { counterStoreContract, newKey } from './counter-store.js';
import { factsContract } from './facts.js';
import { slotStoreContract } from './slot-store.js';

/** The store, closed when the running test ends. */
export async function closedAfterTest(opening: Promise<Store>): Promise<Store> {
  const store = await opening;
  onTestFinished(() => store.close());
  return store;
}

/** What a rejected `LeafmintError` should match. */
export function failure(code: string, message: string | RegExp = ''): object {
  return { name: 'LeafmintError', code, message: expect.stringMatching(message) };
}

/** Every contract at once. `newPlace` makes an empty place for a store, and gives the function that opens it. */
export function storeContract(newPlace: () => Promise<() => Promise<Store>>, { slots }: { slots: boolean }): void {
  const openTwo = async <Part>(partOf: (store: Store) => Part): Promise<[Part, Part]> => {
    const open = await newPlace();
    const [one, other] = await Promise.all([closedAfterTest(open()), closedAfterTest(open())]);
    return [partOf(one), partOf(other)];
  };

  counterStoreContract(() => openTwo((store) => store.counters));
  factsContract(() => openTwo((store) => store.facts));
  if (slots) slotStoreContract(() => openTwo((store) => store.slots as SlotStore));

  it('has one identity for all who share it, and another for any other store', async () => {
    const [id, sameId] = await openTwo((store) => store.id);
    const [otherId] = await openTwo((store) => store.id);
    expect(sameId).toBe(id);
    expect(otherId).not.toBe(id);
  });

  it('refuses calls once closed, and carries on when opened again', async () => {
    const open = await newPlace();
    const first = await open();
    await first.counters.create(newKey('order'));
    await first.counters.claim('order', 10);
    await first.close();
    await expect(first.counters.claim('order', 10)).rejects.toMatchObject(failure('UNAVAILABLE'));
    await expect(first.counters.read(['order'])).rejects.toMatchObject(failure('UNAVAILABLE'));

    const second = await closedAfterTest(open());
    expect(second.id).toBe(first.id);
    expect(await second.counters.claim('order', 10)).toBe(11n);
  });

  it('refuses a store in a newer format', async () => {
    const open = await newPlace();
    await (await closedAfterTest(open())).facts.put('format', '2');
    await expect(open()).rejects.toMatchObject(failure('FAILED_PRECONDITION', /format "2".*upgrade/));
  });
}
