import { LeafmintError } from '../../../core/errors.js';
import { MAX_ID } from '../../../core/ranges.js';
import { Format } from '../format/format.js';
import { DEFAULT_SETTINGS, type KeyRecord } from './key.js';
import { checkEdit, type KeyAdmin, type KeyEdit } from './key-admin.js';
import { ceilingOf, defectOf, floorOf, keyRefused } from './key-rules.js';
import { differenceOf, type NewKey } from './new-key.js';

/** A key as its owners write it down. What is left out has its default. It holds no counter and no secret. */
export interface KeyDefinition extends Omit<NewKey, 'ifMissing' | 'importedFrom'> {
  /** `leafmint import` creates the key, and sets its first and last ID. */
  imported?: boolean;
}

export interface Applied {
  name: string;
  action: 'create' | 'update' | 'keep' | 'refuse';
  /** Each change in words, or the reason for a refusal. */
  details: string[];
}

interface Change {
  readonly details: string[];
  make(): Promise<unknown>;
}

const MAX_DEFINITIONS = 100;

/** Each setting that can change, as people spell it. */
const EDITABLE = { max: 'max', step: 'step', maxStep: 'max-step', description: 'description', disabled: 'disabled' };

/** The definition under which this key would be left as it is. */
export function definitionOfKey(key: KeyRecord, admin: KeyAdmin): KeyDefinition {
  const { name, kind, step, maxStep, description, disabled, importedMax } = key;
  const defect = defectOf(key);
  if (defect) throw keyRefused(name, `is stored wrongly, so it has no definition: ${defect}`);
  const format = key.format ? Format.of(key.format) : undefined;
  const region = admin.regionOf(key);
  const [first, last] = kind.type === 'scrambled' ? [kind.first, kind.last] : [floorOf(key) + 1n, key.max];
  const leastStart = region?.above ? region.above + 1n : (format?.first ?? 1n);
  const hasStart = first > leastStart && !format?.periods && importedMax === undefined;
  return {
    name,
    start: hasStart ? (first < last ? first : last) : undefined,
    max: last < (importedMax ?? format?.last ?? MAX_ID) && !format?.periods ? last : undefined,
    step: step === DEFAULT_SETTINGS.step && !format ? undefined : step,
    maxStep: maxStep || undefined,
    description,
    disabled,
    strict: kind.type === 'strict',
    scramble: kind.type === 'scrambled',
    format: key.format?.template,
    reset: format?.template.reset,
    timezone: key.format?.timezone,
    yearStart: key.format?.yearStart,
    regional: admin.hasRegions ? region !== undefined : undefined,
    regionalAbove: region?.above,
    imported: importedMax !== undefined,
  };
}

/** Makes each key match its definition. If any is refused, or in a dry run, it only says what it would do. */
export async function applyDefinitions(
  definitions: readonly KeyDefinition[],
  admin: KeyAdmin,
  { dryRun, confirmed }: { dryRun: boolean; confirmed: boolean },
): Promise<Applied[]> {
  const names = [...new Set(definitions.map(({ name }) => name))];
  if (names.length < definitions.length || names.length > MAX_DEFINITIONS) {
    throw new LeafmintError('INVALID_ARGUMENT', `give at most ${MAX_DEFINITIONS} keys, each with another name`);
  }
  const existing = new Map((await admin.read(names)).map((key) => [key.name, key]));
  const plans = await Promise.all(
    definitions.map(async (definition): Promise<Applied & { changes?: Change[] }> => {
      const { name } = definition;
      const key = existing.get(name);
      try {
        const changes = key
          ? await changesOf(key, definition, admin, confirmed)
          : [await creationOf(definition, admin)];
        const action = !key ? 'create' : changes.length > 0 ? 'update' : 'keep';
        return { name, action, details: changes.flatMap(({ details }) => details), changes };
      } catch (error) {
        if (!(error instanceof LeafmintError) || error.retryable) throw error;
        return { name, action: 'refuse', details: [error.message] };
      }
    }),
  );
  if (!dryRun && plans.every(({ changes }) => changes)) {
    await Promise.all(
      plans.map(async ({ changes = [] }) => {
        for (const { make } of changes) await make();
      }),
    );
  }
  return plans.map(({ name, action, details }) => ({ name, action, details }));
}

async function creationOf(definition: KeyDefinition, admin: KeyAdmin): Promise<Change> {
  if (definition.imported) throw keyRefused(definition.name, IMPORT_FIRST);
  await admin.draft(definition);
  return { details: [], make: () => admin.create({ ...definition, ifMissing: true }) };
}

/** In the order in which they must be made. */
async function changesOf(
  key: KeyRecord,
  definition: KeyDefinition,
  admin: KeyAdmin,
  confirmed: boolean,
): Promise<Change[]> {
  const { name, importedMax } = key;
  const { regionalAbove } = definition;
  const region = admin.regionOf(key);
  const regional = definition.regional ?? (regionalAbove !== undefined || region !== undefined);
  const wanted = await admin.draft({ ...definition, regional });
  checkFixed(key, wanted, { ...definition, regional: regionalAbove === undefined ? regional : undefined }, admin);

  const changes: Change[] = [];
  const max = definition.max ?? (importedMax === undefined ? wanted.max : key.max);
  const resets = key.format && Format.of(key.format).periods;
  const edit = editOf(key, { ...wanted, max: resets ? key.max : max });
  if (Object.keys(edit).length > 0) {
    checkEdit(key, edit);
    changes.push({ details: describe(key, edit), make: () => admin.update(name, edit) });
  }
  const edited = { ...key, ...edit };
  if (regionalAbove !== undefined && regionalAbove > (region?.above ?? -1n)) {
    await admin.checkRegionalize(edited, regionalAbove);
    if (!confirmed) await admin.checkSkip(edited, regionalAbove);
    changes.push({
      details: [`regional above ${regionalAbove}`],
      make: () => admin.regionalize(name, regionalAbove, true),
    });
  }
  const { start = 0n } = definition;
  if (start - 1n > floorOf(key)) {
    if (key.halted) throw keyRefused(name, 'is halted: run `leafmint keys advance` past every ID in use');
    if (start > ceilingOf(edited)) throw keyRefused(name, `cannot start above its last ID, ${ceilingOf(edited)}`);
    if (!confirmed) await admin.checkSkip(edited, start - 1n);
    changes.push({
      details: [`start ${floorOf(key) + 1n} -> ${start}`],
      make: () => admin.advance(name, start - 1n, true),
    });
  }
  return changes;
}

function checkFixed(key: KeyRecord, wanted: KeyRecord, { imported, regional }: KeyDefinition, admin: KeyAdmin): void {
  const { name, kind } = key;
  const difference = differenceOf(key, wanted, { name, regional }, admin.regionOf(key));
  if (difference) throw keyRefused(name, difference);
  if (imported && key.importedMax === undefined) throw keyRefused(name, 'is not from an import');
  if (kind.type !== 'scrambled' || wanted.kind.type !== 'scrambled') return;
  const resets = key.format && Format.of(key.format).periods;
  if (resets || (kind.first === wanted.kind.first && kind.last === wanted.kind.last)) return;
  throw keyRefused(name, `is scrambled, so it keeps start: ${kind.first} and max: ${kind.last}`);
}

function editOf(key: KeyRecord, wanted: KeyRecord): KeyEdit {
  const fields = Object.keys(EDITABLE) as (keyof KeyEdit)[];
  return Object.fromEntries(
    fields.filter((field) => key[field] !== wanted[field]).map((field) => [field, wanted[field]]),
  );
}

function describe(key: KeyRecord, edit: KeyEdit): string[] {
  const show = (value: unknown): string => (typeof value === 'string' ? JSON.stringify(value) : String(value));
  const fields = Object.keys(edit) as (keyof KeyEdit)[];
  return fields.map((field) => `${EDITABLE[field]} ${show(key[field])} -> ${show(edit[field])}`);
}

const IMPORT_FIRST = 'is marked as imported, but does not exist: run `leafmint import` first';
