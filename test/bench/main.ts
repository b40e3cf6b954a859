// `npm run bench`: every interface beside its baseline. docs/performance.md gives the method.
import { once } from 'node:events';
import { availableParallelism, cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { wholeNumber } from '../../server/cli/arguments.js';
import { LOAD_CORE, pin } from './cores.js';
import { Report } from './report.js';
import { type Rig, startStores } from './rig.js';
import { commands } from './suites/commands.js';
import { formats } from './suites/formats.js';
import { interfaces, sizes, tokens } from './suites/interfaces.js';
import { lived, processes } from './suites/lived.js';
import { moves } from './suites/moves.js';
import { burst, refills, width } from './suites/scale.js';
import { schemes } from './suites/schemes.js';
import { sdks } from './suites/sdks.js';
import { storeCosts } from './suites/stores.js';

const SUITES: Record<string, [string, (report: Report, rig: Rig) => Promise<void>]> = {
  lived: ['Single calls, as a server lives', lived],
  processes: ['Two processes', processes],
  fleet: ['MySQL and ZooKeeper', async (report, rig) => interfaces(report, rig, (await rig.fleet()).args)],
  embedded: ['The embedded store', (report, rig) => interfaces(report, rig, [])],
  sizes: ['Sizes', sizes],
  tokens: ['Tokens', tokens],
  refills: ['Refills', refills],
  width: ['Width', width],
  burst: ['Many keys at once', burst],
  schemes: ['Schemes', schemes],
  formats: ['Formats and regions', formats],
  sdks: ['Java, Go and Python', sdks],
  commands: ['Commands', commands],
  stores: ['Stores', storeCosts],
  moves: ['Moving and re-seeding', moves],
};

const QUICK = { suite: ['lived', 'processes', 'burst', 'schemes'], seconds: 1 };

const { suite, seconds, rounds, only, idle, pause, quick } = new Command('npm run bench --')
  .addOption(
    new Option('--suite <names...>', 'run these').choices(Object.keys(SUITES)).default(Object.keys(SUITES), 'all'),
  )
  .addOption(new Option('--quick', 'run only the main cases that have a target').implies(QUICK))
  .option('--only <pattern>', 'run the cases whose names match', (text) => new RegExp(text, 'i'), /./)
  .option('--seconds <n>', 'the length of one run', wholeNumber(1, 600), 2)
  .option('--rounds <n>', 'runs of each case, whose median is shown', wholeNumber(1, 99), 3)
  .option('--idle <seconds>', 'how long the servers idle first; V8 reacts after 100', wholeNumber(0, 3_600), 115)
  .option('--pause', 'after idling, wait for Enter, so that the machine can be made quiet')
  .parse()
  .opts();

if (availableParallelism() < 2) throw new Error('the benchmark needs two cores');
pin(process.pid, LOAD_CORE);
console.log(`${cpus()[0].model}, Node ${process.version}, medians of ${rounds} runs of ${seconds} s`);

const stores = await startStores();
const missed: string[] = [];

/** Runs a suite up to its first case, so that its servers are up. It returns the function that runs the rest. */
async function prepare(name: string): Promise<() => Promise<void>> {
  const [title, run] = SUITES[name];
  const rig = stores.rig();
  const report = new Report({ title, seconds, rounds, only, targetsOnly: quick ?? false });
  const ended = run(report, rig).finally(rig.clear);
  await Promise.race([report.waiting, ended]);
  return async () => {
    report.begin();
    await ended;
    missed.push(...report.missed);
  };
}

try {
  const prepared = [];
  for (const name of suite) prepared.push(await prepare(name));
  console.error(`The servers idle for ${idle} s.`);
  await sleep(idle * 1_000);
  if (pause) {
    console.error('Press Enter to begin.');
    await once(process.stdin, 'data');
    process.stdin.destroy();
  }
  for (const finish of prepared) await finish();
} finally {
  await stores.stop();
}
console.log(`\nMissed: ${missed.join('; ') || 'nothing'}`);
