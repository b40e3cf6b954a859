#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { readSwitchVariables } from './arguments.js';
import { fail } from './failure.js';

// Every command is declared on every run, so each loads gRPC, stores and the like only inside its action.

const { version } = createRequire(import.meta.url)('leafmint/package.json') as { version: string };

const program = new Command('leafmint')
  .description('Unique 64-bit IDs: segment counters and Snowflake, over gRPC and HTTP.')
  .version(version)
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({ outputError: () => {} })
  .hook('preAction', (_program, command) => readSwitchVariables(command));

try {
  await program.parseAsync();
} catch (error) {
  const printedHelpOrVersion = error instanceof CommanderError && /^commander\.(help|version)/.test(error.code);
  if (printedHelpOrVersion) process.exitCode = error.exitCode;
  else fail(error);
}
