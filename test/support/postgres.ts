import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { Daemon } from './daemon.js';
import type { Row, TestDatabase } from './mariadb.js';
import { ask, freePort, LOOPBACK } from './ports.js';
import { ensurePackages, ensureProgram, findProgram } from './programs.js';
import { tempDir } from './temp.js';

const USER = 'leafmint';
const PASSWORD = 'pw-4Kd9-not-for-logs';
const DEBIAN_HOME = '/usr/lib/postgresql';
/** PostgreSQL and PgBouncer refuse to run as root. */
const IS_ROOT = process.getuid?.() === 0;
const AS_NOBODY = ['--reuid=nobody', '--regid=nogroup', '--clear-groups', '--pdeathsig=KILL'];

const SETTINGS = [
  `listen_addresses=${LOOPBACK}`,
  'unix_socket_directories=',
  'shared_buffers=32MB',
  // A killed server would leave its files in /dev/shm.
  'dynamic_shared_memory_type=mmap',
];
const ACCESS = `host all,replication postgres ${LOOPBACK}/32 trust\nhost all all ${LOOPBACK}/32 scram-sha-256\n`;

/** `freeze`, `thaw` and `kill` reach the process of every connection too. */
export class Postgres extends Daemon {
  readonly user = USER;
  readonly password = PASSWORD;
  /** The superuser's URL, with no database. */
  readonly url: string;
  #databases = 0;

  constructor(
    readonly port: number,
    readonly dataDir: string,
    args: string[],
  ) {
    const settings = SETTINGS.map((setting) => `--${setting}`);
    super({
      ...unprivileged(programOf('postgres'), ['-D', dataDir, `--port=${port}`, ...settings, ...args]),
      isReady: async () => (await queryAsRoot(port, 'SELECT 1')).length === 1,
    });
    this.url = `postgres://postgres@${LOOPBACK}:${port}`;
  }

  /** Runs as the superuser on a new connection, so it works across restarts. BIGINTs come back as strings. */
  query(sql: string, values?: unknown[]): Promise<Row[]> {
    return queryAsRoot(this.port, sql, values);
  }

  async createDatabase(name = `ids_${++this.#databases}`, options = ''): Promise<TestDatabase> {
    await this.query(`DO $$ BEGIN CREATE USER ${USER} PASSWORD '${PASSWORD}';
      EXCEPTION WHEN duplicate_object OR unique_violation THEN END $$`);
    await this.query(`CREATE DATABASE ${pg.escapeIdentifier(name)} OWNER ${USER} ${options}`);
    const urlVia = (port: number) => `postgres://${USER}:${PASSWORD}@${LOOPBACK}:${port}/${name}`;
    return { name, url: urlVia(this.port), urlVia, query: (sql, values) => queryAsRoot(this.port, sql, values, name) };
  }

  /** A standby that follows this server by way of `viaPort`. Give a fault proxy's to make it lag. */
  async startStandby(viaPort = this.port): Promise<Postgres> {
    const dataDir = ownDirectory('standby');
    const source = ['-h', LOOPBACK, '-p', String(this.port), '-U', 'postgres'];
    runUnprivileged('pg_basebackup', [...source, '-D', dataDir, '--write-recovery-conf', '--no-sync', '-c', 'fast']);
    const primary = `--primary_conninfo=host=${LOOPBACK} port=${viaPort} user=postgres`;
    return new Postgres(await freePort(), dataDir, [primary]).start();
  }

  async promote(): Promise<void> {
    await this.query('SELECT pg_promote()');
  }

  /** On SIGTERM alone, PostgreSQL would wait for its clients to leave. */
  override stop(): Promise<number | null> {
    if (this.running) process.kill(this.pid, 'SIGINT');
    return super.stop();
  }

  override kill(): Promise<void> {
    super.freeze();
    this.#signalChildren('SIGKILL');
    return super.kill();
  }

  override freeze(): void {
    super.freeze();
    this.#signalChildren('SIGSTOP');
  }

  override thaw(): void {
    this.#signalChildren('SIGCONT');
    super.thaw();
  }

  #signalChildren(signal: NodeJS.Signals): void {
    if (!this.running) return;
    const { stdout } = spawnSync(ensureProgram('pgrep', 'procps'), ['-P', String(this.pid)], { encoding: 'utf8' });
    spawnSync('kill', ['-s', signal.slice(3), ...(stdout.match(/\d+/g) ?? [])]);
  }
}

/** A private PostgreSQL. `args` are further server options, such as `--synchronous_commit=off`. */
export async function startPostgres({ args = [] }: { args?: string[] } = {}): Promise<Postgres> {
  const dataDir = ownDirectory('postgres');
  runUnprivileged('initdb', ['-D', dataDir, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync']);
  writeFileSync(join(dataDir, 'pg_hba.conf'), ACCESS);
  return new Postgres(await freePort(), dataDir, args).start();
}

/** A PgBouncer in transaction mode, whose clients share two connections to each database of `server`. */
export async function startPgbouncer(server: Postgres): Promise<Daemon & { port: number }> {
  const [directory, port] = [ownDirectory('pgbouncer'), await freePort()];
  const [config, users] = [join(directory, 'pgbouncer.ini'), join(directory, 'users')];
  const lines = [
    ...['[databases]', `* = host=${LOOPBACK} port=${server.port}`, '[pgbouncer]'],
    ...[`listen_addr = ${LOOPBACK}`, `listen_port = ${port}`, 'unix_socket_dir ='],
    ...['auth_type = md5', `auth_file = ${users}`, 'pool_mode = transaction', 'default_pool_size = 2'],
    // Nothing that a transaction sets is left for the next.
    ...['server_reset_query = DISCARD ALL', 'server_reset_query_always = 1'],
  ];
  writeFileSync(config, lines.join('\n'));
  writeFileSync(users, `"${USER}" "${PASSWORD}"\n`);
  const isReady = async () => (await ask(port, '\0\0\0\x08\x04\0\0\0')) !== '';
  const daemon = new Daemon({ ...unprivileged(ensureProgram('pgbouncer'), [config]), isReady });
  return Object.assign(await daemon.start(), { port });
}

async function queryAsRoot(port: number, sql: string, values?: unknown[], database = 'postgres'): Promise<Row[]> {
  const client = new pg.Client({ host: LOOPBACK, port, user: 'postgres', database });
  client.on('error', () => {});
  try {
    await client.connect();
    return [await client.query(sql, values)].flat().at(-1)?.rows ?? [];
  } finally {
    await client.end();
  }
}

/** Debian keeps these programs off the PATH, in a directory for each version. */
function programOf(name: string): string {
  const installed = (): string | undefined =>
    (existsSync(DEBIAN_HOME) ? readdirSync(DEBIAN_HOME) : [])
      .map((version) => join(DEBIAN_HOME, version, 'bin'))
      .findLast((bin) => existsSync(join(bin, 'postgres')));
  if (!installed() && !findProgram('postgres')) ensurePackages('postgresql');
  return ensureProgram(join(installed() ?? '', name), 'postgresql');
}

function unprivileged(program: string, args: string[]): { command: string; args: string[]; cwd: string } {
  if (!IS_ROOT) return { command: program, args, cwd: '/' };
  return { command: ensureProgram('setpriv', 'util-linux'), args: [...AS_NOBODY, program, ...args], cwd: '/' };
}

function runUnprivileged(name: string, programArgs: string[]): void {
  const { command, args, cwd } = unprivileged(programOf(name), programArgs);
  execFileSync(command, args, { cwd, stdio: 'pipe' });
}

/** A new directory that the servers may write in. */
function ownDirectory(name: string): string {
  const directory = tempDir(name);
  if (IS_ROOT) execFileSync('chown', ['nobody:nogroup', directory]);
  return directory;
}
