import { escape as literal } from 'mysql2';
import { type KeyFields, toFields } from '../../fleet/key-fields.js';
import type { KeyRecord } from '../../ids/segment/key.js';

// A key lies in three rows: its counter in `sequence`, its settings in `leafmint_settings`, and as JSON in
// `leafmint_facts` the details that have no column. So a new setting needs no ALTER TABLE, which servers may not run.

const COUNTER = ['max_index', 'assigned_index'];
export const SETTINGS = [
  ...['step', 'max_step', 'description', 'disabled', 'halted', 'floor_index', 'strict'],
  ...['scramble_secret', 'scramble_first', 'scramble_last'],
];

export const JOIN_DETAILS = `LEFT JOIN leafmint_facts
  ON leafmint_facts.name = CONCAT('${detailsName('')}', CONVERT(counters.name USING utf8mb4)) COLLATE utf8mb4_bin`;

export function detailsName(key: string): string {
  return `details/${key}`;
}

/** JSON that was damaged by hand gives a revision that is no number, and so a key that is refused. */
export function detailsOf(json: string | null | undefined): KeyFields {
  try {
    return JSON.parse(json ?? '{}');
  } catch {
    return { revision: 'damaged' };
  }
}

export function partsOfKey(fields: KeyFields): Record<'counter' | 'settings' | 'details', KeyFields> {
  const parts = { counter: {}, settings: {}, details: {} };
  for (const [field, value] of Object.entries(fields)) {
    Object.assign(parts[COUNTER.includes(field) ? 'counter' : SETTINGS.includes(field) ? 'settings' : 'details'], {
      [field]: value,
    });
  }
  return parts;
}

export function assignments(fields: KeyFields): string {
  return Object.entries(fields)
    .map(([column, value]) => `${column} = ${literal(value)}`)
    .join(', ');
}

/** Settings go first: their primary key settles a race even when `sequence` has none. */
export function insertsOf(
  keys: readonly KeyRecord[],
  keepLeftovers = false,
): [settings: string, details: string, counters: string] {
  const rows = keys.map((key) => ({ name: key.name, ...partsOfKey(toFields(key)) }));
  const insert = (table: string, columns: string[], values: (string | null)[][]): string => {
    const keep = keepLeftovers ? ` ON DUPLICATE KEY UPDATE ${columns[0]} = ${columns[0]}` : '';
    return `INSERT INTO \`${table}\` (${columns.join()}) VALUES ${literal(values)}${keep}`;
  };
  const valuesOf = (part: 'counter' | 'settings', columns: string[]): (string | null)[][] =>
    rows.map((row) => [row.name, ...columns.map((column) => row[part][column] ?? null)]);
  return [
    insert('leafmint_settings', ['appkey', ...SETTINGS], valuesOf('settings', SETTINGS)),
    insert(
      'leafmint_facts',
      ['name', 'value'],
      rows.map(({ name, details }) => [detailsName(name), JSON.stringify(details)]),
    ),
    insert('sequence', ['appkey', ...COUNTER], valuesOf('counter', COUNTER)),
  ];
}
