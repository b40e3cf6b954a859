import type { Command } from 'commander';
import { addServeFlags } from '../serve-flags.js';
import { addFleetCommands } from './fleet.js';
import { addImportCommands } from './import.js';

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

  addImportCommands(program);
}
