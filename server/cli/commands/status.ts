import type { Command } from 'commander';
import { duration, rate } from '../../monitoring/page/format.js';
import { addConnectionOptions, ask, type ConnectionFlags } from '../connect.js';
import { examples, note, type OutputFlags, print, printFields, printJson, printTable } from '../output.js';
import { printable } from '../printable.js';

/** As that of `health`. A failure to ask exits with 1, as in every command. */
const EXIT_NOT_WELL = 4;

interface StatusFlags extends ConnectionFlags, OutputFlags {
  forget?: string;
}

export function addStatusCommand(program: Command): void {
  const command = program
    .command('status')
    .description('show every server of the fleet, and what needs attention')
    .option('--forget <name>', 'stop reporting a server that has vanished; this needs an admin token')
    .option('--json', 'print a JSON object')
    .addHelpText(
      'after',
      '\nAny one server answers for all. Exit codes: 0 all is well, 1 no answer, 4 not all is well.',
    )
    .addHelpText('after', examples('leafmint status', 'leafmint status --addr ids-1:7410,ids-2:7410 --json'))
    .action(showStatus);
  addConnectionOptions(command);
}

async function showStatus(flags: StatusFlags): Promise<void> {
  if (flags.forget !== undefined) {
    const name = flags.forget.trim();
    await ask(flags, (server, wait) => server.call(server.admin, 'forgetServer', { name }, wait));
    return note(`forgot the server ${name}`);
  }
  const status = await ask(flags, (server, wait) => server.call(server.admin, 'listServers', {}, wait));
  const well = status.problems.length === 0;
  if (!well) process.exitCode = EXIT_NOT_WELL;
  if (flags.json) return printJson({ well, ...status });
  await printFields({ fleet: status.fleetId });
  await print('\n');
  await printTable([
    ['SERVER', 'STATE', 'VERSION', 'UP', 'IDS/S', 'ADDRESS', 'PAGE'],
    ...status.servers.map(({ name, state, version, uptimeSeconds, idsPerSecond, address, url }) => [
      ...[name, state, version, duration(uptimeSeconds), rate(idsPerSecond), address, url || '-'],
    ]),
  ]);
  await print(`\n${well ? 'All is well.' : status.problems.map(printable).join('\n')}\n`);
}
