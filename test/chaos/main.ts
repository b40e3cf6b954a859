import { randomInt } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { oneOf, wholeNumber } from '../../server/cli/arguments.js';
import { BACKENDS, type BackendName } from './backends.js';
import { report } from './report.js';
import { runChaos } from './run.js';

const count = wholeNumber(1, Number.MAX_SAFE_INTEGER);
const stores = (text: string) => text.split(',').map(oneOf(Object.keys(BACKENDS)));
const { keep, ...flags } = new Command('npm run chaos --')
  .description('Draw IDs from three real servers under overlapping faults, record every ID, and check them all.')
  .option('--seed <n>', 'picks the faults', count, randomInt(1, 1_000_000))
  .option('--faults <n>', 'go on for at least this many faults', count, 30)
  .option('--ids <n>', 'and at least this many IDs', count, 10_000_000)
  .option('--stores <first,witness>', `each one of ${Object.keys(BACKENDS).join(', ')}`, stores, ['mysql', 'zookeeper'])
  .option('--keep', 'keep the journals and logs even if the run passes')
  .parse()
  .opts<{ seed: number; stores: BackendName[]; faults: number; ids: number; keep?: boolean }>();

// An exit, unlike a signal, ends the child processes and removes their data.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const directory = mkdtempSync(join(tmpdir(), 'leafmint-chaos-'));
console.error(`Seed ${flags.seed}. Journals and logs are in ${directory}`);
const outcome = await runChaos({ ...flags, directory, onProgress: console.error });
console.log(report(outcome));
if (outcome.problems.length > 0) process.exitCode = 1;
else if (!keep) rmSync(directory, { recursive: true });
