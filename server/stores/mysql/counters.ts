import { escape as literal } from 'mysql2';
import { LeafmintError } from '../../../core/errors.js';
import { MAX_ID } from '../../../core/ranges.js';
import { quote } from '../../../core/requests.js';
import type { CounterStore, KeyChanges, KeyRecord } from '../../ids/segment/counter-store.js';
import { fromFields, type KeyFields, toFields } from '../key-fields.js';
import { type Database, errnoOf, type Session } from './database.js';
import type { SequenceTable } from './sequence-table.js';

const DUPLICATE = 1062;
const NUMBER_DOES_NOT_FIT = 1264;
const TEXT_TOO_LONG = 1406;
const LETTERS_DO_NOT_FIT = new Set([1300, 1366, 1977, 3854, 3988]);

const SETTINGS = `step, max_step, description, disabled, halted, floor_index, strict,
  scramble_secret, scramble_first, scramble_last`;

// Sums, so that edits made by hand count too. Under XOR, one edit made to two rows would cancel out.
const REVISION = `SELECT CONCAT(COUNT(*), ':', COALESCE(SUM(CRC32(CONCAT_WS(' ', appkey, max_index, assigned_index IS NULL))), 0))
    AS digest FROM \`sequence\`
  UNION ALL SELECT CONCAT(COUNT(*), ':', COALESCE(SUM(CRC32(CONCAT_WS(' ', appkey, ${SETTINGS}))), 0))
    FROM leafmint_settings`;

/** Counters in `sequence`, and their settings in `leafmint_settings`. */
export class MysqlCounters implements CounterStore {
  constructor(
    private readonly database: Database,
    private readonly table: SequenceTable,
  ) {}

  /**
   * One committed statement tests the room, moves the counter and hands back its new value, so no two claims overlap
   * and no lock outlives it. The room is worked out in DECIMAL, which neither rounds nor overflows.
   */
  async claim(name: string, count: number): Promise<bigint | undefined> {
    const size = BigInt(count);
    const last = await this.#updateCounter(
      `UPDATE \`sequence\` SET assigned_index = LAST_INSERT_ID(assigned_index + ${size})
       WHERE ${this.table.onlyRowNamed(name)} AND assigned_index >= 0
         AND assigned_index <= LEAST(CAST(max_index AS DECIMAL(20)), ${MAX_ID}) - ${size}`,
    );
    if (last === undefined) return undefined;
    if (last >= size) return last - size + 1n;
    const message = `${this.database.label} does not report what a claim reserved: remove any trigger on \`sequence\``;
    throw new LeafmintError('FAILED_PRECONDITION', message);
  }

  async raise(name: string, to: bigint): Promise<void> {
    await this.#updateCounter(
      `UPDATE \`sequence\` SET assigned_index = ${to} WHERE ${this.table.named(name)} AND assigned_index < ${to}`,
    );
  }

  async read(names: readonly string[]): Promise<KeyRecord[]> {
    return names.length === 0 ? [] : this.#withSettings(this.table.select(this.table.named(...names)));
  }

  list(after: string, limit: number): Promise<KeyRecord[]> {
    return this.#withSettings(this.table.selectPage(after, limit));
  }

  create(key: KeyRecord): Promise<boolean> {
    const { assigned, max, name, ...settings } = key;
    return this.database.use(async (session) => {
      if (await this.#exists(session, name)) return false;
      try {
        // Settings go first: their primary key settles a race even when `sequence` has none.
        await session.transaction([
          `INSERT INTO leafmint_settings SET ${assignments({ appkey: name, ...toFields(settings) })}`,
          `INSERT INTO \`sequence\` SET ${assignments({ appkey: name, ...toFields({ assigned, max }) })}`,
        ]);
        return true;
      } catch (error) {
        if (errnoOf(error) !== DUPLICATE) throw explainMisfit(name, error);
        if (await this.#exists(session, name)) return false;
        throw await explainClash(session, name);
      }
    });
  }

  update(name: string, { max, ...settings }: KeyChanges): Promise<boolean> {
    const statements: string[] = [];
    const changed = assignments(toFields(settings));
    if (changed) {
      statements.push(
        `INSERT INTO leafmint_settings SET appkey = ${literal(name)}, ${changed} ON DUPLICATE KEY UPDATE ${changed}`,
      );
    }
    if (max !== undefined)
      statements.push(`UPDATE \`sequence\` SET max_index = ${max} WHERE ${this.table.named(name)}`);
    return this.database.use(async (session) => {
      if (!(await this.#exists(session, name))) return false;
      await session.transaction(statements).catch((error) => {
        throw explainMisfit(name, error);
      });
      return true;
    });
  }

  revision(): Promise<string> {
    return this.database.use(async (session) => {
      await session.checkWritable();
      return (await session.query(REVISION)).map((row) => row.digest).join(' ');
    });
  }

  /** The statement's LAST_INSERT_ID, if it changed exactly one row. */
  #updateCounter(sql: string): Promise<bigint | undefined> {
    return this.database.use(async (session) => {
      try {
        const { affectedRows, insertId } = await session.update(sql);
        return affectedRows === 1 ? BigInt(insertId) : undefined;
      } catch (error) {
        // No row has a name that the column cannot hold.
        if (LETTERS_DO_NOT_FIT.has(errnoOf(error))) return undefined;
        throw error;
      }
    });
  }

  async #exists(session: Session, name: string): Promise<boolean> {
    return (await session.query(this.table.select(this.table.named(name)))).length > 0;
  }

  /** One statement, so that a new key is never seen without its settings. */
  async #withSettings(counters: string): Promise<KeyRecord[]> {
    const rows = await this.database.query(
      `SELECT name, max_index, assigned_index, copies, ${SETTINGS} FROM (${counters}) AS counters
       LEFT JOIN leafmint_settings ON appkey = CONVERT(name USING utf8mb4) COLLATE utf8mb4_bin
       ORDER BY position`,
    );
    return rows.map((row) => {
      const key = fromFields(String(row.name), row);
      return Number(row.copies) === 1 ? key : { ...key, defect: `it has ${row.copies} rows in the sequence table` };
    });
  }
}

function assignments(fields: KeyFields): string {
  return Object.entries(fields)
    .map(([column, value]) => `${column} = ${literal(value)}`)
    .join(', ');
}

/** Why a key that does not exist met a duplicate. */
async function explainClash(session: Session, name: string): Promise<LeafmintError> {
  const leftovers = await session.query('SELECT 1 FROM leafmint_settings WHERE appkey = ?', [name]);
  if (leftovers.length > 0) {
    return new LeafmintError(
      'FAILED_PRECONDITION',
      `key ${quote(name)} has a row in leafmint_settings but none in sequence, so it may have issued IDs: ` +
        'insert its sequence row again, with an assigned_index above all of them',
    );
  }
  return new LeafmintError(
    'INVALID_ARGUMENT',
    `the sequence table cannot tell ${quote(name)} from a key that it has: choose another name, or give appkey the collation utf8mb4_bin`,
  );
}

function explainMisfit(name: string, error: unknown): unknown {
  const errno = errnoOf(error);
  if (errno !== NUMBER_DOES_NOT_FIT && errno !== TEXT_TOO_LONG && !LETTERS_DO_NOT_FIT.has(errno)) return error;
  const column = /(\w+)\W* at row \d+$/.exec((error as Error).message)?.[1] ?? 'appkey';
  const remedy = errno === NUMBER_DOES_NOT_FIT ? 'give a smaller number' : 'give a shorter or plainer text';
  return new LeafmintError(
    'INVALID_ARGUMENT',
    `key ${quote(name)} does not fit MySQL's column ${column}: ${remedy}, or widen the column as in sql/schema.sql`,
  );
}
