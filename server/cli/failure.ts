import { CommanderError } from 'commander';
import { printable } from './printable.js';

/** Commander quotes what was typed, and a misplaced or misspelt argument may well be a secret. */
const ECHOES: readonly (readonly [RegExp, string])[] = [
  [/^(unknown option '(?:--[\w-]*|-.)).*'/s, "$1'"],
  [/^unknown command '(?![a-z-]{1,16}'(?:\n|$)).*'/is, 'unknown command'],
  [/^(option '[^']*') argument '.*' is invalid\./s, '$1 is invalid.'],
  [/^option '[^']*' value '.*' from env '(\w+)' is invalid\./s, '$1 is invalid.'],
  [/^command-argument value '.*' is invalid for argument ('\w+')\./s, 'argument $1 is invalid.'],
];

const URL_PASSWORD = /(:\/\/[^\s:/]*:).*@/gs;

/** What went wrong, as one line with no secret in it. */
export function failureLine(error: unknown): string {
  let message = error instanceof Error ? error.message : String(error);
  if (error instanceof CommanderError) {
    message = message.replace(/^error: /, '');
    for (const [echo, replacement] of ECHOES) message = message.replace(echo, replacement);
  }
  return `leafmint: ${printable(message.replace(URL_PASSWORD, '$1***@').replace(/\s*\n\s*/g, ' '))}\n`;
}

/** Ends the process at once, whatever it still has open. */
export function fail(error: unknown, exitCode = 1): never {
  process.stderr.write(failureLine(error));
  process.exit(exitCode);
}
