import { escape as literal } from 'mysql2';
import { MAX_NAMES_PER_READ, type NamePage, type Register, type Registers } from '../../fleet/registers.js';
import type { Database } from './database.js';

/** Registers as rows of `leafmint_facts`. */
export class MysqlRegisters implements Registers {
  constructor(private readonly database: Database) {}

  async read(names: readonly string[]): Promise<Map<string, Register>> {
    if (names.length === 0) return new Map();
    const rows = await this.database.queryIfPresent('SELECT name, value FROM leafmint_facts WHERE name IN (?)', [
      names,
    ]);
    // The column's collation ignores trailing spaces.
    const wanted = new Set(names);
    return new Map(rows.filter(({ name }) => wanted.has(name)).map(({ name, value }) => [name, { value }]));
  }

  async list(folder: string, cursor: string): Promise<NamePage> {
    const rows = await this.database.queryIfPresent(
      // "0" is the character after "/".
      'SELECT name FROM leafmint_facts WHERE name > ? AND name < ? ORDER BY name LIMIT ?',
      [`${folder}/${cursor}`, `${folder}0`, MAX_NAMES_PER_READ],
    );
    const names = rows.map(({ name }) => String(name).slice(folder.length + 1));
    return { names, next: names.length === MAX_NAMES_PER_READ ? names.at(-1) : undefined };
  }

  async swap(name: string, seen: Register | undefined, value: string): Promise<Register | undefined> {
    const written = await this.database.use(async (session) => {
      if (!seen) return session.insert('INSERT INTO leafmint_facts (name, value) VALUES (?, ?)', [name, value]);
      const unchanged = `name = ${literal(name)} AND CAST(value AS BINARY) = ${literal(Buffer.from(seen.value))}`;
      const { affectedRows } = await session.update(
        `UPDATE leafmint_facts SET value = ${literal(value)} WHERE ${unchanged}`,
      );
      return affectedRows === 1;
    });
    return written ? { value } : undefined;
  }
}
