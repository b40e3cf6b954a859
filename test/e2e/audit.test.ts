import { writeFileSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { eventually } from '../support/eventually.js';
import { type LeafmintServer, runCli, startServer } from '../support/leafmint.js';
import { startRedis } from '../support/redis.js';
import { tempDir } from '../support/temp.js';

const [ANN, BOB] = ['ann-0123456789abcdef', 'bob-0123456789abcdef'];
const auditOf = (server: LeafmintServer) => server.logs.filter(({ level }) => level === 'audit');

describe.concurrent('a change to a key', () => {
  let server: LeafmintServer;
  beforeAll(async () => {
    server = await startServer({ env: { LEAFMINT_ADMIN_TOKEN: `${ANN} name=ann; ${BOB} name=bob` } });
  });
  afterAll(() => server?.kill());
  const keys = (token: string, words: string) =>
    runCli(['keys', ...words.split(' '), '--addr', server.address, '--token', token, '--timeout', '30s']);
  const linesOf = async (name: string, count: number) => {
    const lines = () => auditOf(server).filter(({ key }) => key === name);
    await eventually(() => lines().length >= count);
    return lines();
  };

  it('is logged with who, from where and the values, and the key shows the latest', async () => {
    await keys(ANN, 'create coupon --scramble --max 999999999');
    await keys(BOB, 'update coupon --step 50 --disable');
    await keys(ANN, 'update coupon --step 50');
    const from = expect.stringMatching(/^127\.0\.0\.1:\d+$/);
    expect(await linesOf('coupon', 2)).toMatchObject([
      { message: 'changed a key', who: 'ann', from, action: 'create', after: { kind: 'scrambled', max: '999999999' } },
      { who: 'bob', from, before: { step: '1000', disabled: 'false' }, after: { step: '50', disabled: 'true' } },
    ]);
    const { stdout } = await keys(ANN, 'show coupon');
    expect(stdout).toMatch(/^changed +20\S+Z by bob from 127\.0\.0\.1:\d+$/m);
    expect(stdout).toMatch(/^change +(?=.*step 1000 -> 50)(?=.*disabled false -> true)/m);
    expect(server.output + stdout).not.toMatch(/0123456789abcdef|[0-9a-f]{64}/);
  });

  it('needs --yes if it skips most of what is left', async () => {
    await keys(ANN, 'create typo');
    const refused = await keys(ANN, 'advance typo --to 9223372036854775807');
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/cannot be undone.*--yes/) });
    const confirmed = await keys(BOB, 'advance typo --to 9223372036854775807 --yes');
    expect(confirmed.stdout).toContain('reserved 0 -> 9223372036854775807');
    expect((await linesOf('typo', 3)).map(({ who, action }) => `${who} ${action}`)).toEqual([
      'ann create',
      'bob advance',
      'bob update',
    ]);
  });

  it('is guarded and logged alike when a file makes it', async () => {
    await keys(ANN, 'create filed --max 1000');
    const file = join(tempDir(), 'keys.yaml');
    writeFileSync(file, 'keys:\n  filed: { start: 900, max: 1000 }\n');
    const refused = await keys(BOB, `apply ${file}`);
    expect(refused.stdout + refused.stderr).toMatch(/cannot be undone.*--yes/);
    expect((await keys(BOB, `apply ${file} --yes`)).code).toBe(0);
    expect((await linesOf('filed', 2))[1]).toMatchObject({
      who: 'bob',
      before: { reserved: '0' },
      after: { reserved: '899' },
    });
  });
});

it('keeps the history of a fleet through a move and a wipe, and its servers log it', async () => {
  const [redis, old] = await Promise.all([startRedis(), startRedis()]);
  onTestFinished(() => Promise.all([redis.kill(), old.kill()]));
  const [dataDir, first, second] = [tempDir(), `file://${tempDir()}`, `file://${tempDir()}`];
  const on = (witness: string) => ['--redis', redis.url, '--witness', witness, '--data-dir', dataDir];
  const succeed = async (...args: string[]) => {
    const { code, stdout, stderr } = await runCli(args, { env: { SUDO_USER: '' } });
    expect(code, stderr).toBe(0);
    return stdout;
  };
  await succeed('init', ...on(first));
  await succeed('move', ...on(first), '--to-witness', second);
  await redis.command('FLUSHALL');
  await succeed('reseed', ...on(second));
  await succeed('configure', ...on(second), '--worker-range', '0-9');
  await succeed('configure', ...on(second));
  await old.command('SET', 'order', 70);
  const imported = await runCli(['import', 'redis', '--key', 'order', '--from', old.url, ...on(second)], {
    env: { SUDO_USER: '' },
  });

  const history = JSON.parse(await succeed('history', ...on(second), '--json'));
  const author = { who: userInfo().username, from: hostname() };
  expect(history).toMatchObject([
    { ...author, action: 'init', after: { witness: expect.stringContaining(first) } },
    { action: 'move', before: { witness: expect.stringContaining(first) }, after: { generation: '2' } },
    { action: 'reseed' },
    { action: 'configure', before: { 'worker-range': '0-1023' }, after: { 'worker-range': '0-9' } },
    { action: expect.stringContaining('import from redis://'), after: { keys: 'order' } },
  ]);
  expect(imported.stderr).toContain(`"who":"${author.who}"`);

  const server = await startServer({ args: on(second) });
  onTestFinished(() => server.kill());
  await eventually(() => auditOf(server).length > 0);
  expect(auditOf(server)).toMatchObject([{ message: 'the fleet was changed', ...history.at(-1) }]);
});
