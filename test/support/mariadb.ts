import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { Daemon } from './daemon.js';
import { freePort, LOOPBACK } from './ports.js';
import { ensureProgram } from './programs.js';
import { cachePath, tempDir } from './temp.js';

/** Set TEST_MYSQLD to the path of MySQL's own mysqld to run that in MariaDB's place. */
export const MYSQLD = process.env.TEST_MYSQLD;

const USER = 'leafmint';
const PASSWORD = 'pw-7Hq2-not-for-logs';
const AS_ROOT = process.getuid?.() === 0 ? ['--user=root'] : [];
const SMALL = MYSQLD
  ? ['--innodb-redo-log-capacity=32M', '--performance-schema=OFF', '--loose-mysqlx=OFF']
  : ['--innodb-log-file-size=16M'];

// biome-ignore lint/suspicious/noExplicitAny: each test knows the shape of its own rows
export type Row = Record<string, any>;

/** A database of its own, and a user with a password and every right on it. */
export interface TestDatabase {
  name: string;
  url: string;
  /** The URL by way of another port, such as a fault proxy's. */
  urlVia(port: number): string;
  /** Runs as root, in this database. BIGINTs come back as strings. */
  query(sql: string, values?: unknown[]): Promise<Row[]>;
}

export class Mariadb extends Daemon {
  readonly user = USER;
  readonly password = PASSWORD;
  /** Root's URL, with no database. */
  readonly url: string;
  #databases = 0;

  constructor(
    server: string,
    readonly port: number,
    readonly dataDir: string,
    args: string[],
  ) {
    const place = [`--datadir=${dataDir}`, `--tmpdir=${tempDir('sql')}`, '--socket=s', `--port=${port}`];
    super({
      command: server,
      args: ['--no-defaults', ...AS_ROOT, ...SMALL, ...place, `--bind-address=${LOOPBACK}`, ...args],
      isReady: async () => (await queryAsRoot(port, 'SELECT 1')).length === 1,
    });
    this.url = `mysql://root@${LOOPBACK}:${port}`;
  }

  /** Runs as root on a new connection, so it works across restarts. BIGINTs come back as strings. */
  query(sql: string, values?: unknown[]): Promise<Row[]> {
    return queryAsRoot(this.port, sql, values);
  }

  async createDatabase(name = `ids_${++this.#databases}`): Promise<TestDatabase> {
    await this.query(`CREATE DATABASE ??; CREATE USER IF NOT EXISTS ?@? IDENTIFIED BY ?; GRANT ALL ON ??.* TO ?@?`, [
      name,
      USER,
      LOOPBACK,
      PASSWORD,
      name,
      USER,
      LOOPBACK,
    ]);
    const urlVia = (port: number) => `mysql://${USER}:${PASSWORD}@${LOOPBACK}:${port}/${name}`;
    return { name, url: urlVia(this.port), urlVia, query: (sql, values) => queryAsRoot(this.port, sql, values, name) };
  }
}

/** A private MariaDB. `args` are further server options, such as `--autocommit=0`. */
export async function startMariadb({ args = [] }: { args?: string[] } = {}): Promise<Mariadb> {
  const server = MYSQLD ?? ensureProgram('mariadbd', 'mariadb-server');
  const dataDir = tempDir('mariadb');
  cpSync(templateDataDir(server), dataDir, { recursive: true });
  // MySQL keeps its server UUID here, and a replica must not share its primary's.
  rmSync(join(dataDir, 'auto.cnf'), { force: true });
  return new Mariadb(server, await freePort(), dataDir, args).start();
}

async function queryAsRoot(port: number, sql: string, values?: unknown[], database?: string): Promise<Row[]> {
  const exact = { supportBigNumbers: true, bigNumberStrings: true };
  const target = { host: LOOPBACK, port, user: 'root', database };
  const connection = await createConnection({ ...target, ...exact, multipleStatements: true });
  connection.on('error', () => {});
  try {
    await connection.query('SET autocommit = 1');
    const [rows] = await connection.query(sql, values);
    return rows as Row[];
  } finally {
    await connection.end();
  }
}

/** An initialised data directory, made once for each server version. */
function templateDataDir(server: string): string {
  const version = execFileSync(server, ['--no-defaults', '--version']);
  const template = cachePath(`datadir-${createHash('sha256').update(version).digest('hex').slice(0, 12)}`);
  if (existsSync(template)) return template;

  const draft = mkdtempSync(`${template}-`);
  const args = ['--no-defaults', ...AS_ROOT, ...SMALL, `--datadir=${draft}`];
  const [installer, ...installerArgs] = MYSQLD
    ? [MYSQLD, '--initialize-insecure']
    : [
        ensureProgram('mariadb-install-db', 'mariadb-server'),
        '--auth-root-authentication-method=normal',
        '--skip-test-db',
      ];
  try {
    execFileSync(installer as string, [...args, ...installerArgs], { stdio: 'pipe' });
    renameSync(draft, template);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another test process may have finished its own first.
    if (!existsSync(template)) throw error;
  }
  return template;
}
