import { checkFormat, identify } from '../format.js';
import type { Store } from '../store.js';
import type { MysqlOptions } from './connection.js';
import { MysqlCounters } from './counters.js';
import { Database } from './database.js';
import { MysqlFacts } from './facts.js';
import { applySchema, readEngines } from './schema.js';
import { SequenceTable } from './sequence-table.js';
import { MysqlSlots } from './slots.js';

/** Opens a MySQL or MariaDB database as a store, creating the tables that it lacks. */
export async function openMysql(options: MysqlOptions): Promise<Store> {
  const database = new Database(options);
  const { label } = database;
  const facts = new MysqlFacts(database);
  try {
    const engines = await readEngines(database);
    // Before any table is made, since a later format may have dropped it on purpose.
    if (engines.has('leafmint_facts')) await checkFormat(facts, label);
    await applySchema(database, engines);
    const counters = new MysqlCounters(database, await SequenceTable.inspect(database));
    const id = await identify(facts, label);
    return { id, label, counters, facts, slots: new MysqlSlots(database), close: async () => database.close() };
  } catch (error) {
    database.close();
    throw error;
  }
}
