import { existsSync, readFileSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { type Command, InvalidArgumentError, Option } from 'commander';
import ms from 'ms';
import { LeafmintError } from '../../core/errors.js';
import { type HostPort, parseHostPort } from '../../core/host-port.js';
import { MAX_ID } from '../../core/ranges.js';
import { checkKeyName } from '../../core/requests.js';
import { ALPHABET_NAMES } from '../ids/format/alphabets.js';

/** Node's timers overflow a little above this. */
const MAX_DURATION_MS = 24 * 24 * 3_600_000;
const ON = ['1', 'true', 'yes', 'on'];
const OFF = ['', '0', 'false', 'no', 'off'];

/** An option that is also a variable: `--data-dir` is LEAFMINT_DATA_DIR. The flag wins. */
export function envOption(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`LEAFMINT_${option.name().replaceAll('-', '_').toUpperCase()}`);
}

/** Commander turns a switch on whenever its variable is set, even to "false". This reads the value instead. */
export function readSwitchVariables(command: Command): void {
  for (const option of command.options) {
    const name = option.attributeName();
    if (!option.envVar || !option.isBoolean() || command.getOptionValueSource(name) !== 'env') continue;
    const value = (process.env[option.envVar] ?? '').trim().toLowerCase();
    if (!ON.includes(value) && !OFF.includes(value)) {
      throw new LeafmintError('INVALID_ARGUMENT', `${option.envVar} must be true or false`);
    }
    command.setOptionValueWithSource(name, ON.includes(value), 'env');
  }
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => Number(integerWithin(text, BigInt(least), BigInt(most)));
}

/** Exact, from 0 to 2^63 - 1. */
export function bigInteger(text: string): bigint {
  return integerWithin(text, 0n, MAX_ID);
}

function integerWithin(text: string, least: bigint, most: bigint): bigint {
  const value = /^[+-]?\d+$/.test(text.trim()) ? BigInt(text) : undefined;
  if (value !== undefined && value >= least && value <= most) return value;
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}, in digits only.`);
}

/** In milliseconds. A bare number other than 0 is refused, since it could as well mean seconds. */
export function duration(text: string): number {
  const trimmed = text.trim();
  const durationMs = /^0$|[a-z]$/i.test(trimmed) ? ms(trimmed as ms.StringValue) : Number.NaN;
  if (durationMs >= 0 && durationMs <= MAX_DURATION_MS) return Math.ceil(durationMs);
  throw new InvalidArgumentError('It must be a duration with a unit, such as 500ms, 5s or 2m, of at most 24 days.');
}

/** In milliseconds since 1970. A time with no zone is refused, since hosts in different zones would differ on it. */
export function moment(text: string): number {
  const trimmed = text.trim().toUpperCase().replace(/\s+/, 'T');
  if (/^(0|\d{11,15})$/.test(trimmed)) return Number(trimmed);
  const date = /^(\d{4}-\d\d-\d\d)(T[\d:.]+(Z|[+-]\d\d:\d\d))?$/.exec(trimmed)?.[1];
  // Date.parse takes 30 February for a day in March.
  const timeMs = date && new Date(date).toJSON()?.startsWith(date) ? Date.parse(trimmed) : Number.NaN;
  if (timeMs >= 0) return timeMs;
  throw new InvalidArgumentError('It must be like 2026-01-01, 2026-01-01T08:00+08:00 or 1767225600000 (milliseconds).');
}

/** In any letter case. */
export function oneOf<const Choice extends string>(choices: readonly Choice[]): (text: string) => Choice {
  return (text) => {
    const choice = choices.find((each) => each.toLowerCase() === text.trim().toLowerCase());
    if (choice !== undefined) return choice;
    throw new InvalidArgumentError(`It must be one of ${choices.join(', ')}.`);
  };
}

export function alphabetOption(description: string): Option {
  return new Option(`--alphabet <${ALPHABET_NAMES.join('|')}>`, description).argParser(oneOf(ALPHABET_NAMES));
}

/** From 1 to 12, by its number or its English name. */
export function month(text: string): number {
  const names = 'january february march april may june july august september october november december'.split(' ');
  const typed = text.trim().toLowerCase();
  return (typed.length >= 3 && names.findIndex((name) => name.startsWith(typed)) + 1) || wholeNumber(1, 12)(text);
}

/** Letter case counts, as it does in every store. */
export function keyName(text: string): string {
  const name = text.trim();
  checkKeyName(name);
  return name;
}

export function hostPort(text: string): HostPort {
  const parsed = parseHostPort(text);
  if (parsed) return parsed;
  throw new InvalidArgumentError('It must be HOST:PORT, such as 127.0.0.1:7410 or [::1]:7410.');
}

/** A UTF-8 file without its BOM. `what` names it in an error, as in "the token file". */
export function readTextFile(path: string, what: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (cause) {
    const { code, errno = 0, message } = cause as NodeJS.ErrnoException;
    const notText = code === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    const reason = notText ? 'it is not UTF-8 text' : (getSystemErrorMap().get(errno)?.[1] ?? message);
    // What names no file may be the secret itself, put where its path belongs.
    const shown = existsSync(path) ? ` ${JSON.stringify(path)}` : '';
    throw new LeafmintError('INVALID_ARGUMENT', `cannot read ${what}${shown}: ${reason}`);
  }
}
