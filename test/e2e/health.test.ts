import { createConnection } from 'mysql2/promise';
import { expect, test } from 'vitest';
import { eventually } from '../support/eventually.js';
import { type LeafmintServer, runCli, startServer } from '../support/leafmint.js';
import { startMariadb } from '../support/mariadb.js';
import { draw, scrape, statusOf } from '../support/watching.js';

const STORE_UP = 'leafmint_store_up{mode="segment"}';

type Cure = () => Promise<unknown>;
type Finish = (action: () => Promise<unknown>) => void;

/** A MariaDB of its own, since a global lock would reach the other tests. */
async function scene(finish: Finish, ...keys: string[]) {
  const mariadb = await startMariadb();
  finish(() => mariadb.kill());
  const database = await mariadb.createDatabase();
  const server = await startServer({ args: ['--mysql', database.url] });
  finish(() => server.kill());
  for (const key of keys) {
    const created = await runCli(['keys', 'create', key, '--step', '10', '--max-step', '10', '--addr', server.address]);
    expect(created.code).toBe(0);
  }
  const hold = async (sql: string): Promise<Cure> => {
    const session = await createConnection({ uri: `${mariadb.url}/${database.name}`, multipleStatements: true });
    session.on('error', () => {});
    await session.query(sql);
    return () => session.end();
  };
  const faults = {
    'a global read lock': () => hold('FLUSH TABLES WITH READ LOCK'),
    'a row lock': () => hold("BEGIN; SELECT * FROM sequence WHERE appkey = 'order' FOR UPDATE"),
    async 'a lost UPDATE grant'(): Promise<Cure> {
      const user = `${mariadb.user}@'127.0.0.1'`;
      // A connection keeps the rights on its database that it started with.
      await mariadb.query(`REVOKE UPDATE ON ${database.name}.* FROM ${user}; KILL USER ${mariadb.user}`);
      return () => mariadb.query(`GRANT UPDATE ON ${database.name}.* TO ${user}`);
    },
  };
  return { server, faults };
}

const shows = (server: LeafmintServer, expected: Record<string, unknown>) =>
  eventually(async () => expect(await scrape(server)).toMatchObject(expected), { intervalMs: 250 });
const healthOf = async (server: LeafmintServer) => (await fetch(`${server.httpUrl}/health?service=segment`)).status;
const drawUntilRefused = (server: LeafmintServer) => eventually(async () => /^[A-Z]/.test(await draw(server, 'order')));

test.concurrent.for(['a global read lock', 'a row lock', 'a lost UPDATE grant'] as const)(
  'under %s a server is not healthy, and it recovers with no caller asking',
  async (fault, { onTestFinished }) => {
    const { server, faults } = await scene(onTestFinished, 'order');
    await draw(server, 'order');
    const cure = await faults[fault]();
    await drawUntilRefused(server);
    await shows(server, { [STORE_UP]: 0, 'leafmint_keys{state="stalled"}': 1 });
    expect(await healthOf(server)).toBe(503);
    expect((await statusOf(server)).keys?.page).toMatchObject([{ failure: expect.stringContaining('MySQL') }]);

    await cure();
    await shows(server, { [STORE_UP]: 1, 'leafmint_keys{state="ok"}': 1 });
    expect(await healthOf(server)).toBe(200);
  },
);

test.concurrent.for(['a global read lock', 'a lost UPDATE grant'] as const)(
  'a server with no traffic notices %s, and uses up no ID to learn it',
  async (fault, { onTestFinished }) => {
    const { server, faults } = await scene(onTestFinished, 'order');
    const cure = await faults[fault]();
    await shows(server, { [STORE_UP]: 0, 'leafmint_keys{state="unavailable"}': 1 });
    expect(await healthOf(server)).toBe(503);
    await cure();
    await shows(server, { [STORE_UP]: 1 });
    expect(await draw(server, 'order')).toBe('1\n');
  },
);

test.concurrent('a locked row stalls its own key, and leaves the server healthy for the others', async ({
  onTestFinished,
}) => {
  const { server, faults } = await scene(onTestFinished, 'order', 'invoice');
  await Promise.all([draw(server, 'order'), draw(server, 'invoice')]);
  const cure = await faults['a row lock']();
  await drawUntilRefused(server);
  await shows(server, { [STORE_UP]: 1, 'leafmint_keys{state="stalled"}': 1, 'leafmint_keys{state="ok"}': 1 });
  expect(await draw(server, 'invoice', 30)).toMatch(/^2\n/);
  expect(await healthOf(server)).toBe(200);
  const status = await runCli(['status', '--addr', server.address]);
  expect(status).toMatchObject({ code: 4, stdout: expect.stringContaining('Key order cannot be reserved') });
  await cure();
  await shows(server, { 'leafmint_keys{state="ok"}': 2 });
  expect(server.logs.filter(({ message }) => message === 'cannot reserve IDs')).toEqual([]);
});
