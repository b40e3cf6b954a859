import { expect, test } from 'vitest';
import { tempDir } from '../support/temp.js';
import { report } from './report.js';
import { runChaos } from './run.js';

test('under overlapping faults no ID repeats, and every server recovers', { timeout: 600_000 }, async () => {
  const outcome = await runChaos({
    seed: 1,
    stores: ['mysql', 'zookeeper'],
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
});
