import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { WitnessedRanges } from '../../server/fleet/witnessed-ranges.js';
import { DateClock } from '../../server/ids/format/date-clock.js';
import { Periods } from '../../server/ids/format/periods.js';
import { ActiveKey } from '../../server/ids/segment/active-key.js';
import { CurrentPeriod } from '../../server/ids/segment/current-period.js';
import { Numbering } from '../../server/ids/segment/numbering.js';
import { type Breach, MidnightRun } from './midnight-run.js';

const SEEDS = Number(process.env.MIDNIGHT_SEEDS ?? 30);
const TIMEOUT = { timeout: 10_000 * SEEDS };

async function simulate(seed: number): Promise<MidnightRun> {
  await yieldToEventLoop(); // A run never returns to the event loop.
  return new MidnightRun(seed).run();
}

test(`two regions cross ${SEEDS} midnights with no repeat, wrong date or ID of the other`, TIMEOUT, async () => {
  const seen = new Set<string>();
  for (let seed = 0; seed < SEEDS; seed++) {
    const run = await simulate(seed);
    expect(run.breaches.slice(0, 3), `seed ${seed}`).toEqual([]);
    for (const landmark of run.seen) seen.add(landmark);
  }
  // Runs that never got this far would prove little.
  const dates = ['20300310', '20300311', '20301103', '20301104', '20320228', '20320229', '20320301', '20310101'];
  expect([...seen]).toEqual(expect.arrayContaining([...dates, 'OUT_OF_RANGE', 'UNAVAILABLE', 'FAILED_PRECONDITION']));
});

/** Replaces a method. The replacement is given the object, the real method, and the arguments. */
function replace({ prototype }, name: string, instead: (self, real, ...args) => unknown) {
  const real = prototype[name];
  return vi.spyOn(prototype, name).mockImplementation(function (...args) {
    return instead(this, real.bind(this), ...args);
  });
}

const BUGS: [string, Breach, () => { mockRestore(): void }][] = [
  ["yesterday's stock is kept", 'wrong date', () => replace(ActiveKey, 'usable', (_self, _real, stock) => stock)],
  [
    'only a reservation looks at the clock',
    'wrong date',
    () =>
      vi.spyOn(CurrentPeriod.prototype, 'lasts', 'get').mockImplementation(function () {
        return this.base > 0n;
      }),
  ],
  [
    'every day has 24 hours from midnight in UTC',
    'wrong date',
    () => replace(Periods, 'at', (_self, _real, timeMs) => Math.floor(timeMs / 86_400_000)),
  ],
  [
    "the host's clock is believed",
    'no progress',
    () =>
      replace(DateClock, 'compare', async (self) => {
        self.offsetMs = self.clock.wallMs() - self.clock.monotonicMs();
        return self.nowMs();
      }),
  ],
  [
    'clocks that agree are followed in any leap',
    'wrong date',
    () => replace(DateClock, 'compare', (self, real) => Object.assign(self, { furthestMs: Infinity }) && real()),
  ],
  [
    'a range of places is taken for a range of IDs',
    'wrong region',
    () => replace(Numbering, 'intoBlock', () => -1_000_000),
  ],
  [
    'a claim is taken to be all of this region',
    'repeat',
    () =>
      replace(Numbering, 'placesOf', (_self, real, bounds, values) =>
        real(bounds, values).map(({ start }) => ({ start, count: values.count })),
      ),
  ],
  [
    'a restored counter is believed',
    'repeat',
    () => replace(WitnessedRanges, 'reserve', (self, _real, key, count, last) => self.claim(key, count, last)),
  ],
];

test.each(BUGS)('a planted bug is caught: %s', TIMEOUT, async (_, breach, plant) => {
  const bug = plant();
  try {
    for (let seed = 0; seed < SEEDS; seed++) {
      if ((await simulate(seed)).breaches.some(({ kind }) => kind === breach)) return;
    }
  } finally {
    bug.mockRestore();
  }
  expect.fail(`no seed showed "${breach}"`);
});
