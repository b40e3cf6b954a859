import { expect, test } from 'vitest';
import { tempDir } from '../support/temp.js';
import { report } from './report.js';
import { runChaos } from './run.js';

const PAIRS = [
  { seed: 1, stores: ['mysql', 'zookeeper'] },
  { seed: 2, stores: ['postgres', 'redis'] },
  { seed: 3, stores: ['mysql', 'mysql'] },
];

test.for(PAIRS)(
  'on $stores no ID repeats under overlapping faults, and every server recovers',
  { timeout: 600_000 },
  async (pair) => {
    const outcome = await runChaos({
      ...pair,
      faults: 30,
      ids: 10_000_000,
      directory: tempDir('chaos'),
      onProgress() {},
    });
    expect(outcome.problems, report(outcome)).toEqual([]);
    const victims = Object.keys(outcome.faults).map((kind) => kind.split(':')[0]);
    expect(victims).toEqual(expect.arrayContaining(['server', 'clock', 'first store', 'witness', 'data']));
    expect(Object.keys(outcome.calls)).toEqual(expect.arrayContaining(['Java', 'Go', 'Python', 'asyncio']));
    expect(outcome.mostFaultsAtOnce).toBeGreaterThan(1);
  },
);
