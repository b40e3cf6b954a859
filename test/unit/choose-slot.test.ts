import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chooseSlot, type Seeker } from '../../server/ids/snowflake/choose-slot.js';
import { type SlotState, UNUSED_SLOT } from '../../server/ids/snowflake/slot-store.js';
import { MemorySlots } from '../simulation/memory-stores.js';

const NOW_MS = 1_000_000;
const FREE = { name: 'other', untilMs: NOW_MS };
const HELD = { name: 'other', holder: 'them', untilMs: NOW_MS + 30_000, renewedMs: NOW_MS };
const LAPSED_BUT_ALIVE = { ...HELD, untilMs: NOW_MS };

async function choose(states: Partial<SlotState>[], parts: Partial<Seeker> = {}) {
  const store = new MemorySlots(() => NOW_MS);
  store.slots = states.map((state, id) => ({ ...UNUSED_SLOT, ...state, id, version: 0 }));
  const seeker = { holder: 'us', name: 'here', range: { first: 0, last: 3 }, freeByMs: NOW_MS, pick: 0, ...parts };
  return { id: (await chooseSlot(store, seeker))?.id, slots: store.slots.length };
}

test('a process prefers a slot that it holds, then the one its host had, then any free one', async () => {
  const hostHad = { ...FREE, name: 'here' };
  expect(await choose([FREE, hostHad, { ...HELD, holder: 'us' }])).toEqual({ id: 2, slots: 3 });
  expect(await choose([FREE, hostHad])).toEqual({ id: 1, slots: 2 });
  expect(await choose([{ ...HELD, name: 'here' }, FREE])).toEqual({ id: 1, slots: 2 });
});

test('a slot is added only when none is free, and a live holder is ousted only when none can be added', async () => {
  expect(await choose([HELD, LAPSED_BUT_ALIVE])).toEqual({ id: undefined, slots: 3 });
  expect(await choose([HELD, LAPSED_BUT_ALIVE, HELD, HELD])).toEqual({ id: 1, slots: 4 });
});

test('with every slot held, the refusal says when the first comes free', async () => {
  await expect(choose([HELD, HELD, { ...HELD, untilMs: NOW_MS + 1 }, HELD])).rejects.toMatchObject({
    code: 'FAILED_PRECONDITION',
    message: expect.stringContaining(new Date(NOW_MS + 1).toISOString()),
  });
});

test('a free slot in range is always found, and no other is chosen', async () => {
  const states = fc.array(fc.constantFrom(FREE, HELD, LAPSED_BUT_ALIVE), { minLength: 6 });
  const share = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true });
  await fc.assert(
    fc.asyncProperty(states, share, async (states, pick) => {
      const free = [2, 3, 4].filter((id) => states[id] === FREE);
      fc.pre(free.length > 0);
      expect(free).toContain((await choose(states, { range: { first: 2, last: 4 }, pick })).id);
    }),
    { seed: 1 },
  );
});
