import { createHash } from 'node:crypto';
import { LeafmintError } from '../../../core/errors.js';
import { quote } from '../../../core/requests.js';
import { Format, textOfSpec } from '../format/format.js';
import type { KeyRecord, KeySettings } from './key.js';
import { MIN_DOMAIN } from './permutation.js';
import { isRegion, type Region, sameShare } from './region.js';

export const STRICT_AND_SCRAMBLED = 'a key cannot be both strict and scrambled, since scrambled IDs have no order';
const LOST_FORM =
  'its scramble settings or format are lost or changed, so it could repeat its IDs: restore them from a backup, or use another name';
export const MAX_STEP = 1_000_000_000;
/** Keeps every count exact as a number, however fast IDs are drawn. */
const MAX_FETCH = 1_000_000_000_000;
/** What a restart loses of a day cannot be made up by raising a limit, so a formatted key is taken in smaller parts. */
const PORTIONS = { plain: 100, formatted: 500 };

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
export function refusalOf(key: KeyRecord, fleet?: Region): LeafmintError | undefined {
  const defect = defectOf(key);
  if (defect) return keyRefused(key.name, `is stored wrongly: ${defect}`);
  if (key.disabled) return keyRefused(key.name, 'is disabled');
  if (fleet && isRegion(key.region) && !sameShare(regionOf(key, fleet), fleet)) {
    return keyRefused(key.name, `scrambles the IDs of region ${key.region.index}, and this fleet is another region`);
  }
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

/** How the key turns counter values into IDs and texts. Two forms can collide, so a key never changes its form. */
export function formOf({ kind, format, region }: KeySettings): string {
  const parts = kind.type === 'scrambled' ? [kind.secret, kind.first, kind.last] : [];
  // Any other key's region only decides which values it skips.
  if (kind.type === 'scrambled' && isRegion(region)) parts.push(`${region.index}/${region.count}`);
  if (format) parts.push(textOfSpec(format));
  return parts.length === 0 ? 'plain' : createHash('sha256').update(parts.join(' ')).digest('hex');
}

/** The region whose blocks the key keeps to, on a fleet that is the given one. A copied key follows its new fleet. */
export function regionOf({ kind, region }: KeySettings, fleet: Region | undefined): Region | undefined {
  if (kind.type === 'scrambled') return isRegion(region) ? region : undefined;
  if (isRegion(region)) return { ...region, ...fleet };
  return region === 'unstated' ? fleet : undefined;
}

/** No counter value at or below this may be used. */
export function floorOf({ floor, kind }: KeyRecord): bigint {
  return kind.type === 'scrambled' && kind.first > floor ? kind.first - 1n : floor;
}

/** No counter value above this may be used. */
export function ceilingOf({ max, kind, format, importedMax = max }: KeyRecord): bigint {
  const limits = [kind.type === 'scrambled' ? kind.last : importedMax, format ? Format.of(format).last : max];
  return limits.reduce((least, limit) => (limit < least ? limit : least), max);
}

/** How many values are not yet reserved. It is exact whenever it is small enough to limit a fetch. */
export function leftOf(key: KeyRecord): number {
  return Math.max(0, Number(ceilingOf(key) - key.assigned));
}

/** The most that one fetch or lease may take: the step, and beyond it no more than a small part of what is left. */
export function portionOf({ step, maxStep, format }: KeySettings, left: number): number {
  return Math.max(
    step,
    Math.min(Math.floor(left / PORTIONS[format ? 'formatted' : 'plain']), maxStep || Infinity, MAX_FETCH),
  );
}
