import { isDeepStrictEqual } from 'node:util';
import { greaterOf } from '../../core/ranges.js';
import type { KeyChanges, KeyRecord } from '../ids/segment/key.js';
import { defectOf, formOf } from '../ids/segment/key-rules.js';
import { isRegion, type KeyRegion } from '../ids/segment/region.js';
import { fromFields, type KeyFields, toFields } from './key-fields.js';
import type { MarkState } from './marks.js';

// How a key's settings are kept alike in both stores. Nothing here does any I/O.

/** What the witness records of a key. Of a scramble secret it gets only the hash, which is the mark's form. */
function definitionOf({
  assigned: _assigned,
  form: _form,
  lastChange: _change,
  kind,
  ...settings
}: KeyRecord): KeyFields {
  return toFields({ ...settings, kind: kind.type === 'scrambled' ? { type: 'plain' } : kind });
}

export function markFor(key: KeyRecord, value: bigint, ahead = 0): MarkState {
  return { value, ahead, form: recordedFormOf(key), definition: definitionOf(key) };
}

/** The key as the witness has it, if it has more than its mark. A scrambled one lacks its secret, and so is refused. */
export function witnessedKey(name: string, mark: MarkState | undefined): KeyRecord | undefined {
  const key = mark?.definition && fromFields(name, { ...mark.definition, assigned_index: mark.value });
  return key && !key.defect ? { ...key, form: mark.form } : undefined;
}

/** Whether a range may be reserved under these settings: the witness knows of no later or other ones. */
export function isCurrent(key: KeyRecord, mark: MarkState | undefined): boolean {
  return sameSettings(key, agreedKey(key, mark));
}

export function sameSettings(a: KeyRecord, b: KeyRecord): boolean {
  return a === b || (a.form === b.form && isDeepStrictEqual(definitionOf(a), definitionOf(b)));
}

/** Only the settings that differ, so that an edit by hand of any other is not overwritten. */
export function changesFrom(
  before: KeyRecord,
  { assigned: _assigned, defect: _defect, ...after }: KeyRecord,
): KeyChanges {
  const differing = Object.entries(after).filter(
    ([field, value]) => !isDeepStrictEqual(value, before[field as keyof KeyRecord]),
  );
  return Object.fromEntries(differing);
}

/**
 * The key as both stores should have it. The later revision wins. A row that differs from the witness at the same
 * revision was edited by hand, and becomes the next. But no edit and no restore lowers a floor, changes a kind or a
 * format, or takes a key out of its region.
 */
export function agreedKey(row: KeyRecord, mark: MarkState | undefined): KeyRecord {
  const form = mark?.form || recordedFormOf(row);
  const formed = form === (row.form ?? 'plain') && form === formOf(row) ? row : { ...row, form };
  if (isDeepStrictEqual(mark?.definition, definitionOf(row))) return formed;
  const witnessed = witnessedKey(row.name, mark);
  if (!witnessed) return formed;

  const kind = row.kind.type === 'scrambled' ? row.kind : witnessed.kind;
  const fixed = {
    assigned: row.assigned,
    form: formed.form,
    kind,
    format: witnessed.format,
    region: agreedRegion(row, witnessed),
    floor: greaterOf(row.floor, witnessed.floor),
  };
  // Only an import moves the imported ceiling, and it raises the revision.
  const { importedMax, importedFrom } = row.revision > witnessed.revision ? row : witnessed;
  if (witnessed.revision > row.revision) return { ...witnessed, ...fixed };
  if (isUnreadable(row)) return formed;
  return { ...row, ...fixed, importedMax, importedFrom, revision: Math.max(row.revision, witnessed.revision + 1) };
}

function agreedRegion(row: KeyRecord, witnessed: KeyRecord): KeyRegion {
  if (row.kind.type === 'scrambled' && (isRegion(row.region) || isRegion(witnessed.region))) return witnessed.region;
  if (isRegion(row.region) !== isRegion(witnessed.region)) return (isRegion(row.region) ? row : witnessed).region;
  return (row.revision > witnessed.revision ? row : witnessed).region;
}

/** Nonsense that an edit by hand has left is not passed on to the witness. A lost secret is. */
export function isUnreadable(row: KeyRecord): boolean {
  return defectOf({ ...row, form: undefined }) !== undefined;
}

function recordedFormOf(key: KeyRecord): string {
  return key.form ?? formOf(key);
}
