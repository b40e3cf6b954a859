import { createHash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseAddress } from '../../server/stores/zookeeper/address.js';
import { Nodes } from '../../server/stores/zookeeper/nodes.js';
import { step } from '../support/checkout.js';
import type { TestDatabase } from '../support/mariadb.js';
import { LOOPBACK } from '../support/ports.js';
import type { Postgres } from '../support/postgres.js';
import type { RedisServer } from '../support/redis.js';
import { tempDir } from '../support/temp.js';
import type { ZooKeeperServer } from '../support/zookeeper.js';

export type Restore = () => Promise<unknown>;

/** A store of any kind, and what its operator can do to it. */
export interface TestStore {
  backUp(): Promise<Restore>;
  wipe(): Promise<unknown>;
  /** All that it holds, for comparing. */
  contents(): Promise<unknown>;
}

export interface RemoteStore extends TestStore {
  port: number;
  /** Another port puts a proxy in its place. */
  url(port?: number): string;
}

export function mysqlStore(database: TestDatabase): RemoteStore {
  const { name, query } = database;
  return {
    port: Number(new URL(database.url).port),
    url: (port) => (port ? database.urlVia(port) : database.url),
    async backUp() {
      const [backup, damaged] = [`${name}_backup`, `${name}_damaged`];
      await query(`CREATE DATABASE ${backup}; CREATE DATABASE ${damaged}`);
      const tables = await copyTables(database, backup);
      const renames = tables.map((table) => `${table} TO ${damaged}.${table}, ${backup}.${table} TO ${table}`);
      return () => query(`RENAME TABLE ${renames.join(', ')}`);
    },
    wipe: () => query(`DROP DATABASE ${name}; CREATE DATABASE ${name}`),
    contents: async () => Promise.all((await tablesOf(database)).map((table) => query(`SELECT * FROM ${table}`))),
  };
}

/** Loads a dump of one database into another on the same server, and gives the names of the tables. */
export async function copyTables(database: TestDatabase, to: string): Promise<string[]> {
  const tables = await tablesOf(database);
  for (const table of tables) {
    await database.query(`CREATE TABLE ${to}.${table} LIKE ${table}; INSERT ${to}.${table} SELECT * FROM ${table}`);
  }
  return tables;
}

async function tablesOf(database: TestDatabase): Promise<string[]> {
  return (await database.query('SHOW TABLES')).map((row) => `\`${Object.values(row)[0]}\``);
}

/** No server may be connected while it is backed up. */
export async function postgresStore(postgres: Postgres): Promise<RemoteStore> {
  const { name, url, urlVia, query } = await postgres.createDatabase();
  const replaceWith = async (template: string) => {
    await postgres.query(`DROP DATABASE ${name} WITH (FORCE)`);
    await postgres.createDatabase(name, `TEMPLATE ${template}`);
  };
  return {
    port: postgres.port,
    url: (port) => (port ? urlVia(port) : url),
    async backUp() {
      await postgres.query(`CREATE DATABASE backup TEMPLATE ${name}`);
      return () => replaceWith('backup');
    },
    wipe: () => replaceWith('template0'),
    async contents() {
      const tables = await query("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1");
      return Promise.all(tables.map(({ tablename }) => query(`SELECT * FROM ${tablename}`)));
    },
  };
}

export function redisStore(redis: RedisServer, db = 0): RemoteStore {
  const files = directoryStore(redis.dataDir);
  return {
    port: redis.port,
    url: (port = redis.port) => `redis://${LOOPBACK}:${port}/${db}`,
    async backUp() {
      const restore = await files.backUp();
      return async () => {
        await redis.kill();
        await restore();
        await redis.start();
      };
    },
    wipe: () => redis.command('FLUSHALL'),
    contents: async () => /^aof_current_size:\d+/m.exec(String(await redis.command('INFO', 'persistence')))?.[0],
  };
}

/** A restore or a wipe takes the whole server with it. */
export function zooKeeperStore(zookeeper: ZooKeeperServer, root = 'ids'): RemoteStore {
  const url = (port = zookeeper.port) => `zookeeper://${LOOPBACK}:${port}/${root}`;
  return {
    port: zookeeper.port,
    url,
    async backUp() {
      const snapshot = zookeeper.snapshot();
      return () => zookeeper.restore(snapshot);
    },
    wipe: () => zookeeper.wipe(),
    async contents() {
      const nodes = new Nodes(parseAddress(url()));
      const walk = async (path: string): Promise<unknown> => {
        const [node, children] = await Promise.all([nodes.get(path), nodes.children(path)]);
        return [path, node?.text, await Promise.all((children ?? []).sort().map((child) => walk(`${path}/${child}`)))];
      };
      return walk('').finally(() => nodes.close());
    },
  };
}

/** `cp` writes over the files that are there, which keeps their inodes. `tar` follows an `rm -rf`. */
export function directoryStore(directory: string, restoreBy: 'cp' | 'tar' = 'tar'): TestStore {
  const wipe = async () => rmSync(directory, { recursive: true, force: true });
  return {
    async backUp() {
      const backup = tempDir('backup');
      cpSync(directory, backup, { recursive: true });
      if (restoreBy === 'cp') return () => step(['cp', '-R', `${backup}/.`, directory], {});
      const script = 'rm -rf "$1" && mkdir "$1" && tar c -C "$0" . | tar x -C "$1"';
      return () => step(['sh', '-c', script, backup, directory], {});
    },
    wipe,
    async contents() {
      const names = existsSync(directory) ? readdirSync(directory, { recursive: true, encoding: 'utf8' }) : [];
      const hashOf = (name: string) =>
        createHash('sha256')
          .update(readFileSync(join(directory, name)))
          .digest('hex');
      return names.filter((name) => name.endsWith('.mdb')).map((name) => [name, hashOf(name)]);
    },
  };
}
