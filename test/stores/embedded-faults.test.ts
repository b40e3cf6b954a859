import { cpSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { newKey } from '../contracts/counter-store.js';
import { failure, opened, prepared } from '../contracts/store.js';
import { run } from '../support/child.js';
import { Daemon } from '../support/daemon.js';
import { eventually } from '../support/eventually.js';
import { fakeClock } from '../support/fake-clock.js';
import { CLI_PATH, cleanEnv, runCli } from '../support/leafmint.js';
import { freePort } from '../support/ports.js';
import { ensureProgram } from '../support/programs.js';
import { tempDir } from '../support/temp.js';

const at = (directory: string) => ({ url: pathToFileURL(directory).href });

/** A process that opens the store, and prints the value of `expression` over and over. */
function repeater(directory: string, expression: string, env = {}): Daemon {
  const program = `import { openEmbedded } from './server/stores/embedded/open.ts';
    const store = openEmbedded({ url: process.argv[1] }, 'first');
    for (;;) console.log(String(${expression}));`;
  const daemon = new Daemon({
    command: process.execPath,
    args: ['--import', 'tsx', '--input-type=module', '--eval', program, at(directory).url],
    env: { ...process.env, ...env },
    isReady: (output) => /^(-?\d+\n){20}/m.test(output),
  });
  onTestFinished(() => daemon.kill());
  return daemon;
}

const linesOf = ({ output }: Daemon) => output.split('\n').slice(0, -1);

it('never gives a range twice to processes that share it and die by kill -9', async () => {
  const directory = tempDir();
  const { counters } = await prepared(at(directory));
  await counters.create(newKey('order'));
  const firsts: string[] = [];
  const liveAndDie = async () => {
    const claimer = repeater(directory, `await store.counters.claim('order', 10)`);
    for (let life = 0; life < 3; life++) {
      await claimer.start();
      await claimer.kill();
      firsts.push(...linesOf(claimer));
    }
  };
  await Promise.all([liveAndDie(), liveAndDie()]);
  expect(new Set(firsts).size).toBe(firsts.length);
  expect(await counters.claim('order', 10)).toBeGreaterThan(Math.max(...firsts.map(Number)));
});

it('keeps its clock steady when the wall clock steps', async () => {
  const clock = fakeClock();
  const lead = 'await new Promise((resolve) => setTimeout(resolve, 5)).then(() => store.now()) - Date.now()';
  const watcher = await repeater(tempDir(), lead, clock.env).start();
  clock.set('-1h');
  await eventually(() => Math.abs(Number(linesOf(watcher).at(-1)) - 3_600_000) < 10_000);
});

it('leaves no file behind when it is only read', async () => {
  const directory = tempDir();
  await (await opened(at(directory))).registers.read(['fleet']);
  expect(readdirSync(directory)).toEqual([]);
});

it('is private to its owner', async () => {
  const directory = join(tempDir(), 'new.d');
  await prepared(at(directory));
  const modeOf = (name: string) => statSync(join(directory, name)).mode & 0o777;
  expect(['.', ...readdirSync(directory)].map(modeOf)).toEqual([0o700, 0o600, 0o600]);
});

it('tells its file from a copy, and stops when its own file is removed', async () => {
  const [directory, copy] = [tempDir(), tempDir()];
  const { inode, counters } = await prepared(at(directory));
  await counters.create(newKey('order'));
  cpSync(directory, copy, { recursive: true });
  expect((await opened(at(copy))).inode?.()).not.toBe(inode?.());
  rmSync(directory, { recursive: true });
  await expect(counters.claim('order', 1)).rejects.toMatchObject(failure('FAILED_PRECONDITION', /removed/));
});

/** The command that runs `script` as a container does: as process 1, with mounts of its own. */
function contained(script: string, ...values: string[]): { command: string; args: string[] } {
  const namespaces = ['--map-root-user', '--mount', '--pid', '--kill-child'];
  return {
    command: ensureProgram('unshare', 'util-linux'),
    args: [...namespaces, 'sh', '-c', script, 'sh', ...values],
  };
}

async function serveIn(directory: string): Promise<string[]> {
  const listen = ['--listen', `127.0.0.1:${await freePort()}`, '--http', `127.0.0.1:${await freePort()}`];
  return [process.execPath, CLI_PATH, 'serve', '--data-dir', directory, ...listen];
}

async function startContained(script: string, ...values: string[]): Promise<Daemon> {
  const isReady = (output: string) => output.includes('listening');
  const daemon = new Daemon({ ...contained(script, ...values), env: cleanEnv(), isReady });
  onTestFinished(() => daemon.kill());
  return daemon.start();
}

it('tells a second container on its volume why it cannot have it', async () => {
  const directory = tempDir();
  await startContained('exec "$@"', ...(await serveIn(directory)));
  const { command, args } = contained('exec "$@"', ...(await serveIn(directory)));
  const { code, stderr } = await run(command, args, { env: cleanEnv() });
  expect(code).toBeGreaterThan(0);
  expect(stderr).toContain('in use by another container');
  expect(stderr).not.toContain('TypeError');
});

it('says in the log, which stays JSON, that its disk is full, and goes on when there is room', async () => {
  const directory = tempDir();
  const onSmallDisk = 'mount -t tmpfs -o size=4m tmpfs "$1" && shift && exec "$@"';
  const serve = await serveIn(directory);
  const server = await startContained(onSmallDisk, directory, ...serve);
  const create = (name: string) => runCli(['keys', 'create', name, '--addr', serve[6]]);
  const filler = `/proc/${server.pid}/root${directory}/filler`;
  expect(() => writeFileSync(filler, Buffer.alloc(2 ** 22))).toThrow(/ENOSPC/);
  await eventually(() => /disk of .* is full/.test(server.output));
  expect(linesOf(server).filter((line) => !line.startsWith('{'))).toEqual([]);
  rmSync(filler);
  expect(await create('order')).toMatchObject({ code: 0 });
});
