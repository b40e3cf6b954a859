// `npm run bench`: every interface beside its baseline. docs/performance.md gives the method.
import { availableParallelism, cpus } from 'node:os';
import { Command, Option } from 'commander';
import { wholeNumber } from '../../server/cli/arguments.js';
import { LOAD_CORE, pin } from './cores.js';
import { Report } from './report.js';
import { type Rig, startRig } from './rig.js';
import { commands } from './suites/commands.js';
import { interfaces, sizes, tokens } from './suites/interfaces.js';
import { refills, width } from './suites/scale.js';
import { schemes } from './suites/schemes.js';

const SUITES: Record<string, [string, (report: Report, rig: Rig) => Promise<void>]> = {
  fleet: ['MySQL and ZooKeeper', async (report, rig) => interfaces(report, rig, (await rig.fleet()).args)],
  embedded: ['The embedded store', (report, rig) => interfaces(report, rig, [])],
  sizes: ['Sizes', sizes],
  tokens: ['Tokens', tokens],
  refills: ['Refills', refills],
  width: ['Width', width],
  schemes: ['Schemes', schemes],
  commands: ['Commands', commands],
};

const { suite, seconds, rounds, only } = new Command('npm run bench --')
  .addOption(
    new Option('--suite <names...>', 'run these').choices(Object.keys(SUITES)).default(Object.keys(SUITES), 'all'),
  )
  .option('--only <pattern>', 'run the cases whose names match', (text) => new RegExp(text, 'i'), /./)
  .option('--seconds <n>', 'the length of one run', wholeNumber(1, 600), 2)
  .option('--rounds <n>', 'runs of each case, whose median is shown', wholeNumber(1, 99), 3)
  .parse()
  .opts();

if (availableParallelism() < 2) throw new Error('the benchmark needs two cores');
pin(process.pid, LOAD_CORE);
console.log(`${cpus()[0].model}, Node ${process.version}, medians of ${rounds} runs of ${seconds} s`);

const report = new Report({ seconds, rounds, only });
const rig = await startRig();
try {
  for (const name of suite) {
    const [title, run] = SUITES[name];
    report.section(title);
    await run(report, rig);
    await rig.clear();
  }
} finally {
  await rig.stop();
}
console.log(`\nMissed: ${report.missed.join('; ') || 'nothing'}`);
