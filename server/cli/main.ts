#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { VERSION } from '../version.js';
import { readSwitchVariables } from './arguments.js';
import { addBoundsCommand } from './commands/bounds.js';
import { addDecodeCommand } from './commands/decode.js';
import { addHealthCommand } from './commands/health.js';
import { addKeysCommand } from './commands/keys.js';
import { addNextCommand } from './commands/next.js';
import { addStatusCommand } from './commands/status.js';
import { addNodeCommands } from './commands/stores.js';
import { addUuidCommand } from './commands/uuid.js';
import { addWorkersCommand } from './commands/workers.js';
import { fail } from './failure.js';
import { examples, print } from './output.js';

// Every command is declared on every run, so each loads gRPC, stores and the like only inside its action.

const program = new Command('leafmint')
  .description('Unique 64-bit IDs: segment counters and Snowflake, over gRPC and HTTP.')
  .version(VERSION)
  .addHelpText(
    'after',
    examples(
      'leafmint serve                # a server on this host, with nothing else to install',
      'leafmint keys create order',
      'leafmint next order -n 3',
      'leafmint next --snowflake',
      'leafmint next --help          # every command has its own help',
    ),
  )
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({ writeOut: print, outputError: () => {} })
  .hook('preAction', (_program, command) => readSwitchVariables(command));

addNodeCommands(program);
addNextCommand(program);
addKeysCommand(program);
addDecodeCommand(program);
addBoundsCommand(program);
addUuidCommand(program);
addWorkersCommand(program);
addHealthCommand(program);
addStatusCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  const printedHelpOrVersion = error instanceof CommanderError && /^commander\.(help|version)/.test(error.code);
  if (printedHelpOrVersion) process.exitCode = error.exitCode;
  else fail(error);
}
