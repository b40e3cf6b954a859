import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { usableCores } from '../../server/app/processes/count.js';
import { mergeMetrics } from '../../server/app/processes/merge-metrics.js';
import { mergeStatus } from '../../server/app/processes/merge-status.js';
import { tempDir } from '../support/temp.js';

const pages = (...bodies: string[]) => bodies.map((body, at) => ({ process: at + 1, body }));

test.each([
  [{}, 8],
  [{ 'cpu.max': 'max 100000\n' }, 8],
  [{ 'cpu.max': '250000 100000\n' }, 2],
  [{ 'cpu.max': '50000 100000\n' }, 1],
  [{ 'cpu/cpu.cfs_quota_us': '-1\n', 'cpu/cpu.cfs_period_us': '100000\n' }, 8],
  [{ 'cpu/cpu.cfs_quota_us': '300000\n', 'cpu/cpu.cfs_period_us': '100000\n' }, 3],
])("a container's limit of %j on 8 cores leaves %i", (files, cores) => {
  const root = tempDir('cgroup');
  mkdirSync(join(root, 'cpu'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
  expect(usableCores(root, 8)).toBe(cores);
});

test("every sample is labelled with its process, and a metric's samples stay together", () => {
  const up = '# HELP up Is it up?\n# TYPE up gauge\n';
  const took = '# HELP took Time.\n# TYPE took histogram\n';
  expect(mergeMetrics(pages(`${up}up 1\n`, `${took}took_bucket{le="a {b} c"} 3\ntook_sum 2\n\n${up}up 0\n`))).toBe(
    `${up}up{process="1"} 1\nup{process="2"} 0\n\n${took}took_bucket{process="2",le="a {b} c"} 3\ntook_sum{process="2"} 2\n`,
  );
});

test('a status adds up what each process counts, and otherwise shows the worse', () => {
  const first = {
    uptimeSeconds: 900,
    errors: { NOT_FOUND: 1 },
    modes: [{ mode: 'segment', canIssue: true, issued: '9007199254740993', plot: [1, 2, 3] }],
    keys: [{ name: 'a', state: 'ok', last: '99', stockSeconds: null }],
    troubled: [],
  };
  const second = {
    uptimeSeconds: 5,
    errors: { NOT_FOUND: 2, UNAVAILABLE: 1 },
    modes: [{ mode: 'segment', canIssue: false, failure: 'no store', issued: '2', plot: [10] }],
    keys: [{ name: 'a', state: 'stalled', last: '99', stockSeconds: 0 }],
    troubled: [{ name: 'a' }],
  };
  expect(JSON.parse(mergeStatus(pages(JSON.stringify(first), JSON.stringify(second))))).toEqual({
    uptimeSeconds: 900,
    errors: { NOT_FOUND: 3, UNAVAILABLE: 1 },
    modes: [{ mode: 'segment', canIssue: false, failure: 'no store', issued: '9007199254740995', plot: [1, 2, 13] }],
    keys: second.keys,
    troubled: second.troubled,
    processes: [
      { process: 1, ...first },
      { process: 2, ...second },
    ],
  });
});
