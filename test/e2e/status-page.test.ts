import { once } from 'node:events';
import { createServer, get, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { eventually } from '../support/eventually.js';
import { type LeafmintServer, runCli, type ServerOptions, startServer } from '../support/leafmint.js';
import { startMariadb } from '../support/mariadb.js';
import { LOOPBACK } from '../support/ports.js';
import { ensureProgram } from '../support/programs.js';
import { draw, insertKeys, scrape } from '../support/watching.js';

const OFFLINE = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

let browser: Browser;

beforeAll(async () => {
  browser = await chromium.launch({ executablePath: ensureProgram('chromium'), args: OFFLINE });
});
afterAll(() => browser.close());

async function serve(options?: ServerOptions) {
  const server = await startServer(options);
  onTestFinished(() => server.kill());
  return server;
}

async function createKey(server: LeafmintServer, ...args: string[]) {
  expect(await runCli(['keys', 'create', ...args, '--addr', server.address])).toMatchObject({ code: 0 });
}

async function open(url: string, watchFirst?: (page: Page) => void) {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  watchFirst?.(page);
  await page.goto(url);
  return page;
}

/** Gives the port of another web server on loopback. */
async function otherServer(listener: RequestListener) {
  const other = createServer(listener);
  await once(other.listen(0, LOOPBACK), 'listening');
  onTestFinished(() => void other.close());
  return (other.address() as AddressInfo).port;
}

const reads = (page: Page, selector: string, expected: string | RegExp) =>
  eventually(async () => expect(await page.locator(selector).first().innerText()).toMatch(expected));

test('the page refreshes itself, loads nothing from outside, and shows markup as text', async () => {
  const server = await serve();
  const description = '<img src=x onerror="document.title=1"></td><script>alert(1)</script>';
  await createKey(server, 'order', '--description', description);
  const origins = new Set<string>();
  const complaints: string[] = [];
  const page = await open(server.httpUrl, (page) => {
    page.on('request', (request) => origins.add(new URL(request.url()).origin));
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
  });
  await reads(page, 'h1', 'All is well');
  await reads(page, '#key-rows', 'not served here yet');
  await reads(page, '#key-rows', description);
  await reads(page, '#worker-rows', 'this server');

  await draw(server, 'order', 42);
  await reads(page, '#modes', '42 issued');
  await reads(page, '#key-rows .buffers', /958\s+empty/);
  await reads(page, '#outlook', /no steady demand\s+With no store, stock lasts\s+\d.*\s+key order/);
  await eventually(async () => expect(await page.getAttribute('#key-rows polyline', 'points')).toMatch(/,\S+ \d+,/));

  expect(await page.locator('main img, main script').count()).toBe(0);
  expect([...origins]).toEqual([server.httpUrl]);
  expect(complaints).toEqual([]);
  await expect(page.evaluate("document.body.innerHTML = '<b>markup</b>'")).rejects.toThrow('TrustedHTML');
});

test('the box decodes an ID beyond 2^53 exactly, and says what is wrong with anything else', async () => {
  const page = await open((await serve()).httpUrl);
  const decode = async (text: string, expected: string | RegExp) => {
    await page.getByLabel('Decode a Snowflake ID').fill(text);
    await page.keyboard.press('Enter');
    await reads(page, '#decoded', expected);
  };
  const id = (BigInt(Date.UTC(2026, 5, 1) - 1288834974657) << 22n) | (513n << 12n) | 4095n;
  await decode(` ${id} `, /2026-06-01T00:00:00.000Z\s+Worker\s+513\s+Sequence\s+4095/);
  await decode('<b>7</b>', 'an ID is one whole number');
  await decode(`${' '.repeat(60)}000${id}`, /Worker\s+513\s+Sequence\s+4095/);
  await decode('12 34', 'an ID is one whole number');
  await decode('"4,097"', /Worker\s+1\s+Sequence\s+1/);
  await page.keyboard.type('1');
  expect(await page.innerText('#decoded')).toBe('');
  await decode('9999999999999999999', 'is not an ID of the layout');
});

test('the boxes read an ID in an alphabet, and the text of a formatted key', async () => {
  const server = await serve();
  await runCli(['keys', 'create', 'bill', '--format', '<b>{yyyy}{MM}-{seq:4}{luhn}', '--addr', server.address]);
  const page = await open(server.httpUrl);
  await page.getByLabel('Alphabet').selectOption('base32');
  await page.getByLabel('Decode a Snowflake ID').fill('4ool');
  await page.keyboard.press('Enter');
  await reads(page, '#decoded', /Worker\s+32\s+Sequence\s+1/);
  await page.getByLabel('Its key').fill('bill');
  for (const [typed, expected] of [
    ['<B> 2027 01 0042 1', /<b>202701-00421\s+Date\s+2027-01\s+Sequence\s+42\s+Number\s+6840042/],
    ['<b>202701-00241', 'wrong check digit'],
  ] as const) {
    await page.getByLabel('Read a formatted ID').fill(typed);
    await page.keyboard.press('Enter');
    await reads(page, '#parsed', expected);
  }
});

test('the page says when the server hangs or is gone, and recovers by itself', async () => {
  const server = await serve();
  const page = await open(server.httpUrl);
  await reads(page, '#key-range', 'There are no keys yet');
  server.freeze();
  await reads(page, '#verdict', /No status from the server[\s\S]*The figures below are from/);
  server.thaw();
  await reads(page, 'h1', 'All is well');
  await server.kill();
  await reads(page, 'h1', 'No status from the server');
});

test('of 10,000 keys the worst comes first, the keyboard reaches any other, and a lost store shows', async () => {
  const mariadb = await startMariadb();
  onTestFinished(() => mariadb.kill());
  const database = await mariadb.createDatabase();
  const server = await serve({ args: ['--mysql', database.url] });
  await insertKeys(database, 10_000);
  await database.query("UPDATE sequence SET assigned_index = 950000 WHERE appkey = 'key-04321'");
  const page = await open(server.httpUrl);
  await reads(page, '#key-range', '1–25 of 10,000. Paging reaches the first 1,000');
  await reads(page, '#verdict', /needs attention\s+Key key-04321 is 95% used/);
  await reads(page, '#key-rows tr', /key-04321\s+low/);

  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press('Tab', 'Tab', 'Tab');
  await page.keyboard.type('KEY-001');
  await reads(page, '#key-range', '1–25 of 100');
  await press('Tab', 'End');
  await reads(page, '#key-rows tr', 'key-00100');
  await press(...Array(27).fill('Tab'), 'Enter');
  await reads(page, '#key-rows tr', 'key-00125');
  await press('Enter');
  await reads(page, '#key-range', '51–75 of 100');
  expect(page.url()).toMatch(/\?filter=KEY-001&order=name&offset=50$/);
  await page.reload();
  await reads(page, '#key-range', '51–75 of 100');
  await reads(page, '#problems', 'key-04321');

  await createKey(server, 'invoice', '--strict');
  await draw(server, 'invoice');
  await draw(server, 'key-00150');
  await mariadb.kill();
  await reads(page, '#modes', 'store lost');
  await reads(page, '#problems', /Segment IDs go on .*without their store: MySQL/);
  await reads(page, '#verdict', /Some IDs cannot be issued[\s\S]*Key invoice has no stock/);
  await reads(page, '#key-rows', /key-00150\s+ok[\s\S]*key-00151\s+unavailable/);
  await reads(page, '#key-range', 'This list may be partial');
});

test('a key that was drawn before anyone looked comes first, and a selected name holds nothing still', async () => {
  const server = await serve();
  await createKey(server, 'aaa');
  await createKey(server, 'order', '--max', '2000000');
  await draw(server, 'order', 100_000);
  const page = await open(`${server.httpUrl}/?order=Busiest&offset=x`);
  await reads(page, '#key-rows tr', /^order\s+ok/);
  await reads(page, 'h1', 'All is well');

  await page.locator('#key-rows a').first().selectText();
  await runCli(['keys', 'update', 'order', '--disable', '--addr', server.address]);
  await draw(server, 'aaa', 100_000);
  await draw(server, 'aaa', 100_000);
  await reads(page, '#key-rows', /^aaa[\s\S]*order\s+disabled/);
  expect(await page.evaluate('getSelection().toString()')).toBe('order');
});

test("on a phone and by keyboard, a key's own view has all of it, and its advice works as shown", async () => {
  const server = await serve();
  const page = await open(server.httpUrl);
  await page.setViewportSize({ width: 390, height: 800 });
  const follow = async (selector: string) => {
    const command = await page.innerText(`${selector} code`);
    expect(await runCli(command.replace(/^(npx )?leafmint /, '').split(' '))).toMatchObject({ code: 0 });
  };
  await follow('#key-range');

  const [name, description] = ['coupon-'.repeat(9), `${'Printed on the receipt. '.repeat(10)}The end.`];
  await createKey(server, name, '--scramble', '--max', '1234567', '--description', description);
  await runCli(['keys', 'advance', name, '--to', '1234567', '--yes', '--addr', server.address]);
  await reads(page, '#problems', 'It cannot grow');
  const overflowing = "[...document.querySelectorAll('html, .scroll')].filter((e) => e.scrollWidth > e.clientWidth)";
  expect(await page.evaluate(`${overflowing}.length`)).toBe(0);

  await page.locator('#key-rows a').first().focus();
  await page.keyboard.press('Enter');
  await reads(page, '#key', /used up[\s\S]*The end\.[\s\S]*Reserved up to\s+1,234,567/);
  expect(await page.evaluate(`${overflowing}.length`)).toBe(0);
  await follow('#key');
  await reads(page, '#key-state', 'disabled');
  await page.keyboard.press('Enter');
  await reads(page, ':focus', name);
  await page.goBack();
  await reads(page, '#key:visible', 'The end.');
});

test('a link with a query works from another site, and each server links to the others', async () => {
  const first = await serve();
  const second = await serve({ dataDir: first.dataDir });
  await createKey(first, 'order');
  const html = `<a href="${first.httpUrl}/?filter=ord">Keys</a>`;
  const port = await otherServer((_, response) => response.setHeader('Content-Type', 'text/html').end(html));
  const page = await open(`http://localhost:${port}`);
  await page.click('a');
  await reads(page, '#key-range', '1–1 of 1');
  expect(await page.inputValue('#filter')).toBe('ord');
  await page.click('#server-rows a');
  await reads(page, '#server-rows', `${second.address} · this server`);
});

test('the page works behind a proxy that puts it under a prefix', async () => {
  const server = await serve();
  const port = await otherServer(({ url = '', headers }, response) => {
    if (!url.startsWith('/ids/')) return void response.writeHead(404).end();
    get(server.httpUrl + url.slice('/ids'.length), { headers }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
    }).on('error', () => response.destroy());
  });
  await reads(await open(`http://${LOOPBACK}:${port}/ids/`), 'h1', 'All is well');
});

test("a watcher's token works as the browser's password, and the page shows its use by name", async () => {
  const token = 'watcher-0123456789abcdef';
  const server = await serve({ env: { LEAFMINT_CLIENT_TOKEN: `${token} name=shop @watch @snowflake=100/day` } });
  await fetch(`${server.httpUrl}/api/snowflake/get?count=40`, { headers: { authorization: `Bearer ${token}` } });
  const page = await open(server.httpUrl.replace('//', `//anyone:${token}@`));
  await reads(page, 'h1', 'All is well');
  await reads(page, '#token-rows', /shop.*@snowflake: 40.*40% of 100\/day/s);
  await page.getByLabel('Decode a Snowflake ID').fill('4097');
  await page.getByRole('button', { name: 'Decode' }).click();
  await reads(page, '#decoded', /Worker\s+1\s+Sequence\s+1/);
});

test('a token without @watch is asked for again, with word of where it goes', async () => {
  const [drawer, watcher] = ['drawer', 'watcher'].map((name) => `${name}-0123456789abcdef`);
  const server = await serve({ env: { LEAFMINT_CLIENT_TOKEN: `${drawer} *; ${watcher} @watch` } });
  const page = await open('about:blank');
  // The protocol stands in for the person at the browser's prompt, who types a lone user name the second time.
  const typed = [
    { username: 'anyone', password: drawer },
    { username: watcher, password: '' },
  ];
  const session = await page.context().newCDPSession(page);
  session.on('Fetch.requestPaused', ({ requestId }) => {
    session.send('Fetch.continueRequest', { requestId }).catch(() => {});
  });
  session.on('Fetch.authRequired', ({ requestId }) => {
    const authChallengeResponse = { response: 'ProvideCredentials', ...typed.shift() } as const;
    void session.send('Fetch.continueWithAuth', { requestId, authChallengeResponse });
  });
  await session.send('Fetch.enable', { handleAuthRequests: true });
  await page.goto(server.httpUrl);
  await reads(page, '#key-range', 'with an admin token in LEAFMINT_TOKEN');
  expect(typed).toEqual([]);
  const refusal = await fetch(server.httpUrl, { headers: { accept: 'text/html' } });
  expect(await refusal.text()).toContain('with @watch as the password');
});

test.each([LOOPBACK, 'localhost'])(
  'a page on another port of %s can neither read the status nor burn IDs',
  async (host) => {
    const server = await serve();
    await createKey(server, 'order');
    const [segment, snowflake] = ['segment', 'snowflake'].map((mode) => `${server.httpUrl}/api/${mode}/get/order`);
    const html = `<img src="${segment}?img"><script src="${snowflake}?script"></script>
    <iframe src="${segment}?frame"></iframe><iframe src="${server.httpUrl}/"></iframe>
    <form action="${segment}"><button>Send</button></form>`;
    const port = await otherServer((_, response) => response.setHeader('Content-Type', 'text/html').end(html));

    const page = await open(`http://${host}:${port}`);
    const attempt = (url: string, mode: string) =>
      page.evaluate(`fetch('${url}', { mode: '${mode}' }).then((reply) => reply.text(), () => 'blocked')`);
    expect(await attempt(`${server.httpUrl}/status.json`, 'cors')).toBe('blocked');
    expect(await attempt(`${server.httpUrl}/metrics`, 'cors')).toBe('blocked');
    expect(await attempt(`${snowflake}?fetch`, 'no-cors')).toBe('');
    expect(await page.frameLocator('iframe >> nth=1').locator('body').innerText()).toContain('PERMISSION_DENIED');
    await page.getByRole('button', { name: 'Send' }).click();
    await reads(page, 'body', 'PERMISSION_DENIED');

    // All eight requests arrived, so it was the server that stopped them and not the browser.
    expect(await scrape(server)).toMatchObject({
      'leafmint_errors_total{status="PERMISSION_DENIED"}': 8,
      'leafmint_ids_issued_total{mode="segment"}': 0,
      'leafmint_ids_issued_total{mode="snowflake"}': 0,
    });
  },
);
