import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { LeafmintClient } from '../../client/index.js';
import { copyCheckout } from '../support/checkout.js';
import { run, spawnChild } from '../support/child.js';
import { eventually } from '../support/eventually.js';
import { buildGo, buildJava, buildPython, type Example } from '../support/examples.js';
import { cleanEnv, type LeafmintServer, runCli, startServer } from '../support/leafmint.js';

const MAX_ID = 2n ** 63n - 1n;
const TOKEN = 'client-token-for-the-examples';
const ADMIN_TOKEN = 'admin-token-for-the-examples';
const TOKENS = { LEAFMINT_CLIENT_TOKEN: `${TOKEN} order*`, LEAFMINT_ADMIN_TOKEN: ADMIN_TOKEN };
const LANGUAGES = ['Python', 'Go', 'Java'] as const;
type Language = (typeof LANGUAGES)[number];

let examples: Record<Language, Example>;
let first: LeafmintServer;
let second: LeafmintServer;
/** It shares no store with the other two. */
let stranger: LeafmintServer;

beforeAll(async () => {
  const checkout = copyCheckout();
  examples = { Python: await buildPython(checkout), Go: await buildGo(checkout), Java: await buildJava(checkout) };
  first = await startServer({ env: TOKENS });
  second = await startServer({ env: TOKENS, dataDir: first.dataDir });
  stranger = await startServer({ env: TOKENS });
});

afterAll(() => Promise.all([first, second, stranger].map((server) => server?.kill())));

async function keys(server: LeafmintServer, ...args: string[]) {
  const env = { LEAFMINT_ADDR: server.address, LEAFMINT_TOKEN: ADMIN_TOKEN };
  expect(await runCli(['keys', ...args], { env })).toMatchObject({ code: 0 });
}

function invocation(language: Language, servers: LeafmintServer[], key: string, count: number, token = TOKEN) {
  const { command, args, env } = examples[language];
  const settings = { LEAFMINT_ADDR: servers.map((server) => server.address).join(), LEAFMINT_TOKEN: token };
  return [command, [...args, key, String(count)], { env: cleanEnv({ ...env, ...settings }) }] as Parameters<typeof run>;
}

/** Starts an example whose pace the test sets: it stands still while its output is paused. */
function startDrawing(language: Language, servers: LeafmintServer[], key: string, count: number) {
  const child = spawnChild(...invocation(language, servers, key, count));
  const drawing = { language, ids: [] as bigint[], stderr: '', output: child.stdout, closed: once(child, 'close') };
  child.stderr.on('data', (text) => {
    drawing.stderr += text;
  });
  createInterface(child.stdout).on('line', (line) => {
    if (drawing.ids.push(BigInt(line)) === 1) child.stdout.pause();
  });
  return drawing;
}

test('Python, Go, Java and the SDK draw at once from two servers, through a crash, with no error or repeat', async () => {
  const count = 150_000;
  const start = MAX_ID - 10_000_000n;
  await keys(first, 'create', 'order', '--start', String(start), '--max-step', '1000');
  const client = new LeafmintClient({ addresses: [first.address, second.address], token: TOKEN });
  const drawings = LANGUAGES.map((language) => startDrawing(language, [first, second], 'order', count));
  await eventually(() => drawings.every(({ ids, stderr }) => ids.length > 0 || stderr !== ''));
  const sdkIds = [await client.segment('order').next()];
  // Time for every client to finish connecting to both servers.
  await sleep(500);

  // Each example balances, so each soon has a lease stuck in the frozen server, which only a retry can save.
  second.freeze();
  for (const { output } of drawings) output.resume();
  const sdkDone = (async () => {
    while (sdkIds.length < count) sdkIds.push(await client.segment('order').next());
  })();
  await sleep(2_000);
  const drawnWhileFrozen = drawings.map(({ ids }) => ids.length);
  await second.kill();
  await Promise.all([second.start(), sdkDone, ...drawings.map(({ closed }) => closed)]);
  await client.close();

  for (const { language, ids, stderr, closed } of drawings) {
    const [code] = await closed;
    expect({ language, code, stderr, drawn: ids.length }).toEqual({ language, code: 0, stderr: '', drawn: count });
  }
  expect(Math.max(...drawnWhileFrozen)).toBeLessThan(count);
  const all = [sdkIds, ...drawings.map(({ ids }) => ids)].flat();
  // Doubles are 1,024 apart here, so any rounding shows as repeats.
  expect(new Set(all).size).toBe(4 * count);
  expect(all.filter((id) => id < start || id > MAX_ID)).toEqual([]);
});

describe.each(LANGUAGES)('the %s example', (language) => {
  test('hands out every ID up to 2^63 - 1 exactly, and then fails rather than wrap', async () => {
    const key = `order-last-${language}`;
    const last = Array.from({ length: 2_500 }, (_, index) => String(MAX_ID - 2_499n + BigInt(index)));
    await keys(first, 'create', key, '--start', String(last[0]));
    const { code, stdout, stderr } = await run(...invocation(language, [first], key, last.length + 10));
    expect(stdout.trim().split('\n').sort()).toEqual(last);
    expect(stderr).toMatch(/OUT_OF_RANGE|OutOfRange/);
    expect(code).toBe(1);
  });

  test('hides a failed lease from its callers, if the cause is gone by the time they need it', async () => {
    const key = `order-revived-${language}`;
    const start = 2n ** 62n;
    await keys(first, 'create', key, '--start', String(start), '--max', String(start + 9_999n), '--step', '10000');
    const { ids, output, closed } = startDrawing(language, [first], key, 15_000);
    await eventually(() => ids.length > 0);
    // Time for the lease ahead to find the key used up.
    await sleep(500);
    await keys(first, 'update', key, '--max', String(MAX_ID));
    output.resume();
    expect(await closed).toEqual([0, null]);
    expect(new Set(ids).size).toBe(15_000);
  });

  test('hands out the scattered IDs of a scrambled key', async () => {
    const key = `order-scrambled-${language}`;
    await keys(first, 'create', key, '--scramble', '--start', '1000000', '--max', '9999999');
    const { code, stdout } = await run(...invocation(language, [first], key, 2_500));
    expect(new Set(stdout.match(/^\d{7}$/gm)).size).toBe(2_500);
    expect(code).toBe(0);
  });

  test('refuses to mix the IDs of servers that do not share a store', async () => {
    const key = `order-split-${language}`;
    await Promise.all([first, stranger].map((server) => keys(server, 'create', key, '--max-step', '1000')));
    const { code, stdout, stderr } = await run(...invocation(language, [first, stranger], key, 1_000_000));
    const ids = stdout.trim().split('\n');
    expect(new Set(ids).size).toBe(ids.length);
    expect(stderr).toContain('different stores');
    expect(code).toBe(1);
  });

  test('reports a wrong token', async () => {
    const outcome = await run(...invocation(language, [first], 'order', 1, 'a-token-that-nobody-knows'));
    expect(outcome).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('does not know the token') });
  });
});
