import { connect } from 'node:net';
import { createConnection } from 'mysql2';
import type { Connection, RowDataPacket } from 'mysql2/promise';
import { LeafmintError } from '../../../core/errors.js';
import type { StoreAddress } from '../kind.js';
import type { Link } from '../pool.js';
import { LOCK_WAIT_MS } from '../sql/row-locks.js';
import { parseStoreUrl, type StoreUrl } from '../store-url.js';
import { SWITCH } from '../url-parameters.js';
import { type Tls, tlsOf } from '../url-tls.js';

export interface Target extends StoreUrl {
  readonly label: string;
  readonly tls: Tls | undefined;
  /** Without TLS, MySQL 8 wants the password under a key that it sends, and that anyone on the path could swap. */
  readonly allowPublicKeyRetrieval: boolean;
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/i;

// Nothing is left to the server's defaults. ProxySQL shares a connection only while it knows every setting made on it.
const SET_UP = [
  'SET NAMES utf8mb4',
  'SET autocommit = 1',
  `SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', sql_safe_updates = 0,
    sql_select_limit = 18446744073709551615, innodb_lock_wait_timeout = ${LOCK_WAIT_MS / 1_000},
    lock_wait_timeout = ${LOCK_WAIT_MS / 1_000}`,
];

export function targetOf({ url, tlsCa }: StoreAddress): Target {
  const parsed = parseStoreUrl(url, {
    product: 'MySQL',
    scheme: /^(mysql2?|mariadb)(\+(pymysql|mysqldb|aiomysql|asyncmy|(mysql|mariadb)connector))?$/,
    defaultPort: 3306,
    path: /^[^/]+$/,
    example: 'mysql://user:password@host:3306/database',
  });
  const { parameters, place, servers } = parsed;
  const tls = tlsOf(parameters, tlsCa);
  const allowPublicKeyRetrieval =
    parameters.choose('allowpublickeyretrieval', SWITCH) ?? LOOPBACK.test(servers[0].host);
  parameters.finish();
  return { ...parsed, label: `MySQL at ${place}`, tls, allowPublicKeyRetrieval };
}

/** Those of the variables that the server has. `SELECT @@name` would fail for one that it lacks, as TiDB does. */
export async function readVariables(connection: Connection, ...names: string[]): Promise<Record<string, string>> {
  const [rows] = await connection.query<RowDataPacket[]>('SHOW VARIABLES WHERE variable_name IN (?)', [names]);
  return Object.fromEntries(rows.map((row) => Object.values(row)));
}

export function openConnection(target: Target, onLost: () => void): Link<Connection> {
  const { user, password, path: database, tls } = target;
  const [{ host, port }] = target.servers;
  // The socket is ours because the driver only ever half-closes its own, which a frozen server ignores.
  const socket = connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000 });
  // The driver names no host to TLS when given an IP address. Node then takes this one, or else "localhost".
  Object.assign(socket, { _host: host });
  const driver = createConnection({
    stream: socket,
    host,
    port,
    user,
    password,
    database,
    ssl: tls && { ca: tls.ca, rejectUnauthorized: tls.verify !== 'nothing', verifyIdentity: tls.verify === 'host' },
    allowPublicKeyRetrieval: target.allowPublicKeyRetrieval,
    supportBigNumbers: true,
    bigNumberStrings: true,
    flags: ['-LOCAL_FILES'],
    connectTimeout: 0,
  });
  driver.on('error', onLost);
  socket.on('close', onLost);
  return {
    ready: setUp(driver.promise(), target.label),
    destroy() {
      // Saying goodbye keeps "Aborted connection" out of the server's log.
      driver.end(() => {});
      socket.destroy();
    },
  };
}

async function setUp(connection: Connection, label: string): Promise<Connection> {
  for (const statement of SET_UP) await connection.query(statement);
  const state = await readVariables(connection, 'autocommit', 'sql_mode', 'log_bin', 'binlog_format');
  if (state.autocommit !== 'ON' || !state.sql_mode?.includes('STRICT_ALL_TABLES')) {
    throw new LeafmintError('FAILED_PRECONDITION', `${label} does not keep autocommit and sql_mode as they are set`);
  }
  // A replica would run a claim's own test of read_only, and so skip the claim.
  if (state.log_bin === 'ON' && state.binlog_format === 'STATEMENT') {
    throw new LeafmintError('FAILED_PRECONDITION', `${label} has binlog_format=STATEMENT: set it to ROW or MIXED`);
  }
  return connection;
}
