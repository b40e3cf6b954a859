import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { countingFrom, createKey, serverForTest } from '../client/fixtures.js';
import { run } from '../support/child.js';
import { Daemon } from '../support/daemon.js';
import { cleanEnv } from '../support/leafmint.js';
import { startMariadb } from '../support/mariadb.js';
import { freePort, LOOPBACK } from '../support/ports.js';

const ROOT = join(import.meta.dirname, '../..');

test('the TypeScript example type-checks', async () => {
  const outcome = await run(join(ROOT, 'node_modules/.bin/tsc'), ['-p', 'examples/typescript'], { cwd: ROOT });
  expect(outcome).toMatchObject({ code: 0, stdout: '' });
});

test('100,000 IDs above 2^53 come back exact through MySQL and JSON', async () => {
  const start = 2n ** 62n + 1n;
  const expected = countingFrom(start, 100_000).map(String);
  const [server, mariadb, port] = await Promise.all([serverForTest(), startMariadb(), freePort()]);
  onTestFinished(() => mariadb.kill());
  await createKey(server, { appkey: 'order', start: String(start) });
  const { url } = await mariadb.createDatabase();
  const service = new Daemon({
    command: process.execPath,
    args: ['--import', 'tsx', 'examples/typescript/order-service.ts'],
    cwd: ROOT,
    env: cleanEnv({ LEAFMINT_ADDR: server.address, MYSQL_URL: url, PORT: String(port) }),
    isReady: (output) => output.includes('serving'),
  });
  onTestFinished(() => service.kill());
  await service.start();
  const ask = async (method, query) => (await fetch(`http://${LOOPBACK}:${port}/orders?${query}`, { method })).json();

  expect(await ask('POST', 'count=100000')).toEqual(expected);

  const listed = [];
  for (let page = await ask('GET', ''); page.length > 0; page = await ask('GET', `after=${listed.at(-1)}`)) {
    listed.push(...page.map(({ id }) => id));
  }
  expect(listed).toEqual(expected);
});
