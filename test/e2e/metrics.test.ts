import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { run } from '../support/child.js';
import { eventually } from '../support/eventually.js';
import { fakeClock } from '../support/fake-clock.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { type LeafmintServer, runCli, type ServerOptions, startServer } from '../support/leafmint.js';
import { type Mariadb, startMariadb } from '../support/mariadb.js';
import { ensureProgram } from '../support/programs.js';
import { draw, insertKeys, scrape } from '../support/watching.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';

let mariadb: Mariadb;
let zookeeper: ZooKeeperServer;

beforeAll(async () => {
  [mariadb, zookeeper] = await Promise.all([startMariadb(), startZooKeeper()]);
});
afterAll(() => Promise.all([mariadb.kill(), zookeeper.kill()]));

async function serve(options?: ServerOptions) {
  const server = await startServer(options);
  onTestFinished(() => server.kill());
  return server;
}

async function keys(server: LeafmintServer, ...args: string[]) {
  expect(await runCli(['keys', ...args, '--addr', server.address])).toMatchObject({ code: 0 });
}

async function checkedMetrics(server: LeafmintServer) {
  const input = await (await fetch(`${server.httpUrl}/metrics`)).text();
  const checked = await run(ensureProgram('promtool', 'prometheus'), ['check', 'metrics'], { input });
  expect(checked).toEqual({ code: 0, stdout: '', stderr: '' });
  return input;
}

const shows = (server: LeafmintServer, expected: Record<string, unknown>) =>
  eventually(async () => expect(await scrape(server)).toMatchObject(expected), { intervalMs: 200 });

test('the metrics count IDs, errors and refills, and pass promtool', async () => {
  const server = await serve();
  await keys(server, 'create', '订单', '--max', '100000');
  await draw(server, '订单', 7);
  await draw(server, 'missing');
  await runCli(['next', '--snowflake', '--addr', server.address]);

  const metrics = await scrape(server);
  expect(metrics).toMatchObject({
    'leafmint_ids_issued_total{mode="segment"}': 7,
    'leafmint_key_issued_total{key="订单"}': 7,
    'leafmint_key_used_ratio{key="订单"}': 0.01,
    'leafmint_errors_total{status="NOT_FOUND"}': 1,
    'leafmint_errors_total{status="INTERNAL"}': 0,
    'leafmint_store_up{mode="snowflake"}': 1,
    leafmint_refill_duration_seconds_count: 1,
    leafmint_worker_id: 0,
    leafmint_upgrade_pending: 0,
    'leafmint_servers{state="well"}': 1,
    'leafmint_calls_total{transport="http"}': 2,
    'leafmint_call_duration_seconds_count{transport="http"}': 2,
    [`leafmint_build_info{version="${(await runCli(['--version'])).stdout.trim()}"}`]: 1,
    [`leafmint_fleet_info{fleet="${server.logs.find(({ fleet }) => fleet)?.fleet}"}`]: 1,
  });
  expect(metrics['leafmint_ids_issued_total{mode="snowflake"}']).toBeGreaterThan(0);
  expect(metrics['leafmint_call_duration_seconds_sum{transport="grpc"}']).toBeGreaterThan(0);
  expect(metrics.leafmint_reservation_headroom_seconds).toBeGreaterThan(10);
  expect(Object.keys(metrics).filter((series) => !series.startsWith('leafmint_') || /missing/.test(series))).toEqual(
    [],
  );

  await checkedMetrics(server);
});

test('rows that were made wrongly by hand show as they are, and break no scrape', async () => {
  const database = await mariadb.createDatabase();
  const server = await serve({ args: ['--mysql', database.url] });
  const rows = [
    ['a"} 1\n\\b', 100, 5],
    ['negative', 100, -5],
    ['overdrawn', 100, 500],
  ];
  await database.query('INSERT INTO sequence (appkey, max_index, assigned_index) VALUES ?', [rows]);
  await shows(server, { 'leafmint_keys{state="used_up"}': 1, 'leafmint_key_used_ratio{key="overdrawn"}': 1 });
  expect((await scrape(server))['leafmint_keys{state="refused"}']).toBeGreaterThan(0);
  expect(await checkedMetrics(server)).toContain(String.raw`{key="a\"} 1\n\\b"} 0.05`);
});

test('a key in steady use gets a time to run out, and leaves the alerts once it is disabled', async () => {
  const server = await serve();
  await keys(server, 'create', 'order', '--max', '100000');
  const load = setInterval(() => draw(server, 'order', 10).catch(() => {}), 100);
  onTestFinished(() => clearInterval(load));
  await shows(server, {
    'leafmint_keys{state="low"}': 1,
    'leafmint_key_runout_seconds{key="order"}': expect.toSatisfy((seconds) => seconds > 100 && seconds < 86_400),
    'leafmint_key_stock_seconds{key="order"}': expect.toSatisfy((seconds) => seconds > 0),
  });

  await keys(server, 'update', 'order', '--disable');
  await shows(server, { 'leafmint_keys{state="disabled"}': 1 });
  expect(Object.keys(await scrape(server)).filter((series) => series.includes('order'))).toEqual([]);
});

test('the worst of 10,000 keys shows though it was never served, in few series and with few reads', async () => {
  const database = await mariadb.createDatabase();
  const proxy = await startFaultProxy(mariadb.port);
  onTestFinished(() => proxy.stop());
  const server = await serve({ args: ['--mysql', database.urlVia(proxy.port)] });
  await insertKeys(database, 10_000);
  await database.query("UPDATE sequence SET assigned_index = 990000 WHERE appkey = 'key-07777'");
  await database.query("UPDATE sequence SET assigned_index = max_index WHERE appkey = 'key-09999'");

  await shows(server, {
    leafmint_key_survey_ok: 1,
    'leafmint_keys{state="ok"}': 9_998,
    'leafmint_key_used_ratio{key="key-07777"}': 0.99,
    'leafmint_key_runout_seconds{key="key-09999"}': 0,
  });
  expect(Object.keys(await scrape(server)).length).toBeLessThan(320);

  const oneSurveyBytes = proxy.bytes.replies;
  await Promise.all(Array.from({ length: 100 }, () => scrape(server)));
  expect(proxy.bytes.replies).toBeLessThan(3 * oneSurveyBytes);
});

test('a healed rollback and a lost store show, and a scrape is answered while the store hangs', async () => {
  const database = await mariadb.createDatabase();
  const proxy = await startFaultProxy(mariadb.port);
  onTestFinished(() => proxy.stop());
  const stores = ['--mysql', database.urlVia(proxy.port), '--zookeeper', `${zookeeper.connectString}/watched`];
  const server = await serve({ args: stores });
  await keys(server, 'create', 'order');
  await draw(server, 'order');
  await database.query('UPDATE sequence SET assigned_index = 0');
  await draw(server, 'order', 5_000);
  await shows(server, { leafmint_rollbacks_healed_total: 1 });

  proxy.hold();
  await shows(server, {
    'leafmint_store_up{mode="segment"}': 0,
    'leafmint_can_issue{mode="snowflake"}': 1,
    'leafmint_keys{state="ok"}': 1,
  });
  proxy.heal();
  await shows(server, { 'leafmint_store_up{mode="segment"}': 1 });
});

test('stores that cannot be mended, and a fleet that awaits its upgrade, need attention', async () => {
  const database = await mariadb.createDatabase();
  const server = await serve({ args: ['--mysql', database.url] });
  await server.stop();
  const format1 = { mixed: true, storeId: 'old', workers: 'none', tree: false };
  await database.query(
    `UPDATE leafmint_facts SET value = JSON_MERGE_PATCH(value, ?) WHERE name = 'fleet';
     INSERT INTO leafmint_facts VALUES ('fixed/7', 'damaged')`,
    [JSON.stringify({ format1, revision: 9 })],
  );
  await server.start();
  await shows(server, { leafmint_upgrade_pending: 1, leafmint_mend_failures_total: expect.toSatisfy((n) => n > 0) });
  const { code, stdout } = await runCli(['status', '--addr', server.address]);
  expect(code).toBe(4);
  expect(stdout).toMatch(/cannot be compared and mended: .*damaged[\s\S]*run `leafmint upgrade`/);
});

test('a step of the clock is counted', async () => {
  const clock = fakeClock();
  const server = await serve({ env: clock.env });
  clock.set('-5');
  await shows(server, { 'leafmint_clock_steps_total{direction="back"}': expect.toSatisfy((steps) => steps >= 1) });
});

test('only a watcher is answered, and never with a secret or a rounded counter', async () => {
  const [admin, watcher, drawer] = ['admin', 'watcher', 'drawer'].map((name) => `${name}-0123456789abcdef`);
  const database = await mariadb.createDatabase();
  const env = { LEAFMINT_ADMIN_TOKEN: admin, LEAFMINT_CLIENT_TOKEN: `${watcher} @watch; ${drawer} *` };
  const server = await serve({ args: ['--mysql', database.url], env });
  const created = await runCli(['keys', 'create', 'coupon', '--scramble', '--start', '9007199254740994'], {
    env: { LEAFMINT_ADDR: server.address, LEAFMINT_TOKEN: admin },
  });
  expect(created.code).toBe(0);
  const get = (path: string, token?: string) =>
    fetch(server.httpUrl + path, { headers: token ? { authorization: `Bearer ${token}` } : {} });

  let shown = '';
  for (const path of ['/', '/page/main.js', '/metrics', '/status.json']) {
    const replies = await Promise.all([undefined, 'wrong', drawer, watcher, admin].map((token) => get(path, token)));
    expect(replies.map(({ status }) => status)).toEqual([401, 401, 403, 200, 200]);
    shown += await replies.at(-1)?.text();
  }
  await eventually(async () => {
    const status = await (await get('/status.json', watcher)).text();
    expect(status).toContain('"assigned":"9007199254740993","last":"9223372036854775807"');
    shown += status;
  });
  for (const secret of [/[0-9a-f]{64}/, /0123456789abcdef/, mariadb.password]) expect(shown).not.toMatch(secret);
});

test('a bad query for the status is refused, and an offset past the end gives the last page', async () => {
  const server = await serve();
  await keys(server, 'create', 'order');
  const get = (query: string) => fetch(`${server.httpUrl}/status.json?${query}`);
  for (const query of ['order=toString', 'offset=-1', `filter=${'x'.repeat(257)}`]) {
    expect((await get(query)).status).toBe(400);
  }
  const status = await (await get('order=+Name&filter=ORD&offset=99999999999999999999')).json();
  expect(status.keys).toMatchObject({ offset: 0, page: [{ name: 'order' }] });
});
