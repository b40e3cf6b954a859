import { describe, expect, test } from 'vitest';
import { PLANTED_BUGS } from './planted-bugs.js';
import { describeFailure, simulate } from './simulate.js';

const SEEDS = 2_000;
const SEEDS_PER_TEST = 500;

const firstSeeds = Array.from({ length: SEEDS / SEEDS_PER_TEST }, (_, n) => n * SEEDS_PER_TEST);

test.each(firstSeeds)(`every promise holds through the faults of ${SEEDS_PER_TEST} seeds from %i`, async (first) => {
  for (let seed = first; seed < first + SEEDS_PER_TEST; seed++) {
    const outcome = await simulate(seed);
    if (outcome.violation) expect.fail(describeFailure(outcome));
  }
});

test('a seed gives the same history twice, and the next seed another', async () => {
  for (let seed = 0; seed < 30; seed++) {
    const { story } = await simulate(seed);
    expect((await simulate(seed + 2)).story).not.toEqual(story);
    expect((await simulate(seed)).story).toEqual(story);
  }
});

describe('the same seeds catch', () => {
  test.each(PLANTED_BUGS)('$name', async ({ causes, tampering }) => {
    for (let seed = tampering.reservation ? 1 : 0; seed < SEEDS; seed += 2) {
      const outcome = await simulate(seed, tampering);
      if (outcome.violation?.kind !== causes) continue;
      expect(describeFailure(outcome)).toContain(`npx tsx test/simulation/main.ts ${seed}`);
      expect((await simulate(seed)).violation).toBeUndefined();
      return;
    }
    expect.fail(`no seed showed "${causes}"`);
  });
});
