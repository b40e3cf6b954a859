import type { Hazard, Store } from '../../fleet/store.js';
import type { Role, StoreAddress } from '../kind.js';
import { SqlRegisters } from '../sql/registers.js';
import { MysqlCounters } from './counters.js';
import { Database } from './database.js';
import { factsTable } from './facts-table.js';
import { Format1Slots } from './format-1-slots.js';
import { applySchema } from './schema.js';

// UTC_TIMESTAMP, since a local time is ambiguous for an hour each autumn.
const NOW = `SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000 AS ms`;
// Two pods can have every setting alike. The end of a UUID is the server's MAC address and a number from its start.
const SERVER = `SELECT CONCAT_WS(' ', 'mysql', @@hostname, @@port, RIGHT(UUID(), 17)) AS id`;

/** A MySQL or MariaDB database. */
export function openMysql(address: StoreAddress, role: Role): Store {
  const database = new Database(address);
  return {
    label: database.label,
    place: database.place,
    local: false,
    registers: new SqlRegisters(factsTable(database)),
    counters: role === 'first' ? new MysqlCounters(database) : undefined,
    format1Slots: new Format1Slots(database),
    prepare: () => applySchema(database, role),
    now: async () => Number((await database.query(NOW))[0]?.ms),
    serverId: async () => String((await database.query(SERVER))[0]?.id),
    hazards: () => findHazards(database),
    close: async () => database.close(),
  };
}

async function findHazards(database: Database): Promise<Hazard[]> {
  const { log_bin, sync_binlog, ...ofInnodb } = await database.use((session) =>
    session.variables('innodb_flush_log_at_trx_commit', 'log_bin', 'sync_binlog'),
  );
  const settings = log_bin === 'ON' ? { ...ofInnodb, sync_binlog } : ofInnodb;
  return Object.entries(settings)
    .filter(([, value]) => Number(value) !== 1)
    .map(([name, value]) => ({ problem: `${name} is ${value}`, remedy: `set ${name} = 1`, strikesIn: 'crash' }));
}
