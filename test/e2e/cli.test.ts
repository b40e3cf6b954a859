import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Connection } from '../../client/connection.js';
import { run } from '../support/child.js';
import { CLI_PATH, cleanEnv, type LeafmintServer, runCli, startServer } from '../support/leafmint.js';
import { freePort, LOOPBACK } from '../support/ports.js';

let server: LeafmintServer;
let nowhere: string;

beforeAll(async () => {
  server = await startServer();
  nowhere = `${LOOPBACK}:${await freePort()}`;
});
afterAll(() => server?.stop());

function leafmint(line: string, ...rest: string[]) {
  return runCli([...line.split(' '), ...rest], { env: { LEAFMINT_ADDR: server.address } });
}

async function output(line: string, ...rest: string[]) {
  const { code, stdout, stderr } = await leafmint(line, ...rest);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

const lines = async (line: string) => (await output(line)).trimEnd().split('\n');
const json = async (line: string) => JSON.parse(await output(`${line} --json`));

describe('next', () => {
  test.each([
    ['plain', ''],
    ['strict', ' --strict'],
  ])('takes only the IDs that it prints from a %s key', async (key, flag) => {
    await output(`keys create ${key}${flag}`);
    expect(await output(`next ${key}`)).toBe('1\n');
    expect(await output('next', ` ${key} `)).toBe('2\n');
    expect(await json(`next ${key} -n 2`)).toEqual(['3', '4']);
    const many = await lines(`next ${key} -n 250001`);
    expect(many).toHaveLength(250_001);
    expect(many.every((id, index) => id === String(index + 5))).toBe(true);
    expect(await output(`next ${key}`)).toBe('250006\n');
  });

  test('prints distinct IDs of a scrambled key, which unscramble maps back', async () => {
    await output('keys create coupon --scramble --start 1000000 --max 9999999');
    const ids = await lines('next coupon -n 2500');
    expect(new Set(ids.filter((id) => id.length === 7)).size).toBe(2_500);
    expect(await output(`keys unscramble coupon ${ids[2]}`)).toBe('1000002\n');
  });

  test('prints what it got, exact to 2^63 - 1, and then that the key ran out', async () => {
    await output('keys create top --start 9223372036854775806');
    expect(await leafmint('next top -n 5')).toEqual({
      code: 1,
      stdout: '9223372036854775806\n9223372036854775807\n',
      stderr: expect.stringMatching(/^leafmint: .*"top".*its last is 9223372036854775807\n$/),
    });
  });

  test('leaves valid JSON when the key runs out midway', async () => {
    await output('keys create short --max 2');
    const { code, stdout } = await leafmint('next short -n 5 --json');
    expect({ code, ids: JSON.parse(stdout) }).toEqual({ code: 1, ids: ['1', '2'] });
  });

  test('ends quietly, and stops taking IDs, when its reader leaves', async () => {
    await output('keys create piped');
    const script = '"$0" "$1" next piped -n 10000000 | head -n 2';
    const env = cleanEnv({ LEAFMINT_ADDR: server.address });
    const outcome = await run('bash', ['-o', 'pipefail', '-c', script, process.execPath, CLI_PATH], { env });
    expect(outcome).toEqual({ code: 0, stdout: '1\n2\n', stderr: '' });
    expect(Number(await output('next piped'))).toBeLessThan(300_000);
  });

  test('prints rising Snowflake IDs, which decode ties to this time and to a listed worker', async () => {
    const ids = (await lines('next --snowflake -n 20000')).map(BigInt);
    expect(ids).toHaveLength(20_000);
    expect(ids.slice(1).every((id, index) => id > ids[index])).toBe(true);
    const decoded = await json(`decode ${ids[0]}`);
    expect(Math.abs(decoded.timeMs - Date.now())).toBeLessThan(60_000);
    expect(await json(`decode ${ids[0]} --layout default`)).toEqual(decoded);
    expect(await json('workers')).toMatchObject([{ id: decoded.worker, alive: true, current: true }]);
    expect((await lines('workers'))[1]).toMatch(new RegExp(`^${decoded.worker} +current +20\\S+Z +\\S+$`));
  });

  test('passes over an address that is down', async () => {
    await output(`keys create spread --addr ${nowhere},${server.address}`);
    expect(await lines(`next spread -n 250000 --addr ${nowhere},${server.address}`)).toHaveLength(250_000);
  });

  test('prints no ID from servers that do not share a store', async ({ onTestFinished }) => {
    const other = await startServer();
    onTestFinished(() => other.kill());
    const outcome = await leafmint(`next --snowflake --addr ${server.address},${other.address}`);
    expect(outcome).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('different stores') });
  });
});

describe('keys', () => {
  test('a key shows what it was created with, and then what was changed', async () => {
    await output('keys create 订单 --start 9007199254740993 --step 10 --max-step 50 --description first');
    expect(await json('keys show 订单')).toMatchObject({
      appkey: '订单',
      assignedIndex: '9007199254740992',
      maxIndex: '9223372036854775807',
      step: '10',
      maxStep: '50',
      description: 'first',
    });
    const changed = await json('keys update 订单 --max 9007199254740999 --max-step 0 --description=');
    expect(changed).toMatchObject({ maxIndex: '9007199254740999', step: '10', maxStep: '0', description: '' });
  });

  test('creating a key twice fails, unless --if-missing is given', async () => {
    await output('keys create twice');
    expect(await leafmint('keys create twice')).toMatchObject({ code: 1, stderr: expect.stringContaining('exists') });
    expect((await leafmint('keys create twice --if-missing --step 50')).code).toBe(0);
    expect(await output('next twice')).toBe('1\n');
  });

  test('--if-missing fails if the key is of another kind, or could give an ID outside what was asked', async () => {
    await output('keys create items --start 100 --max 9000000');
    const again = (flags: string) => leafmint(`keys create items --if-missing ${flags}`);
    for (const [flags, reason] of [
      ['--strict', 'is plain, not strict'],
      ['--scramble', 'is plain, not scrambled'],
      ['--max 8000000', 'may give IDs up to 9000000'],
    ]) {
      expect(await again(flags)).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
    }
    const { code, stderr } = await again('--start 4000000');
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('may give IDs from 100') });

    await output(/`leafmint (.*)`/.exec(stderr)[1]);
    expect((await again('--start 4000000')).code).toBe(0);
    expect(await output('next items')).toBe('4000000\n');
  });

  test('a disabled key gives nothing until it is enabled, and advance skips ahead', async () => {
    await output('keys create paused');
    expect(await output('keys update paused --disable')).toMatch(/^state +disabled$/m);
    expect(await leafmint('next paused')).toMatchObject({ code: 1, stderr: expect.stringContaining('disabled') });
    await output('keys update paused --enable');
    await output('keys advance paused --to 5000');
    expect(await output('next paused')).toBe('5001\n');
  });

  test('a description cannot add lines or steer the terminal, and survives in JSON', async () => {
    const description = 'a\nfake row\u001b[2J\u009b0m\u202e';
    await output('keys create hostile --description', description);
    for (const line of ['keys show hostile', 'keys list', 'keys list --json']) {
      const text = await output(line);
      expect(text).toContain('fake row\\u001b[2J\\u009b0m\\u202e');
      expect(text).not.toContain('\nfake');
    }
    expect((await json('keys show hostile')).description).toBe(description);
  });

  test('list goes through every page', async ({ onTestFinished }) => {
    const connection = new Connection(server.address);
    onTestFinished(() => connection.close());
    const names = Array.from({ length: 1_010 }, (_, index) => `many-${index}`);
    const create = (appkey: string) =>
      connection.call(connection.admin, 'createKey', { appkey }, { timeoutMs: 60_000 });
    for (let at = 0; at < names.length; at += 50) await Promise.all(names.slice(at, at + 50).map(create));
    const listed: string[] = (await json('keys list')).map(({ appkey }: { appkey: string }) => appkey);
    expect(listed.filter((name) => name.startsWith('many-')).sort()).toEqual(names.sort());
    expect((await lines('keys list')).map((row) => row.split(' ')[0])).toEqual(['KEY', ...listed]);
  });
});

describe('health', () => {
  test('exits 0 when serving', async () => {
    expect(await output('health --timeout 10s')).toBe('SERVING\n');
    expect(await output('health --timeout 10s --service Snowflake')).toBe('SERVING\n');
  });

  test('exits 2 when any address cannot be reached, and reports each', async () => {
    const { code, stdout, stderr } = await leafmint(`health --timeout 10s --json --addr ${server.address},${nowhere}`);
    expect({ code, stderr }).toEqual({ code: 2, stderr: `leafmint: cannot reach ${nowhere}: connection refused\n` });
    expect(JSON.parse(stdout)).toEqual([
      { address: server.address, status: 'SERVING' },
      { address: nowhere, status: 'UNREACHABLE' },
    ]);
  });

  test('exits 3 when the call fails', async () => {
    const outcome = await leafmint('health --timeout 10s --service nonsense');
    expect(outcome).toEqual({ code: 3, stdout: '', stderr: expect.stringContaining('nonsense') });
  });

  test('gives up on a frozen server after --timeout, as the other commands do', async ({ onTestFinished }) => {
    server.freeze();
    onTestFinished(() => server.thaw());
    const stderr = expect.stringContaining('within 200 ms');
    expect(await leafmint('health --timeout 200ms')).toMatchObject({ code: 2, stderr });
    expect(await leafmint('next --snowflake --timeout 200ms')).toMatchObject({ code: 1, stderr });
  });
});
