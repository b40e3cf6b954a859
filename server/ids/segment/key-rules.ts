import { createHash } from 'node:crypto';
import { LeafmintError } from '../../../core/errors.js';
import { type IdRange, lastOf } from '../../../core/ranges.js';
import { quote } from '../../../core/requests.js';
import type { KeyRecord, KeySettings } from './key.js';
import { MIN_DOMAIN } from './permutation.js';

export const STRICT_AND_SCRAMBLED = 'a key cannot be both strict and scrambled, since scrambled IDs have no order';
const LOST_FORM =
  'its scramble settings are lost or changed, so it could repeat its IDs: restore them from a backup, or use another name';
export const MAX_STEP = 1_000_000_000;
/** Keeps every count exact as a number, however fast IDs are drawn. */
const MAX_FETCH = 1_000_000_000_000;

/** Why a key's values make no sense, if they do not. */
export function defectOf(key: KeyRecord): string | undefined {
  const { step, maxStep, kind } = key;
  if (key.defect) return key.defect;
  if (key.assigned < 0n) return `assigned_index is negative (${key.assigned})`;
  if (!Number.isInteger(step) || step < 1 || step > MAX_STEP) return `step must be from 1 to ${MAX_STEP} (got ${step})`;
  if (maxStep !== 0 && !(maxStep >= step)) return `the maximum step (${maxStep}) is below the step (${step})`;
  if (key.form !== undefined && key.form !== formOf(key)) return LOST_FORM;
  if (kind.type !== 'scrambled') return undefined;
  if (kind.first < 1n || kind.last - kind.first + 1n < MIN_DOMAIN) {
    return `a scrambled key must span at least ${MIN_DOMAIN} IDs`;
  }
  return /^[0-9a-f]{64}$/.test(kind.secret) ? undefined : 'the scramble secret is damaged';
}

/** Why the key may issue nothing now, not even from stock. */
export function refusalOf(key: KeyRecord): LeafmintError | undefined {
  const defect = defectOf(key);
  if (defect) return keyRefused(key.name, `is stored wrongly: ${defect}`);
  if (key.disabled) return keyRefused(key.name, 'is disabled');
  if (!key.halted) return undefined;
  return keyRefused(
    key.name,
    'is halted because its counter went back: run `leafmint keys advance` past every ID in use',
  );
}

export function keyRefused(name: string, reason: string): LeafmintError {
  return new LeafmintError('FAILED_PRECONDITION', `key ${quote(name)} ${reason}`);
}

export function keyNotFound(name: string): LeafmintError {
  return new LeafmintError('NOT_FOUND', `there is no key ${quote(name)}: create it with \`leafmint keys create\``);
}

export function keyUsedUp(key: KeyRecord): LeafmintError {
  return new LeafmintError(
    'OUT_OF_RANGE',
    `key ${quote(key.name)} has too few IDs left: its last is ${ceilingOf(key)}`,
  );
}

/** How the key turns counter values into IDs. IDs of two forms can collide, so a key never changes its form. */
export function formOf({ kind }: KeySettings): string {
  if (kind.type !== 'scrambled') return 'plain';
  return createHash('sha256').update(`${kind.secret} ${kind.first} ${kind.last}`).digest('hex');
}

/** No counter value at or below this may be used. */
export function floorOf({ floor, kind }: KeyRecord): bigint {
  return kind.type === 'scrambled' && kind.first > floor ? kind.first - 1n : floor;
}

/** No counter value above this may be used. */
export function ceilingOf({ max, kind, importedMax = max }: KeyRecord): bigint {
  const limit = kind.type === 'scrambled' ? kind.last : importedMax;
  return limit < max ? limit : max;
}

/** How many values are not yet reserved. It is exact whenever it is small enough to limit a fetch. */
export function leftOf(key: KeyRecord): number {
  return Math.max(0, Number(ceilingOf(key) - key.assigned));
}

/** The most that one fetch or lease may take: the step, and beyond it no more than 1% of what is left. */
export function portionOf({ step, maxStep }: KeySettings, left: number): number {
  return Math.max(step, Math.min(Math.floor(left / 100), maxStep || Infinity, MAX_FETCH));
}

/** The parts of the ranges that lie between the key's floor and ceiling. */
export function withinBounds(key: KeyRecord, ranges: readonly IdRange[]): IdRange[] {
  const [floor, ceiling] = [floorOf(key), ceilingOf(key)];
  return ranges.flatMap((range) => {
    const start = range.start > floor ? range.start : floor + 1n;
    const last = lastOf(range) < ceiling ? lastOf(range) : ceiling;
    return start <= last ? [{ start, count: Number(last - start) + 1 }] : [];
  });
}
