import { connect } from 'node:net';
import { createConnection } from 'mysql2';
import type { Connection, RowDataPacket } from 'mysql2/promise';
import { LeafmintError } from '../../../core/errors.js';
import { quote } from '../../../core/requests.js';
import type { StoreAddress } from '../kind.js';
import type { Link } from '../pool.js';
import { parseStoreUrl, type StoreUrl } from '../store-url.js';

export interface Target extends StoreUrl {
  readonly label: string;
  readonly tls: { readonly ca: string | undefined } | undefined;
  /** Without TLS, MySQL 8 wants the password under a key that it sends, and that anyone on the path could swap. */
  readonly allowPublicKeyRetrieval: boolean;
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/i;

// Nothing is left to the server's defaults. Lock waits end before our deadline, so abandoned statements do not pile up.
const SET_UP = `SET NAMES utf8mb4, autocommit = 1, completion_type = 'NO_CHAIN',
  sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', sql_safe_updates = 0, sql_select_limit = 18446744073709551615,
  innodb_lock_wait_timeout = 2, lock_wait_timeout = 2`;

const CHECK = `SELECT @@autocommit = 1 AND @@sql_mode LIKE '%STRICT_ALL_TABLES%' AS obeyed,
  @@log_bin = 1 AND @@binlog_format = 'STATEMENT' AS logsStatements`;

export function targetOf({ url, tlsCa }: StoreAddress): Target {
  const parsed = parseStoreUrl(url, {
    product: 'MySQL',
    schemes: ['mysql', 'mariadb'],
    defaultPort: 3306,
    path: /^[^/]+$/,
    example: 'mysql://user:password@host:3306/database',
  });
  const switches = switchesOf(parsed.parameters);
  const ssl = switches.get('ssl');
  if (ssl === false && tlsCa !== undefined) {
    throw new LeafmintError('INVALID_ARGUMENT', 'the MySQL URL says ssl=false, yet a certificate authority is given');
  }
  return {
    ...parsed,
    label: `MySQL at ${parsed.place}`,
    tls: ssl || tlsCa !== undefined ? { ca: tlsCa } : undefined,
    allowPublicKeyRetrieval: switches.get('allowpublickeyretrieval') ?? LOOPBACK.test(parsed.host),
  };
}

/** The URL's parameters, by their names in lower case. */
function switchesOf(parameters: URLSearchParams): Map<string, boolean> {
  const switches = new Map<string, boolean>();
  for (const [name, value] of parameters) {
    if (!/^(ssl|allowPublicKeyRetrieval)=(true|false)$/i.test(`${name}=${value}`) || switches.has(name.toLowerCase())) {
      const only = 'a MySQL URL takes only ssl and allowPublicKeyRetrieval, each once, as true or false';
      throw new LeafmintError('INVALID_ARGUMENT', `${only}; check ${quote(name)}`);
    }
    switches.set(name.toLowerCase(), value.toLowerCase() === 'true');
  }
  return switches;
}

export function openConnection(target: Target, onLost: () => void): Link<Connection> {
  const { host, port, user, password, path: database, tls } = target;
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
    ssl: tls && { ...tls, rejectUnauthorized: true, verifyIdentity: true },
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
  await connection.query(SET_UP);
  const [[state]] = await connection.query<RowDataPacket[]>(CHECK);
  if (!Number(state?.obeyed)) {
    throw new LeafmintError('FAILED_PRECONDITION', `${label} does not keep autocommit and sql_mode as they are set`);
  }
  // A replica would run a claim's own test of read_only, and so skip the claim.
  if (Number(state?.logsStatements)) {
    throw new LeafmintError('FAILED_PRECONDITION', `${label} has binlog_format=STATEMENT: set it to ROW or MIXED`);
  }
  return connection;
}
