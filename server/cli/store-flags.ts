import { type Command, InvalidArgumentError, Option } from 'commander';
import type { WorkerRange } from '../ids/snowflake/choose-slot.js';
import { STORE_KINDS } from '../stores/kinds.js';
import { envOption, oneOf, wholeNumber } from './arguments.js';
import { type LayoutFlags, layoutOptions } from './layout-flags.js';
import { addSecretFlag } from './secrets.js';

const WORKER_SOURCES = ['stores', 'zookeeper', 'mysql', 'hostname', 'ip', 'mac'] as const;
const MAX_WORKER = 2 ** 16 - 1;

export type WorkerIdFlag = (typeof WORKER_SOURCES)[number] | number;

/** The flags that say which stores a node uses, and how its Snowflake IDs are laid out. `flagOf` reads those of each store. */
export interface StoreFlags extends LayoutFlags {
  dataDir?: string;
  toWitness?: string;
  toWitnessFile?: string;
  workerId?: WorkerIdFlag;
  workerRange?: WorkerRange;
}

export function addStoreFlags(command: Command): Command {
  command.optionsGroup('Stores:');
  command.addOption(
    envOption('--data-dir <dir>', "this host's files, such as the embedded store (default: the user's data directory)"),
  );
  for (const { name, flag } of STORE_KINDS) {
    if (flag?.value === 'url') addUrlFlag(command, name, flag.help);
    else if (flag) command.addOption(envOption(`--${name} <${flag.value}>`, flag.help));
    if (flag?.authHelp) addSecretFlag(command, `${name}-auth`, 'user:password', flag.authHelp);
  }
  addUrlFlag(
    command,
    'witness',
    "the second store: any store's URL, file:///dir, or none (default on loopback: a file)",
  );

  const snowflake = [
    envOption('--worker-id <source>', `a number, or one of ${WORKER_SOURCES.join(', ')}`).argParser(workerId),
    envOption('--worker-range <first-last>', 'take only these worker IDs').argParser(workerRange),
    ...layoutOptions(),
  ];
  command.optionsGroup("Snowflake (what is left out follows the fleet's record):");
  for (const option of snowflake) command.addOption(option);
  return command;
}

/** Declares `--NAME`, `--NAME-file` and `--NAME-tls-ca`. */
export function addUrlFlag(command: Command, name: string, description: string): void {
  addSecretFlag(command, name, 'url', description);
  command.addOption(envOption(`--${name}-tls-ca <file>`, 'reach it over TLS, trusting this CA'));
}

/** The value of `--NAME`. */
export function flagOf(flags: StoreFlags, name: string): string | undefined {
  return (flags as Record<string, string | undefined>)[new Option(`--${name}`).attributeName()];
}

function workerId(text: string): WorkerIdFlag {
  return /^\s*[+-]?\d/.test(text) ? wholeNumber(0, MAX_WORKER)(text) : oneOf(WORKER_SOURCES)(text);
}

function workerRange(text: string): WorkerRange {
  const [first, last] = /^\s*(\d{1,5})\s*-\s*(\d{1,5})\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  if (first !== undefined && last !== undefined && first <= last) return { first, last };
  throw new InvalidArgumentError('It must be FIRST-LAST, such as 512-1023.');
}
