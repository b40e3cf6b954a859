import type { Command } from 'commander';
import { addServeFlags } from './serve-flags.js';
import { addStoreFlags } from './store-flags.js';

const SERVE_HELP = `
Examples:
  leafmint serve
  leafmint serve --mysql mysql://ids:secret@db:3306/ids --zookeeper zk1:2181,zk2:2181,zk3:2181
  leafmint serve --mysql-file /run/secrets/mysql --worker-id mysql \\
    --listen 0.0.0.0:7410 --client-token-file clients.txt --admin-token-file admins.txt`;

const RESEED_HELP = `
Run it, with the servers' store flags, after ZooKeeper was wiped or restored, or after restoring a MySQL that holds
worker IDs. Segments resume at once. Snowflake IDs resume after an hour, the longest that a forgotten reservation can
last, or with --all-stopped after a minute, the furthest that a server's clock may have been ahead.

With --all-stopped it also changes the fleet to the flags given: another --worker-id, or --zookeeper added or removed.

Example:
  leafmint reseed --mysql mysql://ids:secret@db:3306/ids --zookeeper zk1:2181,zk2:2181,zk3:2181`;

/** The commands that open the stores themselves, rather than call a server. */
export function addNodeCommands(program: Command): void {
  addServeFlags(program.command('serve').description('run the ID service'))
    .addHelpText('after', SERVE_HELP)
    .action(async (flags) => (await import('./serve.js')).serve(flags));

  const reseed = program
    .command('reseed')
    .description('recover from a store that has forgotten its reservations')
    .option('--all-stopped', 'state that every server of the fleet is stopped');
  addStoreFlags(reseed)
    .addHelpText('after', RESEED_HELP)
    .action(async (flags) => (await import('./reseed.js')).reseed(flags));
}
