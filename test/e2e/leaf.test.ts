import { setTimeout as sleep } from 'node:timers/promises';
import { createConnection, type RowDataPacket } from 'mysql2/promise';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { eventually } from '../support/eventually.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { type LeafmintServer, runCli, startServer } from '../support/leafmint.js';
import { type Mariadb, startMariadb, type TestDatabase } from '../support/mariadb.js';
import { startRedis } from '../support/redis.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';

const LEAF_ALLOC = `CREATE TABLE leaf_alloc (
  biz_tag VARCHAR(128) NOT NULL PRIMARY KEY, max_id BIGINT NOT NULL DEFAULT 1, step INT NOT NULL,
  description VARCHAR(256), update_time TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4`;

type Span = { first: bigint; last: bigint };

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
  const importLeaf = async (...args: string[]) => {
    const { stdout, ...outcome } = await runCli(['import', 'leaf', '--from', leaf.url, ...stores, '--json', ...args]);
    return { ...outcome, tags: JSON.parse(stdout || '[]') };
  };
  const serve = async () => {
    const server = await startServer({ args: stores });
    onTestFinished(() => server.kill());
    return server;
  };
  const leafRow = async () => (await leaf.query("SELECT * FROM leaf_alloc WHERE biz_tag = 'order'"))[0];
  return { leaf, ours, stores, importLeaf, serve, leafRow };
}

/** Runs `fetchSpan` over and over, and keeps what it gets. */
function keepDrawing(fetchSpan: () => Promise<Span[]>) {
  const drawer = { spans: [] as Span[], failures: 0, running: true };
  const done = (async () => {
    for (; drawer.running; await sleep(2)) {
      try {
        drawer.spans.push(...(await fetchSpan()));
      } catch {
        drawer.failures++;
      }
    }
  })();
  onTestFinished(() => {
    drawer.running = false;
    return done;
  });
  const drawsMore = (count = drawer.spans.length) => eventually(() => drawer.spans.length > count + 3);
  return Object.assign(drawer, { drawsMore });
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

async function draw({ httpUrl }: LeafmintServer, count = 1): Promise<bigint[]> {
  const reply = await fetch(`${httpUrl}/api/segment/get/order?count=${count}`);
  if (!reply.ok) throw new Error(await reply.text());
  return (await reply.text()).trim().split('\n').map(BigInt);
}

const runCaller = (server: LeafmintServer) =>
  keepDrawing(async () => (await draw(server, 50)).map((id) => ({ first: id, last: id })));

function overlaps(spans: Span[]): Span[] {
  const sorted = spans.toSorted((a, b) => (a.first < b.first ? -1 : 1));
  return sorted.filter((span, index) => index > 0 && span.first <= (sorted[index - 1] as Span).last);
}

it.each([
  ['Leaf', false],
  ['a fork that reads its row after committing', true],
])('shares no ID with %s through an import, a repeat, the fence and the way back', async (_name, careless) => {
  const { leaf, importLeaf, serve, leafRow } = await setUp();
  const [theirs, server] = await Promise.all([runLeaf(leaf, careless), serve()]);
  const ours = runCaller(server);

  expect(await importLeaf('--reserve', '2000')).toMatchObject({ code: 0, tags: [{ action: 'create' }] });
  await eventually(() => ours.spans.length === 2_000);
  await expect(draw(server)).rejects.toThrow('OUT_OF_RANGE');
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
  expect([await leafRow(), await ours.query('SHOW TABLES')]).toEqual([before, []]);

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
  expect(await draw(server)).toEqual([1n]);
  expect(await importLeaf('--fence')).toMatchObject({
    code: 2,
    tags: [{ reason: expect.stringContaining('--adopt') }],
  });
  expect((await leafRow())?.max_id).toBe('5000');

  const [{ action, first, last }] = (await importLeaf('--adopt')).tags;
  expect([action, first]).toEqual(['adopt', '100001']);
  expect(BigInt((await leafRow())?.max_id)).toBeGreaterThan(BigInt(last));
  await eventually(async () => (await draw(server))[0] === 100_001n);
});

it("reports a Leaf row that went back, a last ID raised by hand, and another store's fence", async () => {
  const { leaf, ours, importLeaf } = await setUp(['back', 'order', 'raised'].map((tag) => [tag, 1, 10, null]));
  await importLeaf();
  await importLeaf('--fence', '--tag', 'order');
  await leaf.query("UPDATE leaf_alloc SET max_id = 7 WHERE biz_tag = 'back'");
  await ours.query("UPDATE sequence SET max_index = max_index + 1 WHERE appkey = 'raised'");
  expect((await importLeaf()).tags).toMatchObject([
    { reason: expect.stringContaining('restored') },
    { action: 'keep' },
    { reason: expect.stringContaining('changed since') },
  ]);

  const redis = await startRedis();
  onTestFinished(() => redis.kill());
  const { stdout } = await runCli(['import', 'leaf', '--from', leaf.url, '--redis', redis.url, '--fence']);
  expect(stdout).toMatch(/^fence +back .*\nskip +"order" +it is fenced for another.*\nfence +raised/);
});

it.each([
  ['reservation', [], 'LAST_INSERT_ID', 'create'],
  ['fence', ['--fence'], 'Fenced at', 'fence'],
])("finishes on the next run when the reply to Leaf's %s is lost", async (_name, args, statement, action) => {
  const { leaf, importLeaf, serve } = await setUp();
  const proxy = await startFaultProxy(mysql.port);
  onTestFinished(() => proxy.stop());
  const theirs = await runLeaf(leaf);
  const cut = proxy.cutBeforeReply((request) => request.includes(statement));
  expect((await importLeaf('--from', leaf.urlVia(proxy.port), ...args)).code).toBe(1);
  await cut;
  expect(await importLeaf(...args)).toMatchObject({ code: 0, tags: [{ action }] });
  const ours = runCaller(await serve());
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
  for (const statement of ['INSERT INTO leafmint_facts', 'SET assigned_index', 'SET max_index']) {
    const cut = proxy.cutBeforeReply((request) => request.includes(statement));
    expect((await importLeaf('--mysql', ours.urlVia(proxy.port), '--reserve', '1000')).code).toBe(1);
    await cut;
    expect((await key())?.last).toBe(before?.last);
  }
  const leafsNext = (await leafRow())?.max_id;
  expect((await importLeaf('--reserve', '1000')).tags).toMatchObject([{ action: 'extend', first: leafsNext }]);
  expect(await key()).toEqual({ first: leafsNext, last: String(BigInt(leafsNext) + 999n) });
});

it('sets new stores up as the servers would, so that they start after it with the same flags', async () => {
  const { stores, importLeaf } = await setUp();
  expect((await importLeaf('--worker-id', 'mysql')).code).toBe(0);
  const server = await startServer({ args: [...stores, '--worker-id', 'mysql'] });
  onTestFinished(() => server.kill());
  expect(await draw(server)).toEqual([5_000n]);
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
