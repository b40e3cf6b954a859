import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { serverForTest } from '../client/fixtures.js';
import { runCli } from '../support/leafmint.js';
import { startRedis } from '../support/redis.js';
import { tempDir } from '../support/temp.js';
import { draw, runImport } from './takeovers.js';

async function fleet(...args: string[]) {
  const server = await serverForTest({ args });
  const keys = (...rest: string[]) => runCli(['keys', ...rest, '--addr', server.address]);
  const apply = (text: string, ...rest: string[]) => {
    const file = join(tempDir('keys'), 'keys.yaml');
    writeFileSync(file, text);
    return keys('apply', file, ...rest);
  };
  const exported = async () => (await keys('export')).stdout.replace(/^#.*\n/, '');
  return { server, keys, apply, exported };
}

const EVERY_FIELD = `keys:
  "007":
    description: "no"
    max: 9223372036854775806
    strict: true
    regional: false
    disabled: true
  coupon:
    start: 100000000
    max: 999999999
    scramble: true
    regional: true
  invoice:
    step: 5
    format: "{yy}-{seq:7}"
    reset: yearly
    timezone: Asia/Tokyo
    year-start: 4
    regional: true
  old:
    regional: true
    regional-above: 5000000
  order:
    description: 订单, "new"
    start: 9007199254740993
    step: 10
    max-step: 500
    regional: true
`;

it('makes a second region like the first, in every field and to the last digit', async () => {
  const region = (number: string) => fleet('--datacenter-bits', '1', '--datacenter', number);
  const [east, west] = await Promise.all([region('0'), region('1')]);
  await east.keys('create', 'old', '--no-regional');
  expect((await east.apply(EVERY_FIELD, '--dry-run')).stdout).toMatch(/^create +007\n.*update +old +regional above/s);
  expect(await east.exported()).toBe('keys:\n  old:\n    regional: false\n');

  expect(await east.apply(EVERY_FIELD)).toMatchObject({ code: 0 });
  expect(await east.exported()).toBe(EVERY_FIELD);
  expect(await west.apply(await east.exported())).toMatchObject({ code: 0 });
  expect(await west.exported()).toBe(EVERY_FIELD);
  expect(await west.apply(EVERY_FIELD)).toMatchObject({ code: 0, stdout: '' });
  expect([await draw(east.server, 'old'), await draw(west.server, 'old')]).toEqual([[5_000_001n], [5_001_000n]]);
});

it('shows and makes changes, and never lowers a counter', async () => {
  const { server, apply, exported } = await fleet();
  await apply('keys:\n  order: {start: 500, description: Orders}\n  other:\n');
  expect(await draw(server, 'order')).toEqual([500n]);
  const { stdout } = await apply('\ufeffKeys:\r\n  order:\r\n    Start: 1\r\n    max_step: "2000" \r\n');
  expect(stdout).toBe('update  order  max-step 0 -> 2000, description "Orders" -> ""\n');
  expect(await draw(server, 'order')).toEqual([501n]);
  expect((await apply('keys: {order: {start: 90000}}')).stdout).toContain('start 500 -> 90000');
  expect(await draw(server, 'order')).toEqual([90_000n]);
  expect(await exported()).toBe('keys:\n  order:\n    start: 90000\n  other: {}\n');
});

it('changes nothing if any entry is wrong or contradicts what is fixed, and names each line', async () => {
  const { apply, exported } = await fleet();
  await apply('keys:\n  order:\n  coupon: {scramble: true, max: 1000000}\n');
  const before = await exported();
  const good = Array.from({ length: 100 }, (_, at) => `  new-${at}:\n`).join('');
  const linesOf = async (bad: string) => {
    const { code, stderr } = await apply(`keys:\n${good}${bad}`);
    expect([code, stderr]).toEqual([1, expect.stringContaining('nothing was changed')]);
    return [...stderr.matchAll(/keys\.yaml:(\d+: .*)/g)].map(([, line]) => line);
  };
  const like = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

  const typos = [
    'a:',
    '  max: 9223372036854775808',
    '  start: 1e6',
    '  stpe: 5',
    '  format: {seq:6}',
    'new-1:',
    'b c:',
  ];
  expect(await linesOf(typos.map((line) => `  ${line}\n`).join(''))).toEqual(
    like(
      /^103: .*whole/,
      /^104: .*whole/,
      /^105: .*settings are/,
      /^106: .*quotes/,
      /^107: .*twice/,
      /^108: .*a key is/,
    ),
  );
  expect(await linesOf('  a:\n\tstep: 5\n')).toContainEqual(expect.stringMatching(/^103: .*[Tt]ab/));
  const clashes = ['order: {strict: true}', 'coupon: {scramble: true}', 'a: {step: 0}', 'b: {imported: true}'];
  expect(await linesOf(clashes.map((line) => `  ${line}\n`).join(''))).toEqual(
    like(/^102: .*not strict/, /^103: .*max: 1000000/, /^104: .*step/, /^105: .*leafmint import/),
  );
  expect(await exported()).toBe(before);
});

it("leaves an imported key's range to the import", async ({ onTestFinished }) => {
  const [{ server, apply, exported }, redis] = await Promise.all([fleet(), startRedis()]);
  onTestFinished(() => redis.kill());
  await redis.command('SET', 'order', 41);
  await runImport('redis', '--from', redis.url, '--key', 'order', '--data-dir', server.dataDir);
  expect(await exported()).toBe('keys:\n  order:\n    imported: true\n');
  expect(await apply('keys:\n  order:\n')).toMatchObject({ code: 0, stdout: '' });
  expect((await apply('keys: {order: {max: 9000000000}}')).stderr).toContain('not its own');
});
