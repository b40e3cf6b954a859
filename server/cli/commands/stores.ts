import { type Command, Option } from 'commander';
import { bigInteger } from '../arguments.js';
import { addServeFlags } from '../serve-flags.js';
import { addStoreFlags, addUrlFlag } from '../store-flags.js';
import { addFleetCommands } from './fleet.js';

const SERVE_HELP = `
Examples:
  leafmint serve
  leafmint serve --mysql mysql://ids:secret@db:3306/ids --zookeeper zk1:2181,zk2:2181,zk3:2181
  leafmint serve --mysql-file /run/secrets/mysql --witness-file /run/secrets/redis \\
    --listen 0.0.0.0:7410 --client-token-file clients.txt --admin-token-file admins.txt`;

const DOCTOR_HELP = `
Give it the flags or variables of \`serve\`. It creates no fleet, table or key, and takes no worker ID.
Exit codes: 0 nothing failed (there may be warnings), 1 bad arguments, 2 a check failed.

Example:
  leafmint doctor --mysql-file /run/secrets/mysql --zookeeper zk1:2181,zk2:2181,zk3:2181`;

const IMPORT_HELP = `
Each tag becomes a key, bounded by a range that is first reserved in Leaf's own row, so Leaf can go on running.
Run it again to take new tags, and to give a new range to each key that has used half of its own.
Give it the servers' store flags. Exit codes: 0 done, 1 bad arguments or a store is away, 2 a tag was skipped.

Examples:
  leafmint import leaf --from-file leaf.url --mysql-file ids.url --zookeeper zk1:2181 --dry-run
  leafmint import leaf --from-file leaf.url --mysql-file ids.url --zookeeper zk1:2181 --tag order
  leafmint import leaf --from-file leaf.url --mysql-file ids.url --zookeeper zk1:2181 --fence`;

/** The commands that open the stores themselves, rather than call a server. */
export function addNodeCommands(program: Command): void {
  addServeFlags(program.command('serve').description('run the ID service'))
    .addHelpText('after', SERVE_HELP)
    .action(async (flags) => (await import('../../app/processes/launch.js')).launch(flags));

  addFleetCommands(program);

  const doctor = program
    .command('doctor')
    .description('check a configuration against its live stores')
    .option('--json', 'print the findings as a JSON array');
  addServeFlags(doctor)
    .addHelpText('after', DOCTOR_HELP)
    .action(async (flags) => (await import('../../doctor/doctor.js')).doctor(flags));

  addImportLeaf(program.command('import').description('take counters over from another ID service'));
}

function addImportLeaf(parent: Command): void {
  const leaf = parent.command('leaf').description("take tags over from Leaf's leaf_alloc table, while Leaf runs");
  addUrlFlag(leaf, 'from', "Leaf's database: mysql://user:password@host:port/db");
  leaf
    .option('--tag <tags...>', 'only these tags')
    .option('--reserve <n>', 'how many IDs to reserve for each key (default: 1000000000)', bigInteger)
    .option('--fence', 'reserve all that is left: Leaf can fetch no more, and the key is no longer bounded')
    .addOption(
      new Option('--unfence', 'the way back: bound the key again, and let Leaf go on above it').conflicts('fence'),
    )
    .option('--adopt', 'also take a key that is not from an import, whose earlier IDs may be among those of Leaf')
    .option('--dry-run', 'say what would be done, and change nothing')
    .option('--json', 'print a JSON array, with an entry for each tag');
  addStoreFlags(leaf)
    .addHelpText('after', IMPORT_HELP)
    .action(async (flags) => (await import('../../import/import.js')).importLeaf(flags));
}
