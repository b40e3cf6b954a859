import { escape as literal } from 'mysql2';
import { quote } from '../../../core/requests.js';
import type { FactsTable } from '../sql/registers.js';
import type { Database } from './database.js';

export function factsTable(database: Database): FactsTable {
  return {
    literal: (text) => literal(text),
    select: (sql) => database.queryIfPresent(sql),
    insert: (name, value) =>
      database.use((session) =>
        session.insert('INSERT INTO leafmint_facts (name, value) VALUES (?, ?)', [name, value]),
      ),
    async replace(name, seen, value) {
      const named = `name = ${literal(name)}`;
      const unchanged = `${named} AND CAST(value AS BINARY) = ${literal(Buffer.from(seen))}`;
      const { affectedRows } = await database.useRow(quote(name), `leafmint_facts WHERE ${named}`, (session) =>
        session.update(`UPDATE leafmint_facts SET value = ${literal(value)} WHERE ${unchanged}`),
      );
      return affectedRows === 1;
    },
  };
}
