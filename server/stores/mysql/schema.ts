import { LeafmintError } from '../../../core/errors.js';
import type { Role } from '../kind.js';
import { explainMissingTable, readSchemaFile } from '../sql/schema-file.js';
import type { Database } from './database.js';
import { SequenceTable } from './sequence-table.js';

export const SCHEMA_FILE = 'sql/schema.sql';

/** The storage engine of each table that this user can see. A view has none. */
export type Engines = ReadonlyMap<string, string | null>;

export async function readEngines(database: Database): Promise<Engines> {
  const rows = await database.query(
    'SELECT table_name AS name, engine AS engine FROM information_schema.tables WHERE table_schema = DATABASE()',
  );
  return new Map(rows.map((row) => [row.name, row.engine]));
}

export function readSchema(role: Role): Promise<Map<string, string>> {
  return readSchemaFile(SCHEMA_FILE, role);
}

/** Creates only what is missing, since even CREATE TABLE IF NOT EXISTS needs the right to create. */
export async function applySchema(database: Database, role: Role): Promise<void> {
  const engines = await readEngines(database);
  for (const [table, statement] of await readSchema(role)) {
    const engine = engines.get(table);
    if (engine === undefined) await createTable(database, table, statement);
    else if (engine !== 'InnoDB') {
      const found = engine ? `uses the ${engine} engine, which can forget a write` : 'is a view';
      throw new LeafmintError(
        'FAILED_PRECONDITION',
        `the table ${table} in ${database.label} ${found}: it must be a table with ENGINE=InnoDB`,
      );
    }
  }
  if (role === 'first') await SequenceTable.inspect(database);
}

async function createTable(database: Database, table: string, statement: string): Promise<void> {
  try {
    await database.use(async (session) => {
      await session.checkWritable();
      await session.commit(statement);
    });
  } catch (error) {
    throw explainMissingTable(error, table, SCHEMA_FILE);
  }
}
