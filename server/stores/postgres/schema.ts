import { LeafmintError } from '../../../core/errors.js';
import type { Role } from '../kind.js';
import { explainMissingTable, readSchemaFile } from '../sql/schema-file.js';
import { type Database, literal } from './database.js';

export const SCHEMA_FILE = 'sql/postgres.sql';

/** Two CREATE TABLE IF NOT EXISTS at once can both find no table, and then one fails. */
const TAKE_TURNS = `SELECT pg_advisory_xact_lock(hashtext('leafmint'))`;

const COLUMNS = `SELECT attname AS name, format_type(atttypid, NULL) AS type,
    COALESCE(collisdeterministic, true) AS exact,
    EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indisunique AND indisvalid AND indimmediate
      AND indpred IS NULL AND indnkeyatts = 1 AND indkey[0] = attnum) AS is_unique
  FROM pg_attribute LEFT JOIN pg_collation ON pg_collation.oid = attcollation
  WHERE attrelid = to_regclass('sequence') AND attnum > 0`;

export interface Tables {
  readonly present: string[];
  /** The CREATE statement of each that this user cannot find, by its name. */
  readonly missing: Map<string, string>;
  /** The counter's columns that are narrower than BIGINT. */
  readonly narrow: string[];
}

/** Refuses a database or a table that is unfit. */
export async function inspectTables(database: Database, role: Role): Promise<Tables> {
  const missing = await readSchemaFile(SCHEMA_FILE, role);
  const [{ server_encoding: encoding = '' } = {}] = await database.query('SHOW server_encoding');
  if (!/^(UTF8|SQL_ASCII)$/.test(encoding)) throw unfit(database, 'the encoding', `is ${encoding}: it must be UTF8`);

  const found = [...missing.keys()].map((table) => `to_regclass(${literal(table)})`).join();
  const tables = await database.query(`SELECT relname, relkind, relpersistence FROM pg_class WHERE oid IN (${found})`);
  for (const { relname: table = '', relkind, relpersistence } of tables) {
    missing.delete(table);
    if (relkind !== 'r' && relkind !== 'p') throw unfit(database, table, 'is not a table');
    if (relpersistence !== 'p') {
      throw unfit(
        database,
        `the table ${table}`,
        `is unlogged, so a crash empties it: ALTER TABLE ${table} SET LOGGED`,
      );
    }
  }
  const present = tables.map(({ relname = '' }) => relname).sort();
  return { present, missing, narrow: present.includes('sequence') ? await inspectSequence(database) : [] };
}

/** Creates only what is missing, since even CREATE TABLE IF NOT EXISTS needs the right to create. */
export async function applySchema(database: Database, role: Role): Promise<void> {
  for (const [table, statement] of (await inspectTables(database, role)).missing) {
    await database.query(TAKE_TURNS, statement).catch((error) => {
      throw explainMissingTable(error, table, SCHEMA_FILE);
    });
  }
}

/** Gives the columns that are narrow. */
async function inspectSequence(database: Database): Promise<string[]> {
  const columns = await database.query(COLUMNS);
  const column = (name: string, type: RegExp, wanted: string) => {
    const found = columns.find((row) => row.name === name);
    if (found && type.test(found.type ?? '')) return found;
    throw unfit(database, `the column sequence.${name}`, `is ${found?.type ?? 'missing'}: it must be ${wanted}`);
  };
  const appkey = column('appkey', /^(text|character varying)$/, 'TEXT or VARCHAR');
  if (appkey.exact !== '1' || appkey.is_unique !== '1') {
    throw unfit(database, 'the column sequence.appkey', 'must be the primary key, with a deterministic collation');
  }
  return ['max_index', 'assigned_index'].filter(
    (name) => column(name, /^(smallint|integer|bigint)$/, 'an integer, such as BIGINT').type !== 'bigint',
  );
}

function unfit({ label }: Database, what: string, problem: string): LeafmintError {
  return new LeafmintError('FAILED_PRECONDITION', `${what} in ${label} ${problem}`);
}
