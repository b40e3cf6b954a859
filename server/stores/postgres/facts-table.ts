import { quote } from '../../../core/requests.js';
import type { FactsTable } from '../sql/registers.js';
import { type Database, literal } from './database.js';

export function factsTable(database: Database): FactsTable {
  const write = async (name: string, statement: string): Promise<boolean> =>
    (await database.useRow(quote(name), (transact) => transact(statement))).rowCount === 1;
  return {
    literal,
    select: (sql) => database.queryIfPresent(sql),
    insert: (name, value) =>
      write(
        name,
        `INSERT INTO leafmint_facts (name, value) VALUES (${literal(name)}, ${literal(value)}) ON CONFLICT (name) DO NOTHING`,
      ),
    replace: (name, seen, value) =>
      write(
        name,
        `UPDATE leafmint_facts SET value = ${literal(value)} WHERE name = ${literal(name)} AND value = ${literal(seen)}`,
      ),
  };
}
