import type { Hazard, Store } from '../../fleet/store.js';
import type { Role, StoreAddress } from '../kind.js';
import { SqlRegisters } from '../sql/registers.js';
import { PostgresCounters } from './counters.js';
import { Database } from './database.js';
import { factsTable } from './facts-table.js';
import { applySchema } from './schema.js';

const NOW = 'SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint AS ms';
// Not the system identifier, which every server that was cloned from one image shares.
const SERVER = `SELECT concat_ws(' ', 'postgres', extract(epoch FROM pg_postmaster_start_time()), current_setting('port')) AS id`;
const DURABILITY = `SELECT current_setting('fsync') AS fsync, current_setting('synchronous_commit') AS synchronous_commit`;

/** A PostgreSQL database. */
export function openPostgres(address: StoreAddress, role: Role): Store {
  const database = new Database(address);
  return {
    label: database.label,
    place: `postgres://${database.target.place}`,
    local: false,
    registers: new SqlRegisters(factsTable(database)),
    counters: role === 'first' ? new PostgresCounters(database) : undefined,
    prepare: () => applySchema(database, role),
    now: async () => Number((await database.query(NOW))[0]?.ms),
    serverId: async () => String((await database.query(SERVER))[0]?.id),
    hazards: () => findHazards(database),
    close: async () => database.close(),
  };
}

async function findHazards(database: Database): Promise<Hazard[]> {
  const [settings = {}] = await database.query(DURABILITY);
  return Object.entries(settings)
    .filter(([, value]) => value === 'off')
    .map(([name]) => ({ problem: `${name} is off`, remedy: `set ${name} = on`, strikesIn: 'crash' }));
}
