import { escape as literal } from 'mysql2';
import { type KeyFields, toFields } from '../../fleet/key-fields.js';
import type { KeyRecord } from '../../ids/segment/key.js';
import { COUNTER, partsOfKey, SETTINGS } from '../sql/key-parts.js';

export const JOIN_DETAILS = `LEFT JOIN leafmint_facts
  ON leafmint_facts.name = CONCAT('${detailsName('')}', CONVERT(counters.name USING utf8mb4)) COLLATE utf8mb4_bin`;

/** A key's details are a row of `leafmint_facts`, since the settings' table of format 1 has no column for them. */
export function detailsName(key: string): string {
  return `details/${key}`;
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
