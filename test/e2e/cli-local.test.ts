import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { run } from '../support/child.js';
import { CLI_PATH, cleanEnv, runCli } from '../support/leafmint.js';
import { freePort, LOOPBACK } from '../support/ports.js';

/** Nothing listens here, so whatever succeeds needed no server. */
let nowhere: string;

beforeAll(async () => {
  nowhere = `${LOOPBACK}:${await freePort()}`;
});

function leafmint(line: string, env = {}) {
  return runCli(line.split(' '), { env: { LEAFMINT_ADDR: nowhere, ...env } });
}

test('--version prints the version of the package', async () => {
  const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  expect(await leafmint('--version')).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
});

test.each(['', 'next ', 'keys ', 'keys create ', 'decode ', 'bounds ', 'uuid ', 'workers ', 'health '])(
  'leafmint %s--help shows examples',
  async (command) => {
    const stdout = expect.stringContaining(`Examples:\n  leafmint ${command}`.trim());
    expect(await leafmint(`${command}--help`)).toEqual({ code: 0, stdout, stderr: '' });
  },
);

test('help loads neither gRPC nor a store, a logger or a table', async () => {
  const { stderr } = await leafmint('--help', { NODE_DEBUG: 'esm' });
  const packages = new Set(Array.from(stderr.matchAll(/Storing file:\S*node_modules\/([^/]+)/g), ([, name]) => name));
  expect(packages).toContain('commander');
  expect([...packages].filter((name) => !['commander', 'ms', 'env-paths', 'is-safe-filename'].includes(name))).toEqual(
    [],
  );
});

test.each([
  ['nxt', "unknown command 'nxt' (Did you mean next?)"],
  ['next', 'either a key or --snowflake'],
  ['next order --snowflake', 'either a key or --snowflake'],
  ['next order -n 0', 'whole number from 1'],
  ['next order -n 1e3', 'digits only'],
  ['next a/b', 'a key is 1 to 128'],
  ['next order --timeout 5', 'with a unit'],
  ['next order --addr ,', 'HOST:PORT'],
  ['next order --token-file /no/such/file', 'cannot read the token file: no such file'],
  ['next order --token-file /', 'cannot read the token file "/": '],
  ['keys create order --max 9223372036854775808', 'from 0 to 9223372036854775807'],
  ['keys update order', 'nothing to change'],
  ['keys update order --enable --disable', 'cannot be used with'],
  ['keys advance order', '--to'],
  ['decode 12x', 'a UUID, or a whole number'],
  ['decode 9223372036854775807 --layout js', 'not an ID of the layout'],
  ['uuid -v 8', 'from 1 to 7'],
  ['uuid -v 5 --namespace dns', '--name'],
  ['uuid -v 5 --namespace dns --name a -n 2', 'count must be 1'],
  ['uuid -v 2 --domain person', '--local-id'],
  ['health --timeout 0', 'above 0'],
  ['health --addr host:99999', 'an address is host:port'],
  ['workers', 'connection refused'],
])('%s fails with one plain line', async (line, cause) => {
  const { code, stdout, stderr } = await leafmint(line);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toMatch(/^leafmint: .*\n$/);
  expect(stderr).toContain(cause);
});

test.each([
  'serve --mysq=mysql://app:hunter2@db/ids',
  "next order --tokn=it's-hunter2",
  'next order -thunter2',
  'next order --timeout hunter2',
  'next order --addr app:hunter2@db:3306',
  'next order hunter2',
  'next mysql://app:hunter2@db/ids',
  'mysql://app:hunter2@db/ids',
  'decode hunter2',
  'next order --token hunter2é',
])('%s is refused without echoing the secret', async (line) => {
  const { code, stdout, stderr } = await leafmint(line);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^leafmint: .*\n$/);
  expect(stdout + stderr).not.toContain('hunter2');
});

test('a bad variable is named, and its value is not shown', async () => {
  for (const variable of ['LEAFMINT_TIMEOUT', 'LEAFMINT_TLS']) {
    const { stderr } = await leafmint('workers', { [variable]: 'hunter2' });
    expect(stderr).toContain(variable);
    expect(stderr).not.toContain('hunter2');
  }
});

test('uuid prints one of version 4, or what is asked for', async () => {
  expect((await leafmint('uuid')).stdout).toMatch(/^\w{8}-\w{4}-4\w{3}-\w{4}-\w{12}\n$/);
  const named = await leafmint('uuid --version V5 --namespace DNS --name www.example.com');
  expect(named.stdout).toBe('2ed6657d-e927-568b-95e1-2665a8aea6a2\n');
  const sorted: string[] = JSON.parse((await leafmint('uuid -v 7 -n 20001 --json')).stdout);
  expect(new Set(sorted).size).toBe(20_001);
  expect(sorted.join()).toBe(sorted.toSorted().join());
});

test('processes that run at once do not repeat time-based UUIDs', async () => {
  const lines = ['uuid -v 1 -n 20000', 'uuid -v 2 --domain person --local-id 0 -n 20000'];
  const outcomes = await Promise.all([...lines, ...lines].map((line) => leafmint(line)));
  expect(new Set(outcomes.flatMap(({ stdout }) => stdout.trim().split('\n'))).size).toBe(80_000);
});

test('an endless run of UUIDs ends quietly when its reader leaves', async () => {
  const script = '"$0" "$1" uuid -n 1000000000000 | head -n 1';
  const outcome = await run('bash', ['-o', 'pipefail', '-c', script, process.execPath, CLI_PATH], { env: cleanEnv() });
  expect(outcome).toEqual({ code: 0, stdout: expect.stringMatching(/^[\w-]{36}\n$/), stderr: '' });
});

test('decode reads a UUID with no server', async () => {
  const { stdout } = await leafmint('decode 017F22E2-79B0-7CC3-98C4-DC0C0C07398F');
  expect(stdout).toMatch(/^version +7$/m);
  expect(stdout).toMatch(/^time +2022-02-22T19:22:22.000Z$/m);
});

test('with no server, decode names --layout, and that reads the ID', async () => {
  const id = (1_000n << 22n) + (619n << 12n) + 18n;
  expect((await leafmint(`decode ${id}`)).stderr).toMatch(/cannot reach .* --layout default\|long\|js/);
  expect(JSON.parse((await leafmint(`decode ${id} --layout Default --json`)).stdout)).toEqual({
    timeMs: 1288834975657,
    time: '2010-11-04T01:42:55.657Z',
    datacenter: 0,
    worker: 619,
    sequence: 18,
  });
});
