import { Redis } from 'ioredis';
import { createPool } from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { serverForTest } from '../client/fixtures.js';
import { eventually } from '../support/eventually.js';
import { runCli } from '../support/leafmint.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';
import { startRedis } from '../support/redis.js';
import { tempDir } from '../support/temp.js';
import { draw, keepDrawing, overlaps, runCaller, runImport, spanOf } from './takeovers.js';

const said = (text: string) => ({ action: 'skip', reason: expect.stringContaining(text) });
const refused = (text: string) => ({ code: 1, stderr: expect.stringContaining(text) });

async function importerOf(kind: string, url: string) {
  const dataDir = tempDir('data');
  await runCli(['init', '--data-dir', dataDir]);
  const take = (...args: string[]) => runImport(kind, '--from', url, '--data-dir', dataDir, ...args);
  return { take, serve: () => serverForTest({ dataDir }) };
}

describe('import auto-increment', () => {
  let mysql: Mariadb;
  beforeAll(async () => {
    mysql = await startMariadb();
  });
  afterAll(() => mysql?.kill());

  async function setUp(tables: string) {
    const shop = await mysql.createDatabase();
    await shop.query(tables);
    const pool = createPool({
      uri: shop.url,
      allowPublicKeyRetrieval: true,
      supportBigNumbers: true,
      bigNumberStrings: true,
    });
    onTestFinished(() => pool.end());
    return { shop, pool, ...(await importerOf('auto-increment', shop.url)) };
  }

  it.each(['INT', 'BIGINT UNSIGNED'])(
    'shares a table of %s with old writers through an import, a repeat, the fence and the way back',
    async (type) => {
      const { shop, pool, take, serve } = await setUp(
        `CREATE TABLE orders (id ${type} AUTO_INCREMENT PRIMARY KEY) AUTO_INCREMENT = 5000 COMMENT 'It''s 订单'`,
      );
      // They delete their rows, so that only the counter knows which IDs are used, and each takes larger strides.
      const theirs = keepDrawing(async () => {
        const connection = await pool.getConnection();
        try {
          await connection.query('SET auto_increment_increment = ?', [1 + (theirs.spans.length % 3)]);
          const [{ insertId }] = await connection.query('INSERT INTO orders VALUES (NULL)');
          await connection.query(`DELETE FROM orders WHERE id = ${insertId}`);
          return [spanOf(BigInt(insertId))];
        } finally {
          connection.release();
        }
      });
      const server = await serve();
      const clashes: unknown[] = [];
      const ours = keepDrawing(async () => {
        const ids = await draw(server, 'orders', 50);
        await pool.query(`INSERT INTO orders VALUES (${ids.join('), (')})`).catch((error) => clashes.push(error));
        return ids.map(spanOf);
      });

      expect(await take('--reserve', '1000')).toMatchObject({ code: 0, tags: [{ tag: 'orders', action: 'create' }] });
      await eventually(() => ours.spans.length === 1_000);
      await expect(draw(server, 'orders')).rejects.toThrow('OUT_OF_RANGE');
      expect((await take('--reserve', '1000')).tags).toMatchObject([{ action: 'extend' }]);
      await eventually(() => ours.spans.length === 2_000);
      await theirs.drawsMore();
      expect(theirs.failures).toBe(0);

      const last = type === 'INT' ? String(2 ** 31 - 1 - 65_536) : '9223372036854775807';
      expect((await take('--fence')).tags).toMatchObject([{ action: 'fence', last }]);
      await eventually(() => theirs.failures > 3);
      const fenced = theirs.spans.length;
      await ours.drawsMore();
      expect((await take()).tags).toMatchObject([{ action: 'keep' }]);
      expect(theirs.spans.slice(fenced).filter(({ first }) => first <= BigInt(last))).toEqual([]);

      expect((await take('--unfence')).tags).toMatchObject([{ action: 'unfence' }]);
      await Promise.all([theirs.drawsMore(), ours.drawsMore()]);
      expect((await shop.query('SHOW TABLE STATUS'))[0].Comment).toBe("It's 订单");
      expect([
        clashes,
        overlaps([...theirs.spans.filter(({ first }) => first <= BigInt(last)), ...ours.spans]),
      ]).toEqual([[], []]);
    },
  );

  it('fits each range to its column, and lists the tables that it cannot take', async () => {
    const table = (name: string, type: string, rest = '') =>
      `CREATE TABLE \`${name}\` (id ${type} AUTO_INCREMENT PRIMARY KEY) ${rest};`;
    const { shop, pool, take } = await setUp(
      [
        table('a_small', 'SMALLINT UNSIGNED'),
        table('b_big', 'BIGINT', 'AUTO_INCREMENT = 9007199254740993'),
        table('c_parts', 'INT', 'PARTITION BY HASH (id) PARTITIONS 2'),
        table('d_busy', 'INT'),
        table('e_full', 'TINYINT', 'AUTO_INCREMENT = 127'),
        table('f_myisam', 'INT', 'ENGINE = MyISAM'),
        table("g it's", 'INT'),
        'CREATE TABLE h_plain (id INT PRIMARY KEY)',
      ].join(''),
    );
    const holder = await pool.getConnection();
    await holder.beginTransaction();
    await holder.query('INSERT INTO d_busy VALUES (NULL)');
    const taken = [
      { action: 'create', first: '1', last: '6527' },
      { action: 'create', first: '9007199254740993', last: '9007200254740992' },
      { action: 'create', first: '1' },
    ];
    expect((await take('--dry-run')).tags.slice(0, 3)).toMatchObject(taken);
    expect(await take()).toMatchObject({
      code: 2,
      tags: [...taken, ...['long transaction', 'no IDs left', 'InnoDB', 'a key is'].map(said)],
    });
    await holder.commit();
    holder.release();
    expect((await take('--table', 'd_busy', '--as', 'busy')).tags).toMatchObject([{ action: 'create', first: '2' }]);
    expect(await take('--table', 'h_plain')).toMatchObject(refused('no table with an AUTO_INCREMENT column named'));

    const other = await mysql.createDatabase();
    await other.query(table('a_small', 'INT', 'AUTO_INCREMENT = 70000'));
    expect((await take('--from', other.url)).tags).toMatchObject([said(`${shop.name} a_small`)]);
  });

  it('keeps a range and a fence through a crash of the server, and reports a counter that was set back', async () => {
    const { shop, take } = await setUp(
      ['fenced', 'open'].map((name) => `CREATE TABLE \`${name}\` (id INT AUTO_INCREMENT PRIMARY KEY);`).join(''),
    );
    await take();
    await take('--fence', '--table', 'fenced');
    await mysql.kill();
    await mysql.start();
    expect((await take()).tags).toMatchObject([{ action: 'keep' }, { action: 'keep' }]);
    await shop.query('TRUNCATE `open`');
    expect((await take('--table', 'open')).tags).toMatchObject([said('set back')]);
  });

  it('refuses a server that shares its tables with others, or forgets counters when it restarts', async () => {
    const { take } = await setUp('CREATE TABLE orders (id INT AUTO_INCREMENT PRIMARY KEY)');
    await mysql.query('SET GLOBAL auto_increment_increment = 2');
    expect(await take()).toMatchObject(refused('auto_increment_increment = 2'));
    expect((await take('--trust-source')).code).toBe(0);
    await mysql.query('SET GLOBAL auto_increment_increment = 1');

    const old = await startMariadb({ args: ['--version=5.7.44-log'] });
    onTestFinished(() => old.kill());
    expect(await take('--from', (await old.createDatabase()).url)).toMatchObject(refused('a restart sets'));
  });
});

describe('import redis', () => {
  async function setUp(args: string[] = []) {
    const redis = await startRedis({ args });
    onTestFinished(() => redis.kill());
    return { redis, ...(await importerOf('redis', redis.url)) };
  }

  it('shares no ID with INCR through an import, a repeat, the fence and the way back', async () => {
    const { redis, take: takeKeys, serve } = await setUp();
    await redis.command('SET', '{shop}:order', '9007199254740993');
    const take = (...args: string[]) => takeKeys('--key', '{shop}:order', '--as', 'order', ...args);
    const writer = new Redis(redis.url, { stringNumbers: true });
    onTestFinished(() => writer.disconnect());
    const theirs = keepDrawing(async () => [spanOf(BigInt(await writer.incr('{shop}:order')))]);
    const ours = runCaller(await serve(), 'order');

    for (const [at, action] of ['create', 'extend'].entries()) {
      expect(await take('--reserve', '1000')).toMatchObject({ code: 0, tags: [{ action }] });
      await eventually(() => ours.spans.length === 1_000 * (at + 1));
    }
    await theirs.drawsMore();
    expect(theirs.failures).toBe(0);

    expect((await take('--fence')).tags).toMatchObject([{ action: 'fence' }]);
    await eventually(() => theirs.failures > 3);
    await ours.drawsMore();
    expect((await take('--fence', '--as', 'rival')).tags).toMatchObject([said('fenced for another')]);

    expect((await take('--unfence')).tags).toMatchObject([{ action: 'unfence' }]);
    await Promise.all([theirs.drawsMore(), ours.drawsMore()]);
    expect(overlaps([...theirs.spans, ...ours.spans])).toEqual([]);
    expect(await redis.command('KEYS', '*')).toEqual(['{shop}:order']);
  });

  it('leaves alone a key that expires or holds no number, and refuses a Redis that could forget', async () => {
    const { redis, take } = await setUp(['--appendfsync', 'everysec']);
    await redis.command('MSET', 'good', 41, 'text', 'abc');
    await redis.command('SET', 'daily', 7, 'EX', 1_000);
    await redis.command('HSET', 'hash', 'a', 1);
    expect((await take('--key', 'good,text', 'daily', 'hash')).tags).toMatchObject([
      { action: 'create', first: '42' },
      ...['no whole number', 'expires', 'no whole number'].map(said),
    ]);
    expect(await take('--key', 'typo')).toMatchObject(refused('has no key "typo"'));
    await redis.command('CONFIG', 'SET', 'appendonly', 'no');
    expect(await take('--key', 'good')).toMatchObject(refused('appendonly is no'));
  });
});
