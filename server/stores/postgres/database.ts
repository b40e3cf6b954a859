import pg from 'pg';
import { LeafmintError } from '../../../core/errors.js';
import { driverError } from '../driver-error.js';
import type { StoreAddress } from '../kind.js';
import { Pool } from '../pool.js';
import { LOCK_WAIT_MS, RowLocks, SQL_POOL_SIZE } from '../sql/row-locks.js';
import { connectorOf, type Target, targetOf, WRITABLE } from './connection.js';

const NO_SUCH_TABLE = '42P01';
const LOCK_NOT_AVAILABLE = '55P03';
/** The shortest wait that there is: 0 would mean no limit. */
const NO_WAIT_MS = 1;

// Connections, a standby, lost races, resources, locks, shutdowns and the disk. Any other state needs an operator.
const PASSING_STATE = /^(08|25006|40|53|55P03|57|58)/;
/** PgBouncer gives every error the state of a broken connection, and the driver gives its own none. */
const LASTING_WORDS = /authentication failed|no such (database|user)|SSL required|not support SSL|^SASL:/i;

/** Every value is a text, or null. */
export type Row = Record<string, string>;
export type Result = pg.QueryResult<Row>;

export function literal(text: string): string {
  // It would end the message that carries the statement.
  if (text.includes('\0')) throw new LeafmintError('INVALID_ARGUMENT', 'PostgreSQL cannot hold the character NUL');
  return pg.escapeLiteral(text);
}

/** The SQLSTATE of an error that the server sent. */
export function stateOf(error: unknown): string {
  return (error instanceof pg.DatabaseError && error.code) || '';
}

/** Runs statements as one transaction, and gives the last one's result once that is committed. It throws the driver's errors. */
export type Transact = (...statements: string[]) => Promise<Result>;

/**
 * A PostgreSQL database. It connects on first use, and every call has one deadline and a `LeafmintError`.
 *
 * A transaction is one message, which brings its own settings. So it takes one round trip, holds no lock while this
 * process is slow, and leaves nothing in the session, which PgBouncer may hand to anyone.
 */
export class Database {
  readonly target: Target;
  readonly label: string;
  readonly #pool: Pool<pg.Client>;
  readonly #rowLocks: RowLocks<pg.Client>;
  readonly #setUp: string;

  constructor(address: StoreAddress) {
    this.target = targetOf(address);
    const { label, schema } = this.target;
    this.label = label;
    const connect = connectorOf(this.target);
    this.#pool = new Pool({ label, size: SQL_POOL_SIZE, connect, explain: (error) => explain(label, error) });
    this.#rowLocks = new RowLocks(this.#pool, label, (error) => stateOf(error) === LOCK_NOT_AVAILABLE);
    const searchPath = schema === undefined ? '' : `SELECT set_config('search_path', ${literal(schema)}, true);`;
    // At a stricter level, a claim that had waited for another would fail.
    this.#setUp = `SET TRANSACTION ISOLATION LEVEL READ COMMITTED;${searchPath}`;
  }

  use<T>(work: (transact: Transact) => Promise<T>): Promise<T> {
    return this.#pool.use((client) => work(this.#transactOn(client, LOCK_WAIT_MS)));
  }

  /** For work that locks one row, which `row` names for people. */
  useRow<T>(row: string, work: (transact: Transact) => Promise<T>): Promise<T> {
    return this.#rowLocks.write(row, (client, mayWait) =>
      work(this.#transactOn(client, mayWait ? LOCK_WAIT_MS : NO_WAIT_MS)),
    );
  }

  async query(...statements: string[]): Promise<Row[]> {
    return (await this.use((transact) => transact(...statements))).rows;
  }

  /** The same, but a table that was never made has no rows. */
  queryIfPresent(sql: string): Promise<Row[]> {
    return this.use((transact) =>
      transact(sql).then(
        ({ rows }) => rows,
        (error) => (stateOf(error) === NO_SUCH_TABLE ? [] : Promise.reject(error)),
      ),
    );
  }

  /** Fails within the pool, so that the connections to a demoted server are given up. */
  checkWritable(): Promise<void> {
    return this.use(async (transact) => {
      const { rows } = await transact(WRITABLE);
      if (rows[0]?.writable !== '1') throw new LeafmintError('UNAVAILABLE', `${this.label} is read-only`);
    });
  }

  close(): void {
    this.#pool.close();
  }

  #transactOn(client: pg.Client, lockWaitMs: number): Transact {
    return async (...statements) => {
      const results = await client.query(
        `${this.#setUp}SET LOCAL lock_timeout = ${lockWaitMs};${statements.join(';')}`,
      );
      return (results as unknown as Result[]).at(-1) as Result;
    };
  }
}

function explain(label: string, error: unknown): LeafmintError {
  const { message = '' } = error as Error;
  if (/no encryption|SSL (off|required)/.test(message)) {
    const remedy = 'if it takes only TLS, add ?sslmode=verify-full to the URL';
    return driverError(label, new Error(`${message}; ${remedy}`), 'lasting');
  }
  const lasting = LASTING_WORDS.test(message) || (stateOf(error) !== '' && !PASSING_STATE.test(stateOf(error)));
  return driverError(label, error, lasting ? 'lasting' : 'passing');
}
