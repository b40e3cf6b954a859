import { MAX_ID } from '../../core/ranges.js';
import { textOfSpec } from '../ids/format/format.js';
import { specFrom } from '../ids/format/spec.js';
import { DEFAULT_SETTINGS, type KeyRecord } from '../ids/segment/key.js';
import { STRICT_AND_SCRAMBLED } from '../ids/segment/key-rules.js';
import { isRegion, type KeyRegion } from '../ids/segment/region.js';

/** A key as every store keeps it: texts, under the names of the columns in sql/schema.sql where it has one. */
export type KeyFields = Record<string, string>;

/** The stored form of the parts that `key` has. */
export function toFields(key: Partial<KeyRecord>): KeyFields {
  const scramble = key.kind?.type === 'scrambled' ? key.kind : undefined;
  const values = {
    assigned_index: key.assigned,
    max_index: key.max,
    revision: key.revision,
    form: key.form,
    imported_max: key.importedMax,
    imported_from: key.importedFrom,
    step: key.step,
    max_step: key.maxStep,
    description: key.description,
    disabled: key.disabled,
    halted: key.halted,
    floor_index: key.floor,
    strict: key.kind && key.kind.type === 'strict',
    scramble_secret: scramble?.secret,
    scramble_first: scramble?.first,
    scramble_last: scramble?.last,
    format: key.format === null ? '' : key.format && textOfSpec(key.format),
    region: key.region && textOfRegion(key.region),
    last_change: key.lastChange,
  };
  return Object.fromEntries(
    Object.entries(values)
      .filter(([, value]) => value !== undefined)
      .map(([field, value]) => [field, String(typeof value === 'boolean' ? Number(value) : value)]),
  );
}

/** Absent settings take their defaults. Anything else that is absent or unreadable becomes the key's `defect`. */
export function fromFields(name: string, fields: Readonly<Record<string, unknown>>): KeyRecord {
  let defect: string | undefined;
  const integer = (field: string, fallback?: bigint | number | boolean): bigint => {
    const value = fields[field];
    if (value == null && fallback !== undefined) return BigInt(fallback);
    if (/^(0|-?[1-9]\d*)$/.test(String(value))) return BigInt(String(value));
    defect ??= `its ${field} is ${value == null ? 'NULL or missing' : 'not a whole number'}`;
    return 0n;
  };
  const parsed = <Value>(field: string, parse: (text: string) => Value, fallback: Value): Value => {
    try {
      return fields[field] ? parse(String(fields[field])) : fallback;
    } catch {
      defect ??= `its ${field} is damaged, or not one that this server knows`;
      return fallback;
    }
  };
  const max = integer('max_index');
  const scrambled = (fields.scramble_secret ?? fields.scramble_first ?? fields.scramble_last) != null;
  if (scrambled && fields.scramble_secret == null) defect ??= 'its scramble_secret is NULL or missing';
  const strict = integer('strict', false) !== 0n;
  if (scrambled && strict) defect ??= STRICT_AND_SCRAMBLED;
  const key: KeyRecord = {
    name,
    assigned: integer('assigned_index'),
    max: max < MAX_ID ? max : MAX_ID,
    revision: Number(integer('revision', DEFAULT_SETTINGS.revision)),
    form: fields.form == null ? undefined : String(fields.form),
    importedMax: fields.imported_max == null ? undefined : integer('imported_max'),
    importedFrom: fields.imported_from == null ? undefined : String(fields.imported_from),
    step: Number(integer('step', DEFAULT_SETTINGS.step)),
    maxStep: Number(integer('max_step', DEFAULT_SETTINGS.maxStep)),
    description: String(fields.description ?? DEFAULT_SETTINGS.description),
    disabled: integer('disabled', DEFAULT_SETTINGS.disabled) !== 0n,
    halted: integer('halted', DEFAULT_SETTINGS.halted) !== 0n,
    floor: integer('floor_index', DEFAULT_SETTINGS.floor),
    kind: scrambled
      ? {
          type: 'scrambled',
          secret: String(fields.scramble_secret ?? ''),
          first: integer('scramble_first'),
          last: integer('scramble_last'),
        }
      : { type: strict ? 'strict' : 'plain' },
    format: parsed('format', specFrom, DEFAULT_SETTINGS.format),
    region: parsed('region', regionFrom, DEFAULT_SETTINGS.region),
    ...(fields.last_change != null && { lastChange: String(fields.last_change) }),
  };
  return defect ? { ...key, defect } : key;
}

function textOfRegion(region: KeyRegion): string {
  if (!isRegion(region)) return region;
  return `${region.index}/${region.count}${region.above === undefined ? '' : ` above ${region.above}`}`;
}

function regionFrom(text: string): KeyRegion {
  if (text === 'whole' || text === 'older' || text === 'unstated') return text;
  const [, index, count, above] = /^(\d{1,5})\/(\d{1,5})(?: above (\d{1,19}))?$/.exec(text) ?? [];
  if (!(Number(index) < Number(count))) throw new Error('not a region');
  return { index: Number(index), count: Number(count), ...(above && { above: BigInt(above) }) };
}
