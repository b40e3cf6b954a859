import { LeafmintError } from './errors.js';

export type Mode = 'segment' | 'snowflake';

export const MAX_BATCH = 100_000;
export const MAX_LEASE = 100_000_000;
export const MAX_UUIDS = 10_000;

// Marks count as letters, since scripts such as Devanagari cannot be written without them.
const KEY_NAME = /^[\p{L}\p{M}\p{Nd}._:-]{1,128}$/u;

export function isKeyName(name: string): boolean {
  return typeof name === 'string' && KEY_NAME.test(name);
}

export function checkKeyName(name: string): void {
  if (isKeyName(name)) return;
  throw new LeafmintError('INVALID_ARGUMENT', `a key is 1 to 128 letters, digits or . _ : - (got ${quote(name)})`);
}

export function checkCount(count: number, max: number): void {
  if (Number.isInteger(count) && count >= 1 && count <= max) return;
  const got = typeof count === 'number' ? count : `a value of type ${typeof count}`;
  throw new LeafmintError('INVALID_ARGUMENT', `count must be a whole number from 1 to ${max} (got ${got})`);
}

/** A caller's text as it may stand in a message: on one line, in quotes, and cut short. */
export function quote(text: string): string {
  const whole = String(text);
  return JSON.stringify(whole.length > 140 ? `${whole.slice(0, 140)}…` : whole);
}
