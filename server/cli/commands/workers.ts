import type { Command } from 'commander';
import { addConnectionOptions, ask, type ConnectionFlags } from '../connect.js';
import { examples, note, type OutputFlags, printJson, printTable } from '../output.js';

export function addWorkersCommand(program: Command): void {
  const command = program
    .command('workers')
    .description('list the Snowflake worker IDs, their holders and their reservations')
    .option('--json', 'print a JSON array')
    .addHelpText('after', '\nThe state "current" marks the live worker of the server that answered.')
    .addHelpText('after', examples('leafmint workers', "leafmint workers --json | jq '.[] | select(.alive)'"))
    .action(listWorkers);
  addConnectionOptions(command);
}

async function listWorkers(flags: ConnectionFlags & OutputFlags): Promise<void> {
  const reply = await ask(flags, (server, wait) => server.call(server.admin, 'listWorkers', {}, wait));
  const workers = reply.workers.map((worker) => ({ ...worker, reservedUntilMs: Number(worker.reservedUntilMs) }));
  if (flags.json) return printJson(workers);
  if (workers.length === 0) return note('no worker ID has been used yet');
  await printTable([
    ['WORKER', 'STATE', 'RESERVED-UNTIL', 'HOLDER'],
    ...workers.map(({ id, current, alive, reservedUntilMs, name }) => [
      id,
      current ? 'current' : alive ? 'alive' : 'gone',
      // Unlike toISOString, this does not throw on a time that was damaged in the store.
      new Date(reservedUntilMs).toJSON() ?? reservedUntilMs,
      name,
    ]),
  ]);
}
