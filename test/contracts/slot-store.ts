import { beforeEach, describe, expect, it } from 'vitest';
import { type Slot, type SlotState, type SlotStore, UNUSED_SLOT } from '../../server/ids/snowflake/slot-store.js';

export function heldBy(holder: string, nowMs = 1_800_000_000_001): SlotState {
  return { holder, name: `hôte '${holder}':7410`, fromMs: nowMs, untilMs: nowMs + 30_000, renewedMs: nowMs };
}

export async function slotOf(store: SlotStore, id: number): Promise<Slot> {
  const slot = await store.read(id);
  if (!slot) throw new Error(`there is no slot ${id}`);
  return slot;
}

/**
 * `openTwo` runs before each test, and gives two separate handles on one new, empty store.
 * `trueNowMs` is the time that the store's clock should show.
 */
export function slotStoreContract(openTwo: () => Promise<[SlotStore, SlotStore]>, trueNowMs = Date.now): void {
  describe('as a slot store', () => {
    let store: SlotStore;
    let other: SlotStore;

    beforeEach(async () => {
      [store, other] = await openTwo();
    });

    it('tells the time in whole milliseconds since 1970', async () => {
      const nowMs = await store.now();
      expect(Number.isInteger(nowMs)).toBe(true);
      expect(Math.abs(nowMs - trueNowMs())).toBeLessThan(10_000);
    });

    it('starts with no slots, and grows unused ones numbered from 0', async () => {
      expect(await store.list()).toEqual([]);
      expect(await store.read(0)).toBeUndefined();
      await store.growTo(11);
      const unused = Array.from({ length: 12 }, (_, id) => ({ ...UNUSED_SLOT, id, alive: false }));
      expect(await other.list()).toMatchObject(unused);
      expect(await other.read(12)).toBeUndefined();
    });

    it('leaves no hole when callers race to grow it', async () => {
      await Promise.all([store.growTo(3), other.growTo(5), store.growTo(5), other.growTo(0)]);
      const ids = (await store.list()).map((slot) => slot.id);
      expect(ids.length).toBeGreaterThanOrEqual(6);
      expect(ids).toEqual([...ids.keys()]);
    });

    it('keeps what a swap wrote, in that slot alone, however it grows', async () => {
      await store.growTo(1);
      expect(await store.swap(await slotOf(store, 1), heldBy('a'))).toBe(true);
      for (const id of [0, 1, 2]) await other.growTo(id);
      expect(await other.read(1)).toMatchObject({ ...heldBy('a'), id: 1 });
      expect(await other.list()).toMatchObject([UNUSED_SLOT, heldBy('a'), UNUSED_SLOT]);
    });

    it('lets exactly one of many racing swaps win', async () => {
      await store.growTo(0);
      const seen = await slotOf(store, 0);
      const holders = [...'abcdefgh'];
      const won = await Promise.all(holders.map((holder, n) => (n % 2 ? store : other).swap(seen, heldBy(holder))));
      expect(holders.filter((_, n) => won[n])).toEqual([(await slotOf(store, 0)).holder]);
    });

    it('refuses a stale swap, even after a write that changed nothing', async () => {
      await store.growTo(0);
      await store.swap(await slotOf(store, 0), heldBy('a'));
      const stale = await slotOf(other, 0);
      expect(await store.swap(stale, heldBy('a'))).toBe(true);
      expect(await other.swap(stale, heldBy('b'))).toBe(false);
      expect((await slotOf(other, 0)).holder).toBe('a');
    });

    it('shows a slot as alive while it is held, and keeps its time once it is given back', async () => {
      await store.growTo(0);
      const held = heldBy('a', await store.now());
      await store.swap(await slotOf(store, 0), held);
      expect(await other.list()).toMatchObject([{ alive: true }]);
      await store.swap(await slotOf(store, 0), { ...held, holder: '' });
      expect(await other.list()).toMatchObject([{ alive: false, untilMs: held.untilMs }]);
    });
  });
}
