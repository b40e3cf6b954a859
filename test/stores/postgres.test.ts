import { afterAll, beforeAll, describe } from 'vitest';
import { storeContract } from '../contracts/store.js';
import type { TestDatabase } from '../support/mariadb.js';
import { type Postgres, startPgbouncer, startPostgres } from '../support/postgres.js';

// The contract must hold whatever the server's defaults are.
const AWKWARD_DEFAULTS = [
  '--default_transaction_isolation=serializable',
  '--standard_conforming_strings=off',
  '--client_encoding=LATIN1',
  '--timezone=Asia/Tokyo',
];

let server: Postgres;
let pgbouncer: Awaited<ReturnType<typeof startPgbouncer>>;
let database: TestDatabase;
let schemas = 0;

beforeAll(async () => {
  server = await startPostgres({ args: AWKWARD_DEFAULTS });
  pgbouncer = await startPgbouncer(server);
  database = await server.createDatabase('ids', `TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'`);
});
afterAll(() => Promise.all([pgbouncer?.kill(), server?.kill()]));

/** A schema is far quicker to make than a database. */
async function newSchema(port: number) {
  const schema = `ids_${++schemas}`;
  await database.query(`CREATE SCHEMA ${schema} AUTHORIZATION ${server.user}`);
  return { url: `${database.urlVia(port)}?schema=${schema}` };
}

describe('directly', () => storeContract(() => newSchema(server.port), { counters: true }));
describe('through PgBouncer in transaction mode', () =>
  storeContract(() => newSchema(pgbouncer.port), { counters: true }));
