import { describe, expect, test } from 'vitest';
import { PLANTED_BUGS } from './planted-bugs.js';
import { describeFailure, simulate } from './simulate.js';

const FLEETS = 200;
const RACES = 10_000;
/** For a slow, loaded machine. */
const TIMEOUT = { timeout: 300_000 };

/** Fleets that never got this far would prove little. */
const LANDMARKS = [
  /init on .* is cut short/,
  /reseed on first-\d+,witness-\d+ is done/,
  /reseed on .* is cut short/,
  /reseed --new-fleet on .* is done/,
  /move to first-\d+ on .* is done/,
  /move to witness-\d+ on first-\d+(,witness-\d+)? is done/,
  /move to .* is cut short/,
  /goes back \d+ backups/,
  /is wiped/,
  /mistyped/,
  /loses its data directory/,
  /loses its settings/,
];

test(`every promise holds through the faults of ${FLEETS} fleets`, TIMEOUT, async () => {
  let unseen = LANDMARKS;
  for (let seed = 0; seed < FLEETS; seed++) {
    const outcome = await simulate(seed);
    if (outcome.violations.length > 0) expect.fail(describeFailure(outcome));
    const story = outcome.story.join('\n');
    unseen = unseen.filter((landmark) => !landmark.test(story));
  }
  expect(unseen).toEqual([]);
});

test(`no two get the same time of a worker ID in ${RACES} races`, TIMEOUT, async () => {
  for (let seed = 0; seed < RACES; seed++) {
    const outcome = await simulate(seed, 'races');
    if (outcome.violations.length > 0) expect.fail(describeFailure(outcome));
  }
});

test('a seed gives the same history twice, and the next seed another', TIMEOUT, async () => {
  let before: string[] = [];
  for (let seed = 0; seed < 8; seed++) {
    const { story } = await simulate(seed);
    expect(story).not.toEqual(before);
    expect((await simulate(seed)).story).toEqual(story);
    before = story;
  }
});

describe.each(Object.entries(PLANTED_BUGS))('a bug in %s is caught', (_, bugs) => {
  test.each(bugs.map((bug) => [bug.name, bug] as const))('%s', TIMEOUT, async (_, { causes, where, plant }) => {
    for (let seed = 0; seed < (where === 'races' ? RACES : FLEETS); seed++) {
      const takeOut = plant();
      const { violations } = await simulate(seed, where).finally(takeOut);
      if (!violations.some(({ kind }) => kind === causes)) continue;
      expect((await simulate(seed, where)).violations).toEqual([]);
      return;
    }
    expect.fail(`no seed showed "${causes}"`);
  });
});
