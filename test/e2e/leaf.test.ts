import { setTimeout as sleep } from 'node:timers/promises';
import { createConnection, type RowDataPacket } from 'mysql2/promise';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { runCli, startServer } from '../support/leafmint.js';
import { type Mariadb, startMariadb, type TestDatabase } from '../support/mariadb.js';
import { startRedis } from '../support/redis.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';
import { draw, keepDrawing, overlaps, runCaller, runImport } from './takeovers.js';

const LEAF_ALLOC = `CREATE TABLE leaf_alloc (
  biz_tag VARCHAR(128) NOT NULL PRIMARY KEY, max_id BIGINT NOT NULL DEFAULT 1, step INT NOT NULL,
  description VARCHAR(256), update_time TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4`;

let mysql: Mariadb;
let zookeeper: ZooKeeperServer;

beforeAll(async () => {
  [mysql, zookeeper] = await Promise.all([startMariadb(), startZooKeeper()]);
});
afterAll(() => Promise.all([mysql?.kill(), zookeeper?.kill()]));

async function setUp(rows: unknown[][] = [['order', 5_000, 100, 'Orders']]) {
  const leaf = await mysql.createDatabase();
  const ours = await mysql.createDatabase();
  await leaf.query(`${LEAF_ALLOC}; INSERT INTO leaf_alloc (biz_tag, max_id, step, description) VALUES ?`, [rows]);
  const stores = ['--mysql', ours.url, '--zookeeper', `${zookeeper.connectString}/${ours.name}`];
  await runCli(['init', ...stores]);
  const importLeaf = (...args: string[]) => runImport('leaf', '--from', leaf.url, ...stores, ...args);
  const serve = async () => {
    const server = await startServer({ args: stores });
    onTestFinished(() => server.kill());
    return server;
  };
  const leafRow = async () => (await leaf.query("SELECT * FROM leaf_alloc WHERE biz_tag = 'order'"))[0];
  return { leaf, ours, stores, importLeaf, serve, leafRow };
}

/** Leaf's own fetch: add the step, read the row, and use the step below `max_id`. A `careless` fork commits first. */
async function runLeaf({ url }: TestDatabase, careless = false) {
  const connection = await createConnection({
    uri: url,
    allowPublicKeyRetrieval: true,
    supportBigNumbers: true,
    bigNumberStrings: true,
  });
  onTestFinished(() => connection.end());
  return keepDrawing(async () => {
    await connection.beginTransaction();
    try {
      await connection.query("UPDATE leaf_alloc SET max_id = max_id + step WHERE biz_tag = 'order'");
      if (careless) await connection.commit().then(() => sleep(30));
      const [[row]] = await connection.query<RowDataPacket[]>("SELECT * FROM leaf_alloc WHERE biz_tag = 'order'");
      return [{ first: BigInt(row?.max_id) - BigInt(row?.step), last: BigInt(row?.max_id) - 1n }];
    } finally {
      await connection.commit();
    }
  });
}

it.each([
  ['Leaf', false],
  ['a fork that reads its row after committing', true],
])('shares no ID with %s through an import, a repeat, the fence and the way back', async (_name, careless) => {
  const { leaf, importLeaf, serve, leafRow } = await setUp();
  const [theirs, server] = await Promise.all([runLeaf(leaf, careless), serve()]);
  const ours = runCaller(server, 'order');

  expect(await importLeaf('--reserve', '2000')).toMatchObject({ code: 0, tags: [{ action: 'create' }] });
  await eventually(() => ours.spans.length === 2_000);
  await expect(draw(server, 'order')).rejects.toThrow('OUT_OF_RANGE');
  expect((await importLeaf('--reserve', '2000')).tags).toMatchObject([{ action: 'extend' }]);
  await eventually(() => ours.spans.length === 4_000);
  await theirs.drawsMore();
  expect(theirs.failures).toBe(0);

  expect((await importLeaf('--fence')).tags).toMatchObject([{ action: 'fence' }]);
  await eventually(() => theirs.failures > 3);
  const fetchedByLeaf = theirs.spans.length;
  await ours.drawsMore();
  expect((await importLeaf('--fence')).tags).toMatchObject([{ action: 'keep' }]);
  expect(theirs.spans).toHaveLength(fetchedByLeaf);

  const [{ action, last }] = (await importLeaf('--unfence', '--reserve', '2000')).tags;
  expect([action, (await leafRow())?.description]).toEqual(['unfence', 'Orders']);
  await theirs.drawsMore();
  await ours.drawsMore();
  expect(ours.spans.filter((span) => span.last > BigInt(last))).toEqual([]);
  expect(overlaps([...theirs.spans, ...ours.spans])).toEqual([]);
});

it('changes nothing in a dry run, or in a repeat while the key has half of its range', async () => {
  const { ours, importLeaf, leafRow } = await setUp([['order', '9007199254740993', 100, 'Orders']]);
  const range = { tag: 'order', action: 'create', first: '9007199254740993', last: '9007200254740992' };
  const before = await leafRow();
  expect((await importLeaf('--dry-run')).tags).toEqual([range]);
  expect([await leafRow(), await ours.query('SELECT * FROM `sequence`')]).toEqual([before, []]);

  expect((await importLeaf()).tags).toEqual([range]);
  expect(await ours.query('SELECT step, description FROM leafmint_settings')).toEqual([
    { step: '100', description: 'Orders' },
  ]);
  const imported = await leafRow();
  expect((await importLeaf()).tags).toEqual([{ ...range, action: 'keep' }]);
  expect((await importLeaf('--dry-run', '--fence')).tags).toMatchObject([{ action: 'fence' }]);
  expect(await leafRow()).toEqual(imported);
});

it('lists the tags that it cannot take, leaves their rows alone, and takes the rest', async () => {
  const { leaf, importLeaf } = await setUp([['订单', 1, 10, null]]);
  const odd = [
    ['padded ', 1, 10],
    ["it's", 1, 10],
    ['Twin', 1, 10],
    ['twin', 9, 10],
    ['still', 1, 0],
    ['narrow', 2e9, 10],
  ];
  await leaf.query('ALTER TABLE leaf_alloc DROP PRIMARY KEY; INSERT INTO leaf_alloc (biz_tag, max_id, step) VALUES ?', [
    odd,
  ]);
  const others = () => leaf.query("SELECT * FROM leaf_alloc WHERE biz_tag <> '订单'");
  const before = await others();
  const { code, tags } = await importLeaf();
  const said = (text: string) => ({ action: 'skip', reason: expect.stringContaining(text) });
  expect([code, await others()]).toEqual([2, before]);
  expect(tags).toMatchObject([
    ...['a key is', '2^31', '"padded "', 'step', '2 rows'].map(said),
    { tag: '订单', action: 'create', first: '1' },
  ]);
  expect((await importLeaf('--tag', 'narrow', '--reserve', '1000')).code).toBe(0);
  expect(await importLeaf('--tag', 'NARROW')).toMatchObject({ code: 1, stderr: expect.stringContaining('no tag') });
});

it('reports a key that is already served, and with --adopt moves it and its stock clear of Leaf', async () => {
  const { importLeaf, serve, leafRow } = await setUp();
  const server = await serve();
  await runCli(['keys', 'create', 'order', '--step', '100000', '--addr', server.address]);
  expect(await draw(server, 'order')).toEqual([1n]);
  expect(await importLeaf('--fence')).toMatchObject({
    code: 2,
    tags: [{ reason: expect.stringContaining('--adopt') }],
  });
  expect((await leafRow())?.max_id).toBe('5000');

  const [{ action, first, last }] = (await importLeaf('--adopt')).tags;
  expect([action, first]).toEqual(['adopt', '100001']);
  expect(BigInt((await leafRow())?.max_id)).toBeGreaterThan(BigInt(last));
  await eventually(async () => (await draw(server, 'order'))[0] === 100_001n);
});

it("reports a Leaf row that went back, a last ID lowered by hand, and another fleet's fence", async () => {
  const { leaf, ours, importLeaf } = await setUp(['back', 'order', 'short'].map((tag) => [tag, 1, 10, null]));
  await importLeaf();
  await importLeaf('--fence', '--tag', 'order');
  await leaf.query("UPDATE leaf_alloc SET max_id = 7 WHERE biz_tag = 'back'");
  await ours.query("UPDATE sequence SET max_index = max_index - 1 WHERE appkey = 'short'");
  expect((await importLeaf()).tags).toMatchObject([
    { reason: expect.stringContaining('restored') },
    { action: 'keep' },
    { reason: expect.stringContaining('lowered since') },
  ]);

  const redis = await startRedis();
  onTestFinished(() => redis.kill());
  const other = ['--redis', redis.url, '--witness', 'none'];
  await runCli(['init', ...other]);
  const { stdout } = await runCli(['import', 'leaf', '--from', leaf.url, ...other, '--fence']);
  expect(stdout).toMatch(/^fence +back .*\nskip +"order" +it is fenced for another.*\nfence +short/);
});

it.each([
  ['reservation', [], 'COMMIT', 'create'],
  ['fence', ['--fence'], 'Fenced at', 'fence'],
])("finishes on the next run when the reply to Leaf's %s is lost", async (_name, args, statement, action) => {
  const { leaf, importLeaf, serve } = await setUp();
  const proxy = await startFaultProxy(mysql.port);
  onTestFinished(() => proxy.stop());
  const theirs = await runLeaf(leaf);
  const cut = proxy.cutBeforeReply((request) => request.includes(statement));
  const again = () => importLeaf('--from', leaf.urlVia(proxy.port), ...args);
  expect((await again()).code).toBe(1);
  await cut;
  expect(await again()).toMatchObject({ code: 0, tags: [{ action }] });
  const ours = runCaller(await serve(), 'order');
  await ours.drawsMore();
  expect(overlaps([...theirs.spans, ...ours.spans])).toEqual([]);
});

it('keeps a key within what Leaf gave away, whichever write to its store is the last before a crash', async () => {
  const { ours, importLeaf, leafRow } = await setUp();
  const proxy = await startFaultProxy(mysql.port);
  onTestFinished(() => proxy.stop());
  await importLeaf('--reserve', '10');
  const key = async () => (await ours.query('SELECT assigned_index + 1 AS first, max_index AS last FROM sequence'))[0];
  const before = await key();
  for (const statement of ['SET assigned_index', 'INSERT INTO leafmint_facts', 'SET max_index']) {
    const cut = proxy.cutBeforeReply((request) => request.includes(statement));
    expect((await importLeaf('--mysql', ours.urlVia(proxy.port), '--reserve', '1000')).code).toBe(1);
    await cut;
    expect((await key())?.last).toBe(before?.last);
  }
  const leafsNext = (await leafRow())?.max_id;
  expect((await importLeaf('--reserve', '1000')).tags).toMatchObject([{ action: 'extend', first: leafsNext }]);
  expect(await key()).toEqual({ first: leafsNext, last: String(BigInt(leafsNext) + 999n) });
});

it('refuses stores that hold no fleet, and leaves Leaf alone', async () => {
  const { importLeaf, leafRow } = await setUp();
  const empty = await mysql.createDatabase();
  const stores = ['--mysql', empty.url, '--zookeeper', `${zookeeper.connectString}/${empty.name}`];
  for (const args of [[], ['--dry-run']]) {
    expect(await importLeaf(...stores, ...args)).toMatchObject({ code: 1, stderr: expect.stringContaining('init') });
  }
  expect((await leafRow())?.max_id).toBe('5000');
});

it('keeps a dotted tag clear of the row that Leaf serves it from, through the fence and the way back', async () => {
  const { leaf, importLeaf, serve } = await setUp([
    ['order', 5_001, 100, null],
    ['order.v2', 1, 100, null],
  ]);
  const [theirs, server] = await Promise.all([runLeaf(leaf), serve()]);
  const ours = runCaller(server, 'order.v2');
  const said = (text: string) => [{ reason: expect.stringContaining(text) }];
  const [stem, dotted] = (await importLeaf('--reserve', '2000')).tags;
  expect(BigInt(dotted.first)).toBeGreaterThan(BigInt(stem.last));
  await eventually(() => ours.spans.length === 2_000);
  await theirs.drawsMore();

  expect((await importLeaf('--fence', '--tag', 'order.v2')).tags).toMatchObject(said('fence that as well'));
  expect((await importLeaf('--fence')).code).toBe(0);
  await ours.drawsMore();
  expect((await importLeaf('--unfence', '--tag', 'order')).tags).toMatchObject(said('unfence that as well'));
  expect((await importLeaf('--unfence', '--tag', 'order.v2', '--reserve', '50000000')).code).toBe(0);
  expect((await importLeaf('--unfence', '--reserve', '2000')).code).toBe(0);
  await Promise.all([theirs.drawsMore(), ours.drawsMore()]);

  const { maxIndex } = JSON.parse(
    (await runCli(['keys', 'show', 'order.v2', '--json', '--addr', server.address])).stdout,
  );
  expect(theirs.spans.at(-1).first).toBeGreaterThan(BigInt(maxIndex));
  expect(overlaps([{ first: 1n, last: 5_000n }, ...theirs.spans, ...ours.spans])).toEqual([]);
});

it("lets nothing but an import move a key's last ID: no command, no edit by hand and no restore", async () => {
  const { leaf } = await setUp();
  const witness = await startRedis();
  onTestFinished(() => witness.kill());
  const database = await mysql.createDatabase();
  const stores = ['--mysql', database.url, '--witness', witness.url];
  await runCli(['init', ...stores]);
  const tables = ['sequence', 'leafmint_settings', 'leafmint_facts'];
  for (const table of tables) await database.query('CREATE TABLE ?? SELECT * FROM ??', [`old_${table}`, table]);
  const witnessBefore = await witness.command('HGETALL', 'leafmint:facts');
  await runImport('leaf', '--from', leaf.url, ...stores, '--reserve', '10');
  const server = await startServer({ args: stores });
  onTestFinished(() => server.kill());
  const keys = (...args: string[]) => runCli(['keys', ...args, '--addr', server.address]);
  expect((await draw(server, 'order', 10)).at(-1)).toBe(5_009n);

  const { stdout } = await runCli(['doctor', ...stores]);
  expect(stdout).toMatch(/all_reserved.*"order".*leafmint import/s);
  expect(stdout).not.toContain('--max');
  expect((await keys('update', 'order', '--max', '9000')).stderr).toContain('leafmint import');

  const restoreFirst = async () => {
    for (const table of tables)
      await database.query('DELETE FROM ??; INSERT INTO ?? SELECT * FROM ??', [table, table, `old_${table}`]);
  };
  const raiseByHand = () => database.query('UPDATE `sequence` SET max_index = 9000');
  const slips = [
    raiseByHand,
    () =>
      database.query(
        `UPDATE leafmint_facts SET value = JSON_SET(value, '$.imported_max', '9000') WHERE name = 'details/order'`,
      ),
    () =>
      restoreFirst().then(() =>
        database.query("INSERT INTO `sequence` (appkey, max_index, assigned_index) VALUES ('order', 9000, 5009)"),
      ),
    () =>
      witness
        .command('DEL', 'leafmint:facts')
        .then(() => witness.command('HSET', 'leafmint:facts', ...witnessBefore))
        .then(raiseByHand),
  ];
  for (const slip of slips) {
    await server.kill();
    await slip();
    await server.start();
    await expect(draw(server, 'order')).rejects.toThrow('OUT_OF_RANGE');
    await eventually(async () =>
      String(await witness.command('HGET', 'leafmint:facts', 'keys/order')).includes('"imported_max":"5009"'),
    );
  }
  await restoreFirst();
  expect((await keys('create', 'order', '--start', '5010')).stderr).toContain('already exists');
  await expect(draw(server, 'order')).rejects.toThrow('OUT_OF_RANGE');

  const [{ action, first }] = (await runImport('leaf', '--from', leaf.url, ...stores, '--reserve', '10')).tags;
  expect([action, await eventually(() => draw(server, 'order'))]).toEqual(['extend', [BigInt(first)]]);
});

it('refuses a table that can forget a write, and a second import at the same time', async () => {
  const { leaf, importLeaf } = await setUp();
  const other = await createConnection(leaf.url);
  await other.query('SELECT GET_LOCK(?, 1)', [`leafmint ${leaf.name}`]);
  expect(await importLeaf()).toMatchObject({ code: 1, stderr: expect.stringContaining('another process') });
  await other.end();
  await leaf.query('ALTER TABLE leaf_alloc ENGINE = MyISAM');
  expect(await importLeaf()).toMatchObject({ code: 1, stderr: expect.stringContaining('InnoDB') });
});
