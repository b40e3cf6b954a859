import {
  chmodSync,
  chownSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { run } from '../support/child.js';
import { Daemon } from '../support/daemon.js';
import { eventually } from '../support/eventually.js';
import { cleanEnv } from '../support/leafmint.js';
import { startMariadb } from '../support/mariadb.js';
import { freePort, LOOPBACK } from '../support/ports.js';
import { ensureProgram } from '../support/programs.js';
import { tempDir } from '../support/temp.js';
import { startZooKeeper } from '../support/zookeeper.js';

// No container engine is needed: each stage of the Dockerfile is carried out in a directory that stands for its root.

const ADMIN = 'admin-0123456789abcdef';
const IS_ROOT = process.getuid?.() === 0;
const instructions = readFileSync('docker/Dockerfile', 'utf8')
  .replace(/\\\n/g, '')
  .split('\n')
  .filter((line) => /^[A-Z]/.test(line))
  .map((line) => ({ name: line.slice(0, line.indexOf(' ')), text: line.slice(line.indexOf(' ') + 1) }));
const last = (name: string) => instructions.findLast((each) => each.name === name)?.text ?? '';
const commandOf = (name: string): string[] => JSON.parse(last(name).replace(/^[^[]*/, ''));

const stages = new Map<string, string>();
// Not the test's own PATH, on which the checkout's tools would stand in for missing ones.
const env: Record<string, string> = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
let root = '';
let workDir = '';
const stores: Daemon[] = [];

function copy(text: string): void {
  const words = text.split(/\s+/);
  const flag = (name: string) => words.find((word) => word.startsWith(`--${name}=`))?.split('=')[1];
  const paths = words.filter((word) => !word.startsWith('--'));
  const target = paths.pop() as string;
  const [stage, owner] = [flag('from'), flag('chown')];
  for (const path of paths) {
    if (!stage) expect(readFileSync('.dockerignore', 'utf8').split('\n')).toContain(`!${path}`);
    const from = stage ? join(stages.get(stage) as string, path) : resolve(path);
    const to = join(target.startsWith('/') ? root : workDir, target, statSync(from).isFile() ? basename(path) : '');
    mkdirSync(dirname(to), { recursive: true });
    if (stage) renameSync(from, to);
    else cpSync(from, to, { recursive: true });
    if (owner && IS_ROOT) chownSync(to, ...(owner.split(':').map(Number) as [number, number]));
  }
}

const shell = (script: string, cwd: string) =>
  run('sh', ['-c', script], { cwd, env: cleanEnv(env), timeoutMs: 600_000 });

beforeAll(async () => {
  chmodSync(process.env.TMPDIR as string, 0o711);
  for (const { name, text } of instructions) {
    if (name === 'FROM') {
      root = tempDir('stage');
      chmodSync(root, 0o755);
      stages.set(text.split(' AS ')[1] ?? '', root);
    } else if (name === 'WORKDIR') {
      workDir = join(root, text);
      mkdirSync(workDir);
    } else if (name === 'COPY') copy(text);
    else if (name === 'RUN') {
      const { code, stdout, stderr } = await shell(text, workDir);
      expect(code, text + stdout + stderr).toBe(0);
    } else if (name === 'ENV') {
      for (const [variable = '', value = ''] of text.split(' ').map((pair) => pair.split('='))) {
        env[variable] = value.replace(/^\//, `${root}/`).replace('$PATH', env.PATH as string);
      }
    } else expect(['USER', 'EXPOSE', 'HEALTHCHECK', 'ENTRYPOINT', 'CMD']).toContain(name);
  }
  // The base image's Node, where the image's user can reach it.
  cpSync(process.execPath, join(workDir, 'bin', 'node'));
  // Some builds of Node load their libraries from beside the program.
  symlinkSync(join(process.execPath, '..', '..', 'lib'), join(workDir, 'lib'));
});
afterAll(() => Promise.all(stores.map((store) => store.kill())));

/** As the image's user, with nothing but the image's variables and `extra`. */
function inContainer(command: string[], extra: Record<string, string> = {}) {
  const [uid, gid] = last('USER').split(':');
  const dropRoot = [`--reuid=${uid}`, `--regid=${gid}`, '--clear-groups', '--pdeathsig=KILL'];
  const [program = '', ...args] = IS_ROOT ? [ensureProgram('setpriv', 'util-linux'), ...dropRoot, ...command] : command;
  return { command: program, args, cwd: workDir, env: { ...env, ...extra } };
}

function exec(command: string[], extra?: Record<string, string>) {
  const { command: program, args, ...options } = inContainer(command, extra);
  return run(program, args, options);
}

/** It listens on every address, as the image does, so its stores must have been founded. */
async function startContainer(settings: Record<string, string>) {
  const port = await freePort();
  const address = `${LOOPBACK}:${port}`;
  const tokens = { LEAFMINT_ADMIN_TOKEN: ADMIN, LEAFMINT_TOKEN: ADMIN };
  const extra = {
    LEAFMINT_LISTEN: `0.0.0.0:${port}`,
    LEAFMINT_HTTP: `${LOOPBACK}:0`,
    LEAFMINT_ADDR: address,
    ...tokens,
  };
  const start = inContainer([...commandOf('ENTRYPOINT'), ...commandOf('CMD')], { ...extra, ...settings });
  const container = new Daemon({ ...start, isReady: (output) => output.includes('"listening"') });
  onTestFinished(() => container.kill());
  return { container: await container.start(), inside: (...command: string[]) => exec(command, extra) };
}

it('holds no sources or development tools, and names a user other than root', () => {
  expect(['server', 'node_modules/typescript'].filter((path) => existsSync(join(workDir, path)))).toEqual([]);
  expect(last('USER')).toMatch(/^[1-9]\d*:[1-9]\d*$/);
});

it("fails the build when ZooKeeper's client is not there to load", async () => {
  const step = instructions.find(({ name, text }) => name === 'RUN' && text.includes('zookeeper'));
  const outcome = await shell(step?.text as string, tempDir('empty'));
  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining("Cannot find module 'zookeeper'") });
});

it('refuses to start with no store named, or with no credentials', async () => {
  const serve = [...commandOf('ENTRYPOINT'), ...commandOf('CMD')];
  expect(await exec(serve)).toMatchObject({ code: 1, stderr: expect.stringContaining('name a store') });
  expect(await exec([...serve, `--data-dir=${root}/var/lib/leafmint`])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('beyond loopback'),
  });
});

it('serves from MySQL and ZooKeeper, is healthy only while it runs, and stops cleanly on SIGTERM', async () => {
  const [mysql, zookeeper] = await Promise.all([startMariadb(), startZooKeeper()]);
  stores.push(mysql, zookeeper);
  const { url } = await mysql.createDatabase();
  const settings = { LEAFMINT_MYSQL: url, LEAFMINT_ZOOKEEPER: zookeeper.connectString };
  await expect(startContainer(settings)).rejects.toThrow(/run `leafmint init`/);
  expect((await exec([...commandOf('ENTRYPOINT'), 'init'], settings)).code).toBe(0);
  const { container, inside } = await startContainer(settings);
  await eventually(async () => (await inside(...commandOf('HEALTHCHECK'))).code === 0);
  await inside('leafmint', 'keys', 'create', 'order');
  expect((await inside('leafmint', 'next', 'order')).stdout).toBe('1\n');
  expect((await inside('leafmint', 'next', '--snowflake')).stdout).toMatch(/^\d{19}\n$/);
  expect(await container.stop()).toBe(0);
  expect((await inside(...commandOf('HEALTHCHECK'))).code).toBe(2);
});

it('serves from the embedded store once its two volumes are named', async () => {
  const store = { LEAFMINT_DATA_DIR: `${root}/var/lib/leafmint` };
  await expect(startContainer(store)).rejects.toThrow(/needs a second store/);
  const settings = { ...store, LEAFMINT_WITNESS: `file://${root}/var/lib/leafmint-witness` };
  expect((await exec([...commandOf('ENTRYPOINT'), 'init'], settings)).code).toBe(0);
  const { inside } = await startContainer(settings);
  expect((await inside('leafmint', 'next', '--snowflake')).stdout).toMatch(/^\d{19}\n$/);
});
