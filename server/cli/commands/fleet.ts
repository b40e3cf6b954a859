import type { Command } from 'commander';
import { examples } from '../output.js';
import { addStoreFlags, addUrlFlag } from '../store-flags.js';

const STORES = '--mysql-file ids.url --zookeeper zk1:2181,zk2:2181,zk3:2181';
const ALL_STOPPED = 'state that every server of the fleet is stopped';

const RESEED_HELP = `
A restore of one store needs nothing. Run this, with the servers' store flags, when they refuse a store as empty or
outdated: it fills that store from the other, and IDs flow again at once.

If no other store is left to go by, Snowflake IDs are held back until every forgotten reservation has ended, or with
--all-stopped for a minute. With --all-stopped it also takes a changed --worker-id, or --witness none.`;

const MOVE_HELP = `
Give it the servers' present store flags. It fences the old store first, so servers live on their stock until you
restart them, one at a time, on the new one. If it is cut short, run it again.`;

/** The commands that found, recover and change a fleet. Each takes the store flags of `serve`. */
export function addFleetCommands(program: Command): void {
  const commands = () => import('../../app/fleet-commands.js');
  const add = (name: string, description: string, help: string, ...shown: string[]): Command =>
    program
      .command(name)
      .description(description)
      .addHelpText('after', help)
      .addHelpText('after', examples(...shown.map((rest) => `leafmint ${name} ${STORES} ${rest}`.trim())));

  const init = add(
    'init',
    'found a fleet on empty stores, and print its ID',
    '\nRun it once, by hand: never in a start script.',
    '',
  )
    .option('--json', 'print JSON')
    .action(async (flags) => (await commands()).runInit(flags));

  const reseed = add(
    'reseed',
    'fill a store that was wiped or replaced from the other one',
    RESEED_HELP,
    '',
    '--new-fleet',
  )
    .option('--new-fleet', 'these stores are a copy, such as a dump of production: make it a fleet of its own')
    .option('--old-store-gone', 'state that the store to be replaced, which cannot be reached, is gone for good')
    .option('--all-stopped', ALL_STOPPED)
    .option('--fleet <id>', "the fleet's ID, for when no store is left that knows it")
    .action(async (flags) => (await commands()).runReseed(flags));

  const upgrade = add(
    'upgrade',
    'shut servers of the earlier release out, once every server runs this one',
    '',
    '',
  ).action(async (flags) => (await commands()).runUpgrade(flags));

  const configure = add(
    'configure',
    "change the fleet's --worker-range or --worker-id, and print its record",
    '',
    '--worker-range 0-1023',
  )
    .option('--all-stopped', `${ALL_STOPPED}, as a change of --worker-id needs`)
    .option('--json', 'print JSON')
    .action(async (flags) => (await commands()).runConfigure(flags));

  const move = add(
    'move',
    'move the counters or the witness to another store',
    MOVE_HELP,
    '--to-file new.url',
    '--to-witness zookeeper://zk4:2181',
  )
    .option('--dry-run', 'check the stores, say what would be copied, and change nothing')
    .action(async (flags) => (await import('../../app/move-command.js')).runMove(flags));
  addUrlFlag(move, 'to', 'the empty store that takes the counters');
  addUrlFlag(move, 'to-witness', 'the empty store that becomes the witness');

  const history = add('history', 'list who changed the fleet, when and how', '', '')
    .option('--json', 'print JSON')
    .action(async (flags) => (await import('../../app/history-command.js')).runHistory(flags));

  for (const command of [init, reseed, upgrade, configure, move, history]) addStoreFlags(command);
}
