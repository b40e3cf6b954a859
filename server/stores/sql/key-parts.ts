import { LeafmintError } from '../../../core/errors.js';
import { quote } from '../../../core/requests.js';
import type { KeyFields } from '../../fleet/key-fields.js';

// In SQL a key has three parts: its counter in `sequence`, its settings in `leafmint_settings`, and as JSON the
// details that have no column. So a new setting needs no ALTER TABLE, which servers may not run.

export const COUNTER = ['max_index', 'assigned_index'];
export const SETTINGS = [
  ...['step', 'max_step', 'description', 'disabled', 'halted', 'floor_index', 'strict'],
  ...['scramble_secret', 'scramble_first', 'scramble_last'],
];

/** The row of `leafmint_facts` that holds the change token. It is written last, so it is locked only for a commit. */
export const CHANGE_TOKEN = 'changes';

export type KeyParts = Record<'counter' | 'settings' | 'details', KeyFields>;

export function partsOfKey(fields: KeyFields): KeyParts {
  const parts: KeyParts = { counter: {}, settings: {}, details: {} };
  for (const [field, value] of Object.entries(fields)) {
    parts[COUNTER.includes(field) ? 'counter' : SETTINGS.includes(field) ? 'settings' : 'details'][field] = value;
  }
  return parts;
}

/** JSON that was damaged by hand gives a revision that is no number, and so a key that is refused. */
export function detailsOf(json: string | null | undefined): KeyFields {
  try {
    return { ...JSON.parse(json ?? '{}') };
  } catch {
    return { revision: 'damaged' };
  }
}

/** The key's row, for people. A probe of the whole store has no name. */
export function rowOf(name: string): string {
  return name ? `key ${quote(name)}` : 'the table sequence';
}

/** Two writers that lock rows in this order cannot deadlock. */
export function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : 1;
}

export function counterLost(name: string): LeafmintError {
  return new LeafmintError(
    'FAILED_PRECONDITION',
    `key ${quote(name)} has settings but no row in sequence, so it may have issued IDs: ` +
      'insert its sequence row again, with an assigned_index above all of them',
  );
}

export function keyDoesNotFit(name: string, column: string, tooLarge: boolean, schemaFile: string): LeafmintError {
  const remedy = tooLarge ? 'give a smaller number' : 'give a shorter or plainer text';
  return new LeafmintError(
    'INVALID_ARGUMENT',
    `key ${quote(name)} does not fit ${column}: ${remedy}, or widen the column as in ${schemaFile}`,
  );
}
