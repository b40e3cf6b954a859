import type { Command } from 'commander';
import { LeafmintError } from '../../core/errors.js';
import { envOption, readTextFile } from './arguments.js';

/** Declares `--NAME` and `--NAME-file`. The file keeps the secret out of the process list. */
export function addSecretFlag(command: Command, name: string, value: string, description: string): void {
  command
    .addOption(envOption(`--${name} <${value}>`, description))
    .addOption(envOption(`--${name}-file <file>`, `the same, from a file`));
}

/** A secret of one line. A URL parser would silently join a second line to the first. */
export function readSecret(name: string, text: string | undefined, file: string | undefined): string | undefined {
  const secret = readSecretLines(name, text, file);
  if (!secret || !/[\r\n]/.test(secret)) return secret;
  throw new LeafmintError('INVALID_ARGUMENT', `--${name}${file ? '-file' : ''} must hold one line and nothing else`);
}

/** The value of `--NAME` or `--NAME-file`, whichever is set. */
export function readSecretLines(name: string, text: string | undefined, file: string | undefined): string | undefined {
  if (file === undefined) return nonEmpty(`--${name}`, text);
  if (text !== undefined) throw new LeafmintError('INVALID_ARGUMENT', `give --${name} or --${name}-file, not both`);
  return nonEmpty(`the file of --${name}-file`, readFileOf(`${name}-file`, file));
}

/** The text of the file that a flag names, if it is set. */
export function readFileOf(name: string, file: string | undefined): string | undefined {
  const path = nonEmpty(`--${name}`, file);
  return path && readTextFile(path, `the file of --${name}`);
}

/** An empty variable is most often a deployment's mistake. Taken as unset, it would silently pick another store. */
export function nonEmpty(what: string, text: string | undefined): string | undefined {
  if (text?.trim() !== '') return text?.trim();
  const variable = what.startsWith('--') ? ` (or LEAFMINT_${what.slice(2).replaceAll('-', '_').toUpperCase()})` : '';
  throw new LeafmintError('INVALID_ARGUMENT', `${what}${variable} is set but empty`);
}
