import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, test } from 'vitest';
import { copyCheckout, ROOT, step } from '../support/checkout.js';
import { run } from '../support/child.js';
import { Daemon } from '../support/daemon.js';
import { cleanEnv } from '../support/leafmint.js';
import { freePort, LOOPBACK } from '../support/ports.js';
import { ensurePackages, ensureProgram, findProgram } from '../support/programs.js';
import { tempDir } from '../support/temp.js';
import { startZooKeeper } from '../support/zookeeper.js';

const INSTALL_TIMEOUT_MS = 600_000;
const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/** A user's shell: nothing of the `npm test` that runs this file. */
const shell = Object.fromEntries(
  Object.entries(cleanEnv()).filter(
    ([name]) => !/^(npm_(package|lifecycle|command|config_(local|ignore))|NODE_)/.test(name),
  ),
);
shell.npm_config_prefer_offline = 'true';
/** The same on a machine with Node and git but no compiler, where the native build of `zookeeper` fails. */
const bareShell = { ...shell, PATH: tempDir('bin') };

let clone: string;
const daemons: Daemon[] = [];

beforeAll(async () => {
  ensureProgram('git');
  symlinkSync(process.execPath, join(bareShell.PATH, 'node'));
  for (const name of ['npm', 'npx', 'sh', 'setpriv', 'git', 'basename', 'sed', 'uname']) {
    const path = findProgram(name);
    if (path) symlinkSync(path, join(bareShell.PATH, name));
  }
  clone = copyCheckout();
  const git = ['git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of ['init', 'add --all', 'commit --message=all']) {
    await step([...git, ...args.split(' ')], { cwd: clone });
  }
  await step(['npm', 'run', 'setup'], { cwd: clone, env: bareShell });
});

afterEach(() => Promise.all(daemons.splice(0).map((daemon) => daemon.stop())));

/** Starts a server by this command line. `env` leads the CLI and the SDK programs to it. */
async function serve([command = '', ...args]: string[], cwd: string, base: NodeJS.ProcessEnv = bareShell) {
  const address = `${LOOPBACK}:${await freePort()}`;
  const httpAddress = `${LOOPBACK}:${await freePort()}`;
  const server = new Daemon({
    command,
    args,
    cwd,
    env: { ...base, LEAFMINT_LISTEN: address, LEAFMINT_HTTP: httpAddress, LEAFMINT_DATA_DIR: tempDir('data') },
    isReady: (output) => output.includes('"listening"'),
  });
  daemons.push(server);
  await server.start();
  return { server, httpUrl: `http://${httpAddress}`, env: { ...base, LEAFMINT_ADDR: address } };
}

async function installInNewProject(spec: string, env: NodeJS.ProcessEnv): Promise<string> {
  const project = tempDir('project');
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  await step(['npm', 'install', spec], { cwd: project, env });
  return project;
}

/** Type-checks one program as ESM and as CommonJS, and runs both: each must draw an ID. */
async function expectSdkWorks(project: string, specifier: string, env: NodeJS.ProcessEnv) {
  const program = `
    import { LeafmintClient } from '${specifier}';
    const client = new LeafmintClient({ addresses: [process.env.LEAFMINT_ADDR ?? ''] });
    // @ts-expect-error An ID is a bigint, not "any".
    const wrong: string | undefined = client.snowflake().tryNext();
    client.snowflake().next().then((id: bigint) => console.log(typeof id, String(id)));`;
  for (const name of ['esm.mts', 'cjs.cts']) writeFileSync(join(project, name), program);
  const tsc = join(ROOT, 'node_modules/.bin/tsc');
  const options = { cwd: project, env };
  await step([tsc, '--strict', '--module', 'nodenext', '--types', 'node', 'esm.mts', 'cjs.cts'], options);
  expect(readFileSync(join(project, 'cjs.cjs'), 'utf8')).toContain(`require("${specifier}")`);
  for (const name of ['esm.mjs', 'cjs.cjs']) {
    expect(await run('node', [name], options)).toEqual({
      code: 0,
      stdout: expect.stringMatching(/^bigint \d{19}\n$/),
      stderr: '',
    });
  }
}

async function expectPackageWorks(project: string) {
  const { env, httpUrl } = await serve(['node_modules/.bin/leafmint', 'serve'], project);
  const leafmint = (...args: string[]) => step(['npx', 'leafmint', ...args], { cwd: project, env });
  expect(await leafmint('--version')).toBe(`${version}\n`);
  await leafmint('keys', 'create', 'order');
  expect(await leafmint('next', 'order', '-n', '3')).toBe('1\n2\n3\n');
  expect((await fetch(`${httpUrl}/page/main.js`)).status).toBe(200);
  for (const path of ['sql/schema.sql', 'proto/leafmint/v1/ids.proto', 'proto/service-config.json', 'LICENSE']) {
    expect(existsSync(join(project, 'node_modules/leafmint', path)), path).toBe(true);
  }
  await expectSdkWorks(project, 'leafmint/client', env);
}

describe('a fresh clone, with no compiler', { timeout: INSTALL_TIMEOUT_MS }, () => {
  test('`npm start` serves, `npx leafmint` reaches it, and neither builds again or changes a file', async () => {
    const builtAtMs = () => statSync(join(clone, 'dist/server/cli/main.js')).mtimeMs;
    const before = builtAtMs();
    const { env } = await serve(['npm', 'start'], clone);
    // npx links the clone into npm's cache, and the link would outlive it.
    const options = { cwd: clone, env: { ...env, npm_config_cache: tempDir('npm-cache') } };
    expect(await step(['npx', 'leafmint', 'next', '--snowflake'], options)).toMatch(/^\d{19}\n$/);
    expect(builtAtMs()).toBe(before);
    expect(await step(['git', 'status', '--porcelain'], options)).toBe('');
  });

  test('SIGTERM to `npm start` stops the server cleanly', async () => {
    const { server } = await serve(['npm', 'start'], clone);
    await server.stop();
    expect(server.output).toContain('"stopped"');
  });

  test('a build follows the sources, and fails again for as long as they are wrong', async () => {
    const options = { cwd: clone, env: bareShell };
    writeFileSync(join(clone, 'client/wrong.ts'), 'export const id: bigint = 1;');
    for (const _ of ['first', 'again']) expect((await run('npm', ['run', 'build'], options)).code).toBe(1);
    await step(['git', 'clean', '--force', 'client'], options);
    await step(['npm', 'run', 'build'], options);
    expect(existsSync(join(clone, 'dist/client/wrong.js'))).toBe(false);
  });
});

describe('installed elsewhere', { timeout: INSTALL_TIMEOUT_MS }, () => {
  test('from `npm pack`, it holds no stale file, and serves from ZooKeeper too', async () => {
    ensurePackages('make', 'g++', 'python3');
    mkdirSync(join(clone, 'dist/server/gone'));
    writeFileSync(join(clone, 'dist/server/gone/stale.js'), '');
    await step(['npm', 'pack'], { cwd: clone, env: bareShell });
    const project = await installInNewProject(join(clone, `leafmint-${version}.tgz`), shell);
    expect(existsSync(join(project, 'node_modules/leafmint/dist/server/gone'))).toBe(false);
    await expectPackageWorks(project);

    const zookeeper = await startZooKeeper();
    daemons.push(zookeeper);
    const onZooKeeper = (command: string) => [
      'node_modules/.bin/leafmint',
      command,
      '--zookeeper',
      zookeeper.connectString,
    ];
    await step(onZooKeeper('init'), { cwd: project, env: bareShell });
    const { httpUrl } = await serve(onZooKeeper('serve'), project);
    expect(await (await fetch(`${httpUrl}/api/snowflake/get/any`)).text()).toMatch(/^\d{19}$/);
  });

  test('from a git URL with no compiler, it serves, and says what --zookeeper lacks', async () => {
    const project = await installInNewProject(`git+file://${clone}`, bareShell);
    await expectPackageWorks(project);
    const withZooKeeper = ['node_modules/.bin/leafmint', 'serve', '--zookeeper', `${LOOPBACK}:${await freePort()}`];
    await expect(serve(withZooKeeper, project)).rejects.toThrow('needs the `zookeeper` package');
  });

  test('globally from a git URL, the command serves', async () => {
    const prefix = tempDir('global');
    await step(['npm', 'install', '--global', '--install-links', '--prefix', prefix, `git+file://${clone}`], {
      cwd: prefix,
      env: bareShell,
    });
    const { httpUrl } = await serve([join(prefix, 'bin/leafmint'), 'serve'], prefix);
    expect(await (await fetch(`${httpUrl}/api/snowflake/get/any`)).text()).toMatch(/^\d{19}$/);
  });

  test('a clone on which nothing was run can be packed, and has no CRLF even where git would add it', async () => {
    const fresh = tempDir('fresh');
    await step(['git', 'clone', '--config', 'core.autocrlf=true', clone, fresh], {});
    expect(await step(['git', 'ls-files', '--eol'], { cwd: fresh })).not.toContain('w/crlf');
    await step(['npm', 'pack'], { cwd: fresh, env: bareShell });
    const listing = await step(['tar', 'tf', `leafmint-${version}.tgz`], { cwd: fresh });
    expect(listing).toContain('package/dist/server/cli/main.js');
  });

  test('leafmint-client brings only the gRPC packages, and draws IDs', async () => {
    await step(['npm', 'run', 'pack:client'], { cwd: clone, env: bareShell });
    const project = await installInNewProject(join(clone, `leafmint-client-${version}.tgz`), bareShell);
    const installed = join(project, 'node_modules/leafmint-client');
    const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
    expect(Object.keys({ ...dependencies, ...optionalDependencies })).toEqual(['@grpc/grpc-js', '@grpc/proto-loader']);
    expect(readdirSync(join(installed, 'dist'))).toEqual(['client', 'core']);

    const { env } = await serve(['dist/server/cli/main.js', 'serve'], clone);
    await expectSdkWorks(project, 'leafmint-client', env);
  });
});
