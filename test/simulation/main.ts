import { describeFailure, simulate } from './simulate.js';

// `main.ts SEED` tells the story of one seed. `main.ts FIRST COUNT` runs many, and names those that fail.
// With `races` before them, the seeds are those of the close-up of one worker ID.

const races = process.argv[2] === 'races';
const [first = Number.NaN, count = 1] = process.argv.slice(races ? 3 : 2).map(Number);
if (!Number.isSafeInteger(first) || !Number.isSafeInteger(count) || count < 1) {
  console.error('usage: npx tsx test/simulation/main.ts [races] SEED [COUNT]');
  process.exit(2);
}

const startedMs = performance.now();
let failed = 0;
for (let seed = first; seed < first + count; seed++) {
  const outcome = await simulate(seed, races ? 'races' : {});
  if (count === 1) console.log(outcome.story.join('\n'));
  if (outcome.violations.length === 0) continue;
  console.log(describeFailure(outcome));
  failed++;
}
console.log(`${failed} of ${count} seeds failed, in ${((performance.now() - startedMs) / 1_000).toFixed(1)} s`);
process.exitCode = failed > 0 ? 1 : 0;
