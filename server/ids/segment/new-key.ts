import { randomBytes } from 'node:crypto';
import { LeafmintError } from '../../../core/errors.js';
import { greaterOf, MAX_ID } from '../../../core/ranges.js';
import { Format } from '../format/format.js';
import { describeSpec, type FormatRequest, specFor } from '../format/spec.js';
import { DEFAULT_SETTINGS, type KeyKind, type KeyRecord } from './key.js';
import { ceilingOf, defectOf, floorOf, regionOf, STRICT_AND_SCRAMBLED } from './key-rules.js';
import { Numbering } from './numbering.js';
import { MIN_DOMAIN } from './permutation.js';
import { BLOCK, isRegion, type KeyRegion, type Region } from './region.js';

export const MAX_DESCRIPTION_LENGTH = 256;
/** A formatted key's step is by default no more than this share of a period, since each restart can lose a step. */
const STEP_SHARE = 1 / 10_000;

export interface NewKey extends FormatRequest {
  name: string;
  /** The first ID. */
  start?: bigint;
  /** The last ID. */
  max?: bigint;
  step?: number;
  maxStep?: number;
  description?: string;
  strict?: boolean;
  scramble?: boolean;
  /** By default a key is regional if its fleet is. */
  regional?: boolean | undefined;
  /** As if it had been made regional above this ID, like its namesake in another region. */
  regionalAbove?: bigint | undefined;
  disabled?: boolean;
  /** Accept a key that exists already, if it is of the same kind and format and gives no ID outside `start` to `max`. */
  ifMissing?: boolean;
  /** An import has reserved the range up to `max` in this counter. */
  importedFrom?: string;
}

/** The key that is asked for, on a fleet whose new keys get `fleet`. The time matters only to a format with `{yy}`. */
export function recordFor(request: NewKey, fleet: KeyRegion, nowMs: number): KeyRecord {
  const spec = specFor(request, nowMs);
  const format = spec ? Format.of(spec) : undefined;
  const { regionalAbove: above, start: asked = format?.first ?? 1n, disabled = false } = request;
  const start = above === undefined ? asked : greaterOf(asked, above + 1n);
  const { name, max = format?.last ?? MAX_ID, maxStep = 0, description = '' } = request;
  if (format?.periods && (request.start ?? request.max) !== undefined) {
    throw invalid('a key that resets takes no first or last ID: each period runs from 1 to the end of its width');
  }
  if (start < 1n) throw invalid(`the first ID must be at least 1 (got ${start})`);
  if (format && max > format.last) throw invalid(`the format has no text above ${format.last} (got ${max})`);
  if (max < start) throw invalid(`the last ID (${max}) is below the first (${start})`);
  if (above !== undefined && (above < 0n || request.regional === false || request.scramble || format?.periods)) {
    throw invalid('only a regional key that neither is scrambled nor resets can be regional above an ID');
  }
  if ((request.regional || above !== undefined) && !isRegion(fleet)) {
    throw invalid(
      `a regional key needs ${fleet === 'older' ? '`leafmint upgrade`' : 'a fleet with --datacenter-bits'}`,
    );
  }
  const key: KeyRecord = {
    ...DEFAULT_SETTINGS,
    name,
    assigned: start - 1n,
    floor: start - 1n,
    max,
    maxStep,
    description,
    disabled,
    kind: kindFor(request, start, max),
    format: spec,
    region: request.regional === false ? 'whole' : above !== undefined && isRegion(fleet) ? { ...fleet, above } : fleet,
    importedMax: request.importedFrom ? max : undefined,
    importedFrom: request.importedFrom,
  };
  const region = regionOf(key, undefined);
  const capacity = capacityOf(key, region);
  checkCapacity(key, region, capacity);
  const steps = [DEFAULT_SETTINGS.step, maxStep > 0 ? maxStep : Infinity];
  if (format) steps.push(Math.ceil(Number(capacity) * STEP_SHARE));
  const stepped = { ...key, step: request.step ?? Math.min(...steps) };
  checkValues(stepped);
  return stepped;
}

/** How many IDs a region has of each period, or with no reset in all. */
export function capacityOf(key: KeyRecord, region: Region | undefined): bigint {
  const { format, share } = new Numbering(key, region);
  const [floor, ceiling] = format?.periods ? [0n, format.capacity - 1n] : [floorOf(key), ceilingOf(key)];
  return floor < ceiling ? share.rankOf(ceiling + 1n) - share.rankOf(floor + 1n) : 0n;
}

export function checkValues(key: KeyRecord): void {
  const defect = defectOf(key);
  if (defect) throw invalid(defect);
  if (!Number.isSafeInteger(key.maxStep)) throw invalid(`the maximum step must be below 2^53 (got ${key.maxStep})`);
  if ([...key.description].length > MAX_DESCRIPTION_LENGTH) {
    throw invalid(`a description has at most ${MAX_DESCRIPTION_LENGTH} characters`);
  }
}

/** Why a key that exists is not the one that was asked for. Servers may hold any of its IDs above its floor. */
export function differenceOf(
  existing: KeyRecord,
  wanted: KeyRecord,
  { start, max, regional }: NewKey,
  fleet: Region | undefined,
): string | undefined {
  const defect = defectOf(existing);
  if (defect) return `is stored wrongly: ${defect}`;
  const { kind, name } = existing;
  if (kind.type !== wanted.kind.type) return `is ${kind.type}, not ${wanted.kind.type}`;
  const [has, wants] = [existing, wanted].map(({ format }) =>
    format ? `the format ${describeSpec(format)}` : 'no format',
  );
  if (has !== wants) return `has ${has}, but ${wants} was asked for`;
  if (regional !== undefined && regional !== isRegion(regionOf(existing, fleet))) {
    return regional ? 'is not regional: see `leafmint keys regionalize --help`' : 'is regional';
  }
  const [first, last] =
    kind.type === 'scrambled' ? [kind.first, kind.last] : [floorOf(existing) + 1n, ceilingOf(existing)];
  if (start !== undefined && first < start) {
    const remedy = kind.type === 'scrambled' ? '' : `: run \`leafmint keys advance ${name} --to ${start - 1n}\``;
    return `may give IDs from ${first}${remedy}`;
  }
  return max !== undefined && last > max ? `may give IDs up to ${last}` : undefined;
}

function checkCapacity(key: KeyRecord, region: Region | undefined, capacity: bigint): void {
  if (region && capacity === 0n) {
    throw invalid(`region ${region.index} would have no IDs, since regions take turns at blocks of ${BLOCK}`);
  }
  if (key.kind.type !== 'scrambled' || !(key.format || region)) return;
  const numbering = new Numbering(key, region);
  const { first, last } = numbering.domainAt(0n);
  if (last - first + 1n >= MIN_DOMAIN) return;
  const where = `${numbering.format?.periods ? ' in each period' : ''}${region ? ' of each region' : ''}`;
  throw invalid(
    `a scrambled key must span at least ${MIN_DOMAIN} IDs${where}, or its order could be worked out ` +
      `(this one has ${last - first + 1n})`,
  );
}

function kindFor({ strict, scramble }: NewKey, first: bigint, last: bigint): KeyKind {
  if (strict && scramble) throw invalid(STRICT_AND_SCRAMBLED);
  if (scramble) return { type: 'scrambled', secret: randomBytes(32).toString('hex'), first, last };
  return { type: strict ? 'strict' : 'plain' };
}

function invalid(message: string): LeafmintError {
  return new LeafmintError('INVALID_ARGUMENT', message);
}
