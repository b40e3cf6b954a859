import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { open } from 'lmdb';
import { escape as literal } from 'mysql2';
import { parseAddress } from '../../server/stores/zookeeper/address.js';
import { Nodes } from '../../server/stores/zookeeper/nodes.js';
import type { TestDatabase } from '../support/mariadb.js';
import type { RedisServer } from '../support/redis.js';

// Each store's whole content as a file, and back.

export const FIXTURES = join(import.meta.dirname, 'format-1');

export async function dumpMysql(database: TestDatabase): Promise<string[]> {
  const statements: string[] = [];
  for (const table of (await database.query('SHOW TABLES')).flatMap(Object.values)) {
    statements.push((await database.query('SHOW CREATE TABLE ??', [table]))[0]['Create Table']);
    for (const row of await database.query('SELECT * FROM ??', [table])) {
      statements.push(`INSERT INTO \`${table}\` VALUES (${literal(Object.values(row))})`);
    }
  }
  return statements;
}

export async function loadMysql(database: TestDatabase, statements: string[]): Promise<void> {
  await database.query(statements.join(';'));
}

export async function dumpRedis(redis: RedisServer): Promise<string[][]> {
  const commands: string[][] = [];
  for (const key of ((await redis.command('KEYS', '*')) as string[]).sort()) {
    const type = await redis.command('TYPE', key);
    if (type === 'string') commands.push(['SET', key, await redis.command('GET', key)]);
    else if (type === 'hash')
      commands.push([
        'HSET',
        key,
        ...[await redis.command('HGETALL', key)].flatMap((all) =>
          Array.isArray(all) ? all : Object.entries(all).flat(),
        ),
      ]);
    else commands.push(['ZADD', key, ...(await redis.command('ZRANGE', key, 0, -1)).flatMap((name) => ['0', name])]);
  }
  return commands;
}

export async function loadRedis(redis: RedisServer, commands: string[][]): Promise<void> {
  for (const [name, ...args] of commands) await redis.command(name, ...args);
}

type StoredNode = { path: string; text: string; writes: number };

export async function dumpZooKeeper(address: string): Promise<StoredNode[]> {
  const nodes = new Nodes(parseAddress(address));
  const below = async (parent: string): Promise<StoredNode[]> => {
    const found: StoredNode[] = [];
    for (const path of (await nodes.children(parent)).sort().map((child) => `${parent}/${child}`)) {
      const { text, version } = await nodes.get(path);
      found.push({ path, text, writes: version | 0 }, ...(path === '/alive' ? [] : await below(path)));
    }
    return found;
  };
  return below('').finally(() => nodes.close());
}

export async function loadZooKeeper(address: string, stored: StoredNode[]): Promise<void> {
  const nodes = new Nodes(parseAddress(address));
  await nodes.createRoot();
  for (const { path, text, writes } of stored) {
    await nodes.create(path, text);
    for (let write = 0; write < writes; write++) await nodes.set(path, text);
  }
  nodes.close();
}

export function dumpEmbedded(dataDir: string): void {
  writeFileSync(join(FIXTURES, 'leafmint.mdb.gz'), gzipSync(readFileSync(join(dataDir, 'leafmint.mdb'))));
}

/** Format 1 knew its file by the inode. Unless this is to be `aCopy`, the file is told its new one. */
export async function loadEmbedded(dataDir: string, aCopy = false): Promise<void> {
  const path = join(dataDir, 'leafmint.mdb');
  writeFileSync(path, gunzipSync(readFileSync(join(FIXTURES, 'leafmint.mdb.gz'))));
  const root = open({ path, noSubdir: true });
  const facts = root.openDB({ name: 'facts', encoding: 'json' });
  facts.putSync('file', `${facts.get('store-id')}-${statSync(path, { bigint: true }).ino + BigInt(aCopy)}`);
  await root.close();
}
