import { afterAll, beforeAll, expect, it } from 'vitest';
import { listPages, MAX_INT64, newKey } from '../contracts/counter-store.js';
import { failure, prepared } from '../contracts/store.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';

let server: Mariadb;

beforeAll(async () => {
  server = await startMariadb();
});
afterAll(() => server?.kill());

/** A store on a `sequence` table with this definition, or on our own. */
async function openOn(definition?: string, rows?: string) {
  const { url, query } = await server.createDatabase();
  if (definition) await query(`CREATE TABLE sequence ${definition}`);
  const { counters } = await prepared({ url });
  if (rows) await query(`INSERT INTO sequence VALUES ${rows}`);
  return { counters, query };
}

const table = (appkey: string, numbers = 'BIGINT') =>
  `(appkey ${appkey}, max_index ${numbers}, assigned_index ${numbers})`;

it.each([
  undefined,
  table('VARCHAR(64) PRIMARY KEY'),
  table('VARCHAR(64) CHARSET latin1 PRIMARY KEY', 'INT'),
  table('CHAR(64) CHARSET utf8mb3 COLLATE utf8mb3_unicode_ci UNIQUE', 'INT UNSIGNED'),
  table('VARBINARY(64) PRIMARY KEY', 'BIGINT UNSIGNED'),
  table('TEXT CHARSET latin1'),
])('serves a row by its exact name, with default settings, from the table %s', async (definition) => {
  const { counters } = await openOn(definition, `('café', 25, 0), ('?', 25, 0)`);
  const strangers = ['CAFÉ', 'cafe', 'café ', '订', '𠀀', 'x'.repeat(128)];
  for (const name of strangers) expect(await counters.claim(name, 1)).toBeUndefined();
  expect(await counters.read([...strangers, 'café'])).toEqual([newKey('café', { max: 25n })]);
  expect(await counters.claim('café', 30)).toBeUndefined();
  expect(await counters.claim('café', 25)).toBe(1n);
  expect(await counters.update(newKey('café'), { step: 5 })).toBe(true);
  expect(await counters.create(newKey('café'))).toBe(false);
  expect(await counters.read(['café'])).toEqual([newKey('café', { max: 25n, assigned: 25n, step: 5 })]);
  expect((await listPages(counters, 1)).flat().sort()).toEqual(['?', 'café']);
});

it('finds rows through the index of a latin1 table, and polls for changes without a scan', async () => {
  const rows = Array.from({ length: 5_000 }, (_, n) => `('key-${n}', 99, 0)`).join();
  const { counters, query } = await openOn(table('VARCHAR(64) CHARSET latin1 PRIMARY KEY'), rows);
  const rowsScanned = async () =>
    (await query(`SHOW GLOBAL STATUS LIKE 'Handler_read%next'`)).reduce((sum, row) => sum + Number(row.Value), 0);
  const before = await rowsScanned();
  expect(await counters.claim('key-7', 1)).toBe(1n);
  expect(await counters.read(['key-7', 'key-8', '订'])).toHaveLength(2);
  expect(await counters.list('key-2', 10)).toHaveLength(10);
  await counters.changeToken();
  expect((await rowsScanned()) - before).toBeLessThan(2_500);
});

it('reports NULLs and twin rows as defects, and never claims from them', async () => {
  const rows = `('a', NULL, 0), ('b', 9, NULL), ('twin', 9, 9), ('twin', 9, 0), ('Twin', 99, 0), (NULL, 9, 0)`;
  const { counters } = await openOn(table('VARCHAR(64)'), rows);
  for (const name of ['a', 'b', 'twin']) {
    expect(await counters.claim(name, 1)).toBeUndefined();
    expect(await counters.read([name])).toMatchObject([{ defect: expect.stringMatching(/NULL|2 rows/) }]);
  }
  expect((await listPages(counters, 1)).flat()).toEqual(['Twin', 'a', 'b', 'twin']);
  const firsts = await Promise.all(Array.from({ length: 40 }, () => counters.claim('Twin', 1)));
  expect(new Set(firsts.filter(Boolean)).size).toBe(40);
});

it('stops an unsigned counter at 2^63 - 1', async () => {
  const rows = `('order', 18446744073709551615, ${MAX_INT64 - 1n})`;
  const { counters } = await openOn(table('VARCHAR(64) PRIMARY KEY', 'BIGINT UNSIGNED'), rows);
  expect(await counters.read(['order'])).toMatchObject([{ max: MAX_INT64 }]);
  expect(await counters.claim('order', 1)).toBe(MAX_INT64);
  expect(await counters.claim('order', 1)).toBeUndefined();
});

it('says why a key does not fit the table, and leaves nothing behind', async () => {
  const { counters, query } = await openOn(table('VARCHAR(8) CHARSET latin1 PRIMARY KEY', 'INT'), `('order', 9, 0)`);
  for (const [name, max, reason] of [
    ['ORDER', 9n, /cannot tell "ORDER"/],
    ['订单', 9n, /column appkey/],
    ['very-long-name', 9n, /column appkey/],
    ['big', MAX_INT64, /column max_index/],
  ] as const) {
    await expect(counters.create(newKey(name, { max }))).rejects.toMatchObject(failure('INVALID_ARGUMENT', reason));
  }
  expect(await query('SELECT * FROM leafmint_settings')).toEqual([]);
});

it('will not create a key again after its counter was deleted, and keeps its secret', async () => {
  const { counters, query } = await openOn();
  const kind = { type: 'scrambled', secret: 'c4'.repeat(32), first: 1n, last: 10n ** 6n };
  await counters.create(newKey('order', { kind }));
  await query('DELETE FROM sequence');
  await expect(counters.create(newKey('order'))).rejects.toMatchObject(failure('FAILED_PRECONDITION', /issued IDs/));
  await counters.recreate([newKey('order', { assigned: 50n })]);
  expect(await counters.read(['order'])).toMatchObject([{ kind, assigned: 50n }]);
});

it.each([
  [`${table('VARCHAR(64)')} ENGINE = MyISAM`, /sequence.*MyISAM/],
  [table('VARCHAR(64)', 'DOUBLE'), /sequence.max_index.*double/],
  ['(appkey VARCHAR(64), max_index BIGINT)', /sequence.assigned_index.*missing/],
])('refuses the table %s', async (definition, reason) => {
  await expect(openOn(definition)).rejects.toMatchObject(failure('FAILED_PRECONDITION', reason));
});
