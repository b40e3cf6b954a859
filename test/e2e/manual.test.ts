import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createKey, serverForTest } from '../client/fixtures.js';
import { run } from '../support/child.js';
import { CLI_PATH, cleanEnv, runCli } from '../support/leafmint.js';
import { tempDir } from '../support/temp.js';

const ROOT = join(import.meta.dirname, '../..');
const READMES = ['README.md', 'README.zh-CN.md'];
const PAGES = [
  ...READMES,
  'examples/README.md',
  ...['java', 'go', 'python'].map((language) => `sdks/${language}/README.md`),
  ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));
const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const blocks = (page, language) =>
  [...read(page).matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, code]) => code);
const anySnowflake = (text) => text.trim().replace(/^2\d{18}$/gm, 'a Snowflake ID');

/** Runs what a page shows, against a private server in place of the default ports. */
async function runAsShown(server, command, args) {
  const moved = args.map((arg) =>
    arg.replace('127.0.0.1:7410', server.address).replace('http://127.0.0.1:7411', server.httpUrl),
  );
  const outcome = await run(command, moved, { cwd: ROOT, env: cleanEnv({ LEAFMINT_ADDR: server.address }) });
  expect(outcome).toMatchObject({ code: 0 });
  return outcome.stdout;
}

const runSnippet = (server, code) => runAsShown(server, process.execPath, ['--input-type=module', '-e', code]);

test.each(READMES)('the commands and the snippet of %s print what it shows', async (page) => {
  const server = await serverForTest();
  const steps = blocks(page, 'console')[0].split(/^\$ /m).slice(1);
  expect(steps.length).toBeGreaterThan(2);
  for (const step of steps) {
    const [command, ...shown] = step.split('\n');
    expect(anySnowflake(await runAsShown(server, 'sh', ['-c', command]))).toBe(anySnowflake(shown.join('\n')));
  }
  const [snippet] = blocks(page, 'js');
  expect((await runSnippet(server, snippet)).split('\n')[0]).toBe(/\/\/ (\d+n)/.exec(snippet)[1]);
});

test("the SDK page's first snippet runs", async () => {
  const server = await serverForTest();
  await createKey(server, { appkey: 'order' });
  expect(await runSnippet(server, blocks('docs/sdk.md', 'ts')[0])).toMatch(/^1n\n/);
});

test('the commands for choosing a scheme run', async () => {
  const server = await serverForTest();
  for (const command of blocks('docs/schemes.md', 'sh')) await runAsShown(server, 'sh', ['-c', `npx ${command}`]);
  expect(JSON.parse((await runCli(['keys', 'list', '--json', '--addr', server.address])).stdout)).toHaveLength(3);
});

test('the commands for formatted IDs run', async () => {
  const server = await serverForTest();
  const commands = blocks('docs/formats.md', 'sh')
    .join('')
    .replace(/^leafmint /gm, `"$0" '${CLI_PATH}' `);
  expect(await runAsShown(server, 'sh', ['-ec', commands, process.execPath])).toMatch(/sample +FY\d\d\/00001/);
});

test('the tokens that the path to production makes let its commands create a key and draw from it', async () => {
  const cwd = tempDir('secrets');
  const step = (word) => blocks('docs/production.md', 'sh').find((block) => block.includes(word));
  await run('sh', ['-ec', step('umask')], { cwd });
  const server = await serverForTest({
    args: ['--admin-token-file', join(cwd, 'admin-tokens'), '--client-token-file', join(cwd, 'client-tokens')],
  });
  const commands = step('keys create')
    .replace('ids-0:7410,ids-1:7410', server.address)
    .replace(/^leafmint /gm, `"$0" '${CLI_PATH}' `);
  const outcome = await run('sh', ['-ec', commands, process.execPath], { cwd, env: cleanEnv() });
  expect(outcome).toMatchObject({ code: 0, stdout: expect.stringMatching(/\n1\n$/) });
});

test.each(['serve', 'init', 'reseed', 'configure', 'move', 'next', 'keys create', 'keys update', 'uuid', 'health'])(
  'every flag of `%s` is in the manual',
  async (command) => {
    const { stdout } = await runCli([...command.split(' '), '--help']);
    const flags = [...stdout.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)].map(([, flag]) => flag);
    expect(flags.length).toBeGreaterThan(5);
    expect(flags.filter((flag) => !new RegExp(`${flag}(?![\\w-])`).test(read('docs/cli.md')))).toEqual([]);
  },
);

test.each(PAGES)('every link of %s leads somewhere', (page) => {
  const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(ROOT, target))) return true;
    const headings = anchor ? (read(target).match(/^#+ .*/gm) ?? []) : [];
    return (
      anchor &&
      !headings.some(
        (line) =>
          line
            .toLowerCase()
            .replace(/^#+ |[^\w -]/g, '')
            .replaceAll(' ', '-') === anchor,
      )
    );
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
