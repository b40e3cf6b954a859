import { describeFailure, simulate } from './simulate.js';

// `main.ts SEED` tells the story of one seed. `main.ts FIRST COUNT` runs many, and names those that fail.

const [first = Number.NaN, count = 1] = process.argv.slice(2).map(Number);
if (!Number.isSafeInteger(first) || !Number.isSafeInteger(count) || count < 1) {
  console.error('usage: npx tsx test/simulation/main.ts SEED [COUNT]');
  process.exit(2);
}

const startedMs = performance.now();
let failed = 0;
for (let seed = first; seed < first + count; seed++) {
  const outcome = await simulate(seed);
  if (count === 1) console.log(outcome.story.join('\n'));
  if (!outcome.violation) continue;
  console.log(describeFailure(outcome));
  failed++;
}
console.log(`${failed} of ${count} seeds failed, in ${((performance.now() - startedMs) / 1_000).toFixed(1)} s`);
process.exitCode = failed > 0 ? 1 : 0;
