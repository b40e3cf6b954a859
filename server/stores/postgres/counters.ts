import { randomUUID } from 'node:crypto';
import { MAX_ID } from '../../../core/ranges.js';
import { fromFields, type KeyFields, toFields } from '../../fleet/key-fields.js';
import type { Counters } from '../../fleet/store.js';
import type { KeyChanges, KeyRecord } from '../../ids/segment/key.js';
import {
  byName,
  CHANGE_TOKEN,
  COUNTER,
  counterLost,
  detailsOf,
  keyDoesNotFit,
  partsOfKey,
  rowOf,
  SETTINGS,
} from '../sql/key-parts.js';
import { type Database, literal, stateOf } from './database.js';
import { SCHEMA_FILE } from './schema.js';

const DUPLICATE = '23505';
const NUMBER_DOES_NOT_FIT = '22003';
const DATA_EXCEPTIONS = '22';

/** Counters in `sequence`, and their settings beside it. */
export class PostgresCounters implements Counters {
  constructor(private readonly database: Database) {}

  /**
   * One committed statement tests the room, moves the counter and hands back its new value, so no two claims overlap
   * and no lock outlives it. The room is worked out in NUMERIC, which neither rounds nor overflows.
   */
  async claim(name: string, count: number, limit = MAX_ID): Promise<bigint | undefined> {
    const size = BigInt(count);
    const statement = `UPDATE sequence SET assigned_index = assigned_index + ${size}::bigint
      WHERE ${named(name)} AND assigned_index >= 0 AND max_index IS NOT NULL
        AND assigned_index::numeric + ${size} <= LEAST(max_index, ${limit})
      RETURNING assigned_index`;
    const { rows } = await this.database.useRow(rowOf(name), (transact) => transact(statement));
    const last = rows.length === 1 ? rows[0]?.assigned_index : undefined;
    return last === undefined ? undefined : BigInt(last) - size + 1n;
  }

  async raise(name: string, to: bigint): Promise<void> {
    const statement = `UPDATE sequence SET assigned_index = ${to} WHERE ${named(name)} AND assigned_index < ${to}`;
    await this.database.useRow(rowOf(name), (transact) => transact(statement));
  }

  async read(names: readonly string[]): Promise<KeyRecord[]> {
    return names.length === 0 ? [] : this.#select(`WHERE appkey IN (${names.map(literal).join()})`);
  }

  list(after: string, limit: number): Promise<KeyRecord[]> {
    return this.#select(`WHERE appkey > ${literal(after)} ORDER BY appkey LIMIT ${BigInt(limit)}`);
  }

  create(key: KeyRecord): Promise<boolean> {
    const { name } = key;
    return this.database.use(async (transact) => {
      try {
        await transact(...insertsOf([key], false));
        return true;
      } catch (error) {
        if ((await transact(`SELECT FROM sequence WHERE ${named(name)}`)).rowCount) return false;
        throw stateOf(error) === DUPLICATE ? counterLost(name) : explainMisfit(name, error);
      }
    });
  }

  async recreate(keys: readonly KeyRecord[]): Promise<void> {
    if (keys.length > 0) await this.database.query(...insertsOf(keys.toSorted(byName), true), renewToken());
  }

  async update({ name, revision }: Pick<KeyRecord, 'name' | 'revision'>, changes: KeyChanges): Promise<boolean> {
    const { counter, settings, details } = partsOfKey(toFields(changes));
    const row = { ...settings, details: JSON.stringify(details) };
    const merged = 'details = leafmint_settings.details || EXCLUDED.details';
    const statements = [
      // The counter's row stands as the lock of all that belongs to the key. The next statement reads afresh.
      `SELECT FROM sequence WHERE ${named(name)} FOR UPDATE`,
      `WITH unchanged AS (
         SELECT sequence.appkey FROM sequence LEFT JOIN leafmint_settings ON leafmint_settings.${named(name)}
         WHERE sequence.${named(name)} AND COALESCE(details ->> 'revision', '0') = ${literal(String(revision))}
       ), counter AS (
         UPDATE sequence SET ${assignments(counter).join() || 'max_index = max_index'}
         WHERE ${named(name)} AND EXISTS (SELECT FROM unchanged)
       ), settings AS (
         INSERT INTO leafmint_settings (appkey, ${Object.keys(row).join()})
         SELECT appkey, ${Object.values(row).map(literal).join()} FROM unchanged
         ON CONFLICT (appkey) DO UPDATE SET ${[...assignments(settings), merged].join()} RETURNING appkey
       ) ${renewToken('FROM settings')}`,
    ];
    const { rowCount } = await this.database.useRow(rowOf(name), (transact) =>
      transact(...statements).catch((error) => Promise.reject(explainMisfit(name, error))),
    );
    return rowCount === 1;
  }

  async changeToken(): Promise<string> {
    await this.database.checkWritable();
    const [row] = await this.database.query(`SELECT value FROM leafmint_facts WHERE name = '${CHANGE_TOKEN}'`);
    return row?.value ?? '';
  }

  /** One statement, so that a new key is never seen without its settings. LIMIT keeps the join to an index lookup. */
  async #select(which: string): Promise<KeyRecord[]> {
    const rows = await this.database.query(
      `SELECT counters.*, settings.* FROM (SELECT appkey, ${COUNTER.join()} FROM sequence ${which}) AS counters
       LEFT JOIN LATERAL (
         SELECT ${SETTINGS.join()}, details FROM leafmint_settings WHERE appkey = counters.appkey COLLATE "C" LIMIT 1
       ) AS settings ON true ORDER BY appkey`,
    );
    return rows.map((row) => fromFields(String(row.appkey), Object.assign(detailsOf(row.details), row)));
  }
}

const named = (name: string): string => `appkey = ${literal(name)}`;

function assignments(fields: KeyFields): string[] {
  return Object.entries(fields).map(([column, value]) => `${column} = ${literal(value)}`);
}

function renewToken(from = ''): string {
  return `INSERT INTO leafmint_facts (name, value) SELECT '${CHANGE_TOKEN}', '${randomUUID()}' ${from}
    ON CONFLICT (name) DO UPDATE SET value = EXCLUDED.value`;
}

function insertsOf(keys: readonly KeyRecord[], onlyMissing: boolean): string[] {
  const rows = keys.map((key) => {
    const { counter, settings, details } = partsOfKey(toFields(key));
    return { appkey: key.name, ...counter, ...settings, details };
  });
  const standing = `SELECT appkey COLLATE "C" FROM sequence WHERE appkey IN (${keys.map(({ name }) => literal(name)).join()})`;
  const missing = `WHERE appkey COLLATE "C" NOT IN (${standing}) ON CONFLICT DO NOTHING`;
  const insert = (table: string, columns: string[]): string =>
    `INSERT INTO ${table} (appkey, ${columns.join()}) SELECT appkey, ${columns.join()}
     FROM jsonb_populate_recordset(NULL::${table}, ${literal(JSON.stringify(rows))}) ${onlyMissing ? missing : ''}`;
  return [insert('leafmint_settings', [...SETTINGS, 'details']), insert('sequence', COUNTER)];
}

function explainMisfit(name: string, error: unknown): unknown {
  if (!stateOf(error).startsWith(DATA_EXCEPTIONS)) return error;
  return keyDoesNotFit(name, "PostgreSQL's columns", stateOf(error) === NUMBER_DOES_NOT_FIT, SCHEMA_FILE);
}
