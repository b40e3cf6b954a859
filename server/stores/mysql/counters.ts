import { randomUUID } from 'node:crypto';
import { LeafmintError } from '../../../core/errors.js';
import { MAX_ID } from '../../../core/ranges.js';
import { quote } from '../../../core/requests.js';
import { fromFields, toFields } from '../../fleet/key-fields.js';
import type { Counters } from '../../fleet/store.js';
import type { KeyChanges, KeyRecord } from '../../ids/segment/key.js';
import {
  byName,
  CHANGE_TOKEN,
  counterLost,
  detailsOf,
  keyDoesNotFit,
  partsOfKey,
  rowOf,
  SETTINGS,
} from '../sql/key-parts.js';
import { type Database, DUPLICATE, errnoOf, type Session } from './database.js';
import { assignments, detailsName, insertsOf, JOIN_DETAILS } from './key-rows.js';
import { SCHEMA_FILE } from './schema.js';
import { SequenceTable } from './sequence-table.js';

const NUMBER_DOES_NOT_FIT = 1264;
const TEXT_TOO_LONG = 1406;
const LETTERS_DO_NOT_FIT = new Set([1300, 1366, 1977, 3854, 3988]);

type Work<T> = (session: Session, table: SequenceTable) => Promise<T>;

/** Counters in `sequence`, and their settings beside it. */
export class MysqlCounters implements Counters {
  #inspected: Promise<SequenceTable> | undefined;

  constructor(private readonly database: Database) {}

  /**
   * One committed statement tests the room, moves the counter and hands back its new value, so no two claims overlap
   * and no lock outlives it. The room is worked out in DECIMAL, which neither rounds nor overflows.
   */
  async claim(name: string, count: number, limit = MAX_ID): Promise<bigint | undefined> {
    const size = BigInt(count);
    const last = await this.#updateCounter(
      name,
      (table) => `UPDATE \`sequence\` SET assigned_index = LAST_INSERT_ID(assigned_index + ${size})
       WHERE ${table.onlyRowNamed(name)} AND assigned_index >= 0
         AND assigned_index <= LEAST(CAST(max_index AS DECIMAL(20)), ${limit}) - ${size}`,
    );
    if (last === undefined) return undefined;
    if (last >= size) return last - size + 1n;
    const message = `${this.database.label} does not report what a claim reserved: remove any trigger on \`sequence\``;
    throw new LeafmintError('FAILED_PRECONDITION', message);
  }

  async raise(name: string, to: bigint): Promise<void> {
    await this.#updateCounter(
      name,
      (table) => `UPDATE \`sequence\` SET assigned_index = ${to} WHERE ${table.named(name)} AND assigned_index < ${to}`,
    );
  }

  async read(names: readonly string[]): Promise<KeyRecord[]> {
    return names.length === 0 ? [] : this.#withSettings((table) => table.select(table.named(...names)));
  }

  list(after: string, limit: number): Promise<KeyRecord[]> {
    return this.#withSettings((table) => table.selectPage(after, limit));
  }

  create(key: KeyRecord): Promise<boolean> {
    const { name } = key;
    return this.#use(async (session, table) => {
      const exists = async (): Promise<boolean> => (await session.query(table.select(table.named(name)))).length > 0;
      if (await exists()) return false;
      try {
        await session.transaction(async () => {
          for (const statement of insertsOf([key])) await session.query(statement);
        });
        return true;
      } catch (error) {
        if (errnoOf(error) !== DUPLICATE) throw explainMisfit(name, error);
        if (await exists()) return false;
        throw await explainClash(session, name);
      }
    });
  }

  async recreate(keys: readonly KeyRecord[]): Promise<void> {
    if (keys.length === 0) return;
    const sorted = keys.toSorted(byName);
    await this.#use((session, table) =>
      session.transaction(async () => {
        // The settings' rows are locked first, so that two who race here take turns even if `sequence` has no key.
        const [settings, details] = insertsOf(sorted, true);
        for (const statement of [settings, details]) await session.query(statement);
        const present = await session.query(table.select(table.named(...sorted.map(({ name }) => name))));
        const names = new Set(present.map(({ name }) => String(name)));
        const missing = sorted.filter(({ name }) => !names.has(name));
        if (missing.length > 0) await session.query(insertsOf(missing)[2]);
        await renewToken(session);
      }),
    );
  }

  update({ name, revision }: Pick<KeyRecord, 'name' | 'revision'>, changes: KeyChanges): Promise<boolean> {
    const { counter, settings, details } = partsOfKey(toFields(changes));
    return this.#useRow(name, async (session, table) => {
      const write = async (): Promise<boolean> => {
        // The counter's row stands as the lock of all that belongs to the key.
        if ((await session.query(`SELECT 1 FROM \`sequence\` WHERE ${table.named(name)} FOR UPDATE`)).length === 0)
          return false;
        const [row] = await session.query('SELECT value FROM leafmint_facts WHERE name = ?', [detailsName(name)]);
        const standing = detailsOf(row?.value);
        if (Number(standing.revision ?? 0) !== revision) return false;
        const value = JSON.stringify({ ...standing, ...details });
        await session.query(upsert('leafmint_facts', assignments({ name: detailsName(name) }), assignments({ value })));
        if (assignments(settings)) {
          await session.query(upsert('leafmint_settings', assignments({ appkey: name }), assignments(settings)));
        }
        if (assignments(counter))
          await session.query(`UPDATE \`sequence\` SET ${assignments(counter)} WHERE ${table.named(name)}`);
        await renewToken(session);
        return true;
      };
      return session.transaction(write).catch((error) => {
        throw explainMisfit(name, error);
      });
    });
  }

  changeToken(): Promise<string> {
    return this.#use(async (session) => {
      await session.checkWritable();
      const [row] = await session.query('SELECT value FROM leafmint_facts WHERE name = ?', [CHANGE_TOKEN]);
      return row?.value ?? '';
    });
  }

  /** The statement's LAST_INSERT_ID, if it changed exactly one row. */
  #updateCounter(name: string, statement: (table: SequenceTable) => string): Promise<bigint | undefined> {
    return this.#useRow(name, async (session, table) => {
      try {
        const { affectedRows, insertId } = await session.update(statement(table));
        return affectedRows === 1 ? BigInt(insertId) : undefined;
      } catch (error) {
        // No row has a name that the column cannot hold.
        if (LETTERS_DO_NOT_FIT.has(errnoOf(error))) return undefined;
        throw error;
      }
    });
  }

  #use<T>(work: Work<T>): Promise<T> {
    return this.#withTable((table) => this.database.use((session) => work(session, table)));
  }

  #useRow<T>(name: string, work: Work<T>): Promise<T> {
    return this.#withTable((table) =>
      this.database.useRow(rowOf(name), `\`sequence\` WHERE ${table.named(name)}`, (session) => work(session, table)),
    );
  }

  /** The table is inspected again after any failure, since it may have been made anew. */
  async #withTable<T>(work: (table: SequenceTable) => Promise<T>): Promise<T> {
    try {
      this.#inspected ??= SequenceTable.inspect(this.database);
      return await work(await this.#inspected);
    } catch (error) {
      this.#inspected = undefined;
      throw error;
    }
  }

  /** One statement, so that a new key is never seen without its settings. */
  async #withSettings(counters: (table: SequenceTable) => string): Promise<KeyRecord[]> {
    const rows = await this.#use((session, table) =>
      session.query(
        `SELECT counters.name, max_index, assigned_index, copies, ${SETTINGS.join()}, value AS details
         FROM (${counters(table)}) AS counters
         LEFT JOIN leafmint_settings ON appkey = CONVERT(counters.name USING utf8mb4) COLLATE utf8mb4_bin
         ${JOIN_DETAILS} ORDER BY position`,
      ),
    );
    return rows.map((row) => {
      const key = fromFields(String(row.name), Object.assign(detailsOf(row.details), row));
      return Number(row.copies) === 1 ? key : { ...key, defect: `it has ${row.copies} rows in the sequence table` };
    });
  }
}

function upsert(table: string, key: string, changed: string): string {
  return `INSERT INTO ${table} SET ${key}, ${changed} ON DUPLICATE KEY UPDATE ${changed}`;
}

async function renewToken(session: Session): Promise<void> {
  await session.query(
    upsert('leafmint_facts', assignments({ name: CHANGE_TOKEN }), assignments({ value: randomUUID() })),
  );
}

/** Why a key that does not exist met a duplicate. */
async function explainClash(session: Session, name: string): Promise<LeafmintError> {
  const leftovers = await session.query(
    'SELECT 1 FROM leafmint_settings WHERE appkey = ? UNION SELECT 1 FROM leafmint_facts WHERE name = ?',
    [name, detailsName(name)],
  );
  if (leftovers.length > 0) return counterLost(name);
  return new LeafmintError(
    'INVALID_ARGUMENT',
    `the sequence table cannot tell ${quote(name)} from a key that it has: choose another name, or give appkey the collation utf8mb4_bin`,
  );
}

function explainMisfit(name: string, error: unknown): unknown {
  const errno = errnoOf(error);
  if (errno !== NUMBER_DOES_NOT_FIT && errno !== TEXT_TOO_LONG && !LETTERS_DO_NOT_FIT.has(errno)) return error;
  const column = /(\w+)\W* at row \d+$/.exec((error as Error).message)?.[1] ?? 'appkey';
  return keyDoesNotFit(name, `MySQL's column ${column}`, errno === NUMBER_DOES_NOT_FIT, SCHEMA_FILE);
}
