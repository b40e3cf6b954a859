import type { Connection, ResultSetHeader, RowDataPacket } from 'mysql2/promise';
import { LeafmintError } from '../../../core/errors.js';
import { driverError } from '../driver-error.js';
import type { StoreAddress } from '../kind.js';
import { Pool } from '../pool.js';
import { RowLocks, SQL_POOL_SIZE } from '../sql/row-locks.js';
import { openConnection, readVariables, targetOf } from './connection.js';

export const DUPLICATE = 1062;
const NO_SUCH_TABLE = 1146;
const LOCK_NOT_GRANTED = new Set([1205, 3572]);

// Whatever the server's completion_type is.
const AND_NO_MORE = 'AND NO CHAIN NO RELEASE';

// Bits of the status that comes with every reply.
const IN_TRANSACTION = 1;
const AUTOCOMMIT = 2;

// Errors of the server that pass by themselves. Any other that it sends needs an operator.
const PASSING_ERRORS = new Set([
  ...[1021, 1037, 1038, 1041, 1114, 1135], // out of disk, memory or threads
  ...[1040, 1203, 1226], // too many connections
  ...[1043, 1047, 1053, 1152, 1158, 1159, 1160, 1161, 1184, 1317, 1927, 1969, 3024, 4031], // starting, stopping, cut off
  ...[1180, 1205, 1213, 1412, 3100, 3101, 3572], // lost a lock or a commit
  ...[1036, 1223, 1290, 1792, 1836, 1874], // read-only
  ...[3032, 3796, 3797, 3798], // offline_mode, and a group that is changing its primary
]);
/** A router passes on the errors of its own connections, from 2000 up. ProxySQL and TiDB number theirs from 9000. */
const PASSED_ON = /^[29]0\d\d$/;

/** An SQL condition. The server lets a SUPER user write despite read_only, so our writes test it themselves. */
const WRITABLE = `(CONCAT(@@global.read_only) IN ('0', 'OFF') AND CONCAT(@@innodb_read_only) IN ('0', 'OFF'))`;

/** BIGINT and DECIMAL values are strings. */
export type Row = RowDataPacket;

/** The server's number for an error that a `Session` threw. */
export function errnoOf(error: unknown): number {
  return (error as { errno?: number }).errno ?? 0;
}

/** One connection, for the length of one call. It throws the driver's own errors. */
export class Session {
  constructor(
    private readonly connection: Connection,
    private readonly label: string,
  ) {}

  async query(sql: string, values?: unknown[]): Promise<Row[]> {
    const [rows] = await this.connection.query<Row[]>(sql, values);
    return rows;
  }

  /** Runs a statement outside any transaction, and returns only if the server says that it is committed. */
  async commit(sql: string, values?: unknown[]): Promise<ResultSetHeader> {
    const [result] = await this.connection.query<ResultSetHeader>(sql, values);
    if ((result.serverStatus & (IN_TRANSACTION | AUTOCOMMIT)) === AUTOCOMMIT) return result;
    throw new LeafmintError('FAILED_PRECONDITION', `${this.label} left a write uncommitted: autocommit is off`);
  }

  /** Commits an UPDATE, which must end in its WHERE clause, unless the server is read-only. One round trip if it hits. */
  async update(sql: string): Promise<ResultSetHeader> {
    const result = await this.commit(`${sql} AND ${WRITABLE}`);
    if (result.affectedRows === 0) await this.checkWritable();
    return result;
  }

  /** Commits an INSERT, unless the server is read-only. False if the row is there already. */
  async insert(sql: string, values: unknown[]): Promise<boolean> {
    await this.checkWritable();
    return this.commit(sql, values).then(
      () => true,
      (error) => errnoOf(error) !== DUPLICATE && Promise.reject(error),
    );
  }

  /** Commits all that `work` writes or nothing, unless the server is read-only. */
  async transaction<T>(work: () => Promise<T>): Promise<T> {
    await this.checkWritable();
    await this.query('START TRANSACTION');
    const result = await work().catch(async (error) => {
      await this.query(`ROLLBACK ${AND_NO_MORE}`).catch(() => {});
      throw error;
    });
    await this.commit(`COMMIT ${AND_NO_MORE}`);
    return result;
  }

  variables(...names: string[]): Promise<Record<string, string>> {
    return readVariables(this.connection, ...names);
  }

  async checkWritable(): Promise<void> {
    const [state] = await this.query(`SELECT ${WRITABLE} AS writable`);
    if (!Number(state?.writable)) throw new LeafmintError('UNAVAILABLE', `${this.label} is read-only`);
  }
}

/** A MySQL or MariaDB database. It connects on first use, and every call has one deadline and a `LeafmintError`. */
export class Database {
  readonly label: string;
  readonly place: string;
  readonly #pool: Pool<Connection>;
  readonly #rowLocks: RowLocks<Connection>;

  constructor(address: StoreAddress) {
    const target = targetOf(address);
    this.label = target.label;
    this.place = `mysql://${target.place}`;
    this.#pool = new Pool({
      label: target.label,
      size: SQL_POOL_SIZE,
      connect: (onLost) => openConnection(target, onLost),
      explain: (error) => explain(target.label, error),
    });
    this.#rowLocks = new RowLocks(this.#pool, target.label, (error) => LOCK_NOT_GRANTED.has(errnoOf(error)));
  }

  use<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.#pool.use((connection) => work(new Session(connection, this.label)));
  }

  /** For work that locks one row. `row` names it for people, and `source` in SQL: `TABLE WHERE CONDITION`. */
  useRow<T>(row: string, source: string, work: (session: Session) => Promise<T>): Promise<T> {
    return this.#rowLocks.write(row, async (connection, mayWait) => {
      // An UPDATE has no NOWAIT of its own.
      if (!mayWait) await connection.query(`SELECT 1 FROM ${source} FOR UPDATE NOWAIT`);
      return work(new Session(connection, this.label));
    });
  }

  query(sql: string, values?: unknown[]): Promise<Row[]> {
    return this.use((session) => session.query(sql, values));
  }

  /** The same, but a table that was never made has no rows. */
  queryIfPresent(sql: string, values?: unknown[]): Promise<Row[]> {
    return this.use((session) =>
      session.query(sql, values).catch((error) => {
        if (errnoOf(error) === NO_SUCH_TABLE) return [];
        throw error;
      }),
    );
  }

  close(): void {
    this.#pool.close();
  }
}

function explain(label: string, error: unknown): LeafmintError {
  if ((error as Error).message?.includes('allowPublicKeyRetrieval')) {
    const remedy = 'add ?ssl=true to the URL or, on a network that you trust, ?allowPublicKeyRetrieval=true';
    return new LeafmintError('FAILED_PRECONDITION', `cannot send the password safely to ${label}: ${remedy}`);
  }
  return driverError(label, error, isLasting(error) ? 'lasting' : 'passing');
}

function isLasting(error: unknown): boolean {
  const { code } = error as { code?: string };
  if (code === 'HANDSHAKE_NO_SSL_SUPPORT' || code === 'AUTH_SWITCH_PLUGIN_ERROR') return true;
  // The system's own errors, such as a refused connection, have negative numbers.
  return errnoOf(error) > 0 && !PASSING_ERRORS.has(errnoOf(error)) && !PASSED_ON.test(String(errnoOf(error)));
}
