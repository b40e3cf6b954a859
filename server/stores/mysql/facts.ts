import type { Facts } from '../store.js';
import type { Database } from './database.js';

const SELECT = 'SELECT value FROM leafmint_facts WHERE name = ?';
const INSERT = 'INSERT INTO leafmint_facts (name, value) VALUES (?, ?) ON DUPLICATE KEY UPDATE';

export class MysqlFacts implements Facts {
  constructor(private readonly database: Database) {}

  async get(name: string): Promise<string | undefined> {
    const [row] = await this.database.query(SELECT, [name]);
    return row?.value;
  }

  /** Reads first, so that a node can start while the server is read-only. */
  settle(name: string, value: string): Promise<string> {
    return this.database.use(async (session) => {
      for (;;) {
        const [row] = await session.query(SELECT, [name]);
        if (row) return row.value;
        await session.checkWritable();
        await session.commit(`${INSERT} name = name`, [name, value]);
      }
    });
  }

  put(name: string, value: string): Promise<void> {
    return this.database.use(async (session) => {
      await session.checkWritable();
      await session.commit(`${INSERT} value = ?`, [name, value, value]);
    });
  }
}
