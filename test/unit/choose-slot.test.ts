import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chooseSlot, type Seeker } from '../../server/ids/snowflake/choose-slot.js';
import type { Slot } from '../../server/ids/snowflake/worker-slots.js';

const NOW_MS = 1_000_000;
const FREE = { name: 'other', untilMs: NOW_MS, freeFromMs: NOW_MS, ours: false, alive: false };
const HELD = { ...FREE, untilMs: NOW_MS + 30_000, freeFromMs: NOW_MS + 30_000, alive: true };
const LAPSED_BUT_ALIVE = { ...FREE, alive: true };

function choose(states: Omit<Slot, 'id'>[], parts: Partial<Seeker> = {}) {
  const slots = states.map((state, id) => ({ ...state, id }));
  return chooseSlot(slots, { name: 'here', range: { first: 0, last: 3 }, freeByMs: NOW_MS, pick: 0, ...parts });
}

test('a process prefers a slot that it holds, then the one its host had, then any free one', () => {
  const hostHad = { ...FREE, name: 'here' };
  expect(choose([FREE, hostHad, { ...HELD, freeFromMs: 0, ours: true }]).id).toBe(2);
  expect(choose([FREE, hostHad]).id).toBe(1);
  expect(choose([{ ...HELD, name: 'here' }, FREE]).id).toBe(1);
});

test('an unused worker ID is taken only when none is free, and a live holder is ousted only when none is unused', () => {
  expect(choose([HELD, LAPSED_BUT_ALIVE]).id).toBe(2);
  expect(choose([HELD, LAPSED_BUT_ALIVE, HELD, HELD]).id).toBe(1);
});

test('the spare worker IDs are those that nobody holds, but for the chosen one', () => {
  expect(choose([]).spare).toBe(3);
  expect(choose([HELD, FREE]).spare).toBe(2);
  expect(choose([HELD, HELD, HELD]).spare).toBe(0);
});

test('with every slot held, the refusal says when the first comes free', () => {
  expect(() => choose([HELD, HELD, { ...HELD, untilMs: NOW_MS + 1 }, HELD])).toThrow(
    expect.objectContaining({
      code: 'FAILED_PRECONDITION',
      message: expect.stringContaining(new Date(NOW_MS + 1).toISOString()),
    }),
  );
});

test('a free slot in range is always found, and no other is chosen', () => {
  const states = fc.array(fc.constantFrom(FREE, HELD, LAPSED_BUT_ALIVE), { minLength: 6 });
  const share = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true });
  fc.assert(
    fc.property(states, share, (states, pick) => {
      const free = [2, 3, 4].filter((id) => states[id] === FREE);
      fc.pre(free.length > 0);
      expect(free).toContain(choose(states, { range: { first: 2, last: 4 }, pick }).id);
    }),
    { seed: 1 },
  );
});
