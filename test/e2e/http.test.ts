import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { countingFrom, createKey } from '../client/fixtures.js';
import { run } from '../support/child.js';
import { type LeafmintServer, startServer } from '../support/leafmint.js';
import { ensurePackages } from '../support/programs.js';
import { tempDir } from '../support/temp.js';

let server: LeafmintServer;
const get = (path, init?) => fetch(server.httpUrl + path, init);
const text = async (path) => (await get(path)).text();

beforeAll(async () => {
  server = await startServer();
  await createKey(server, { appkey: 'order' });
  await createKey(server, { appkey: 'spent', maxIndex: 1 });
  await text('/api/segment/get/spent');
});

afterAll(() => server.kill());

test("Leaf's segment route answers one bare decimal, or one a line", async () => {
  await createKey(server, { appkey: '订单', start: '9223372036854775804' });
  expect(await text('/api/segment/get/订单')).toBe('9223372036854775804');
  expect(await text('/api/segment/get/订单?count=2')).toBe('9223372036854775805\n9223372036854775806\n');
  expect(await text('/api/segment/get/订单?_=1')).toBe('9223372036854775807');
});

test('the largest batch comes whole', async () => {
  await createKey(server, { appkey: 'batch' });
  expect(await text('/api/segment/get/batch?count=100000')).toBe(`${countingFrom(1n, 100_000).join('\n')}\n`);
});

test("Leaf's Snowflake route ignores its key, and its IDs decode under Leaf's field names", async () => {
  const [first, second] = [await text('/api/snowflake/get/a'), await text('/api/snowflake/get')];
  expect(BigInt(second)).toBeGreaterThan(BigInt(first));
  const decoded = await (await get(`/decodeSnowflakeId?snowflakeId=${first}`)).json();
  expect(Math.abs(decoded.timeMs - Date.now())).toBeLessThan(5_000);
  expect(decoded).toMatchObject({ workerId: '0', sequenceId: String(BigInt(first) % 4096n) });
  expect(decoded.timestamp).toMatch(/^\d{13}\(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}\)$/);
});

test.each([
  ['/api/segment/get/order', 200, /^\d+$/],
  ['/api/snowflake/get/x?count=3', 200, /^(\d+\n){3}$/],
  ['/health?service=Liveness', 200, /^SERVING/],
  ['/api/segment/get/nobody', 404, /no key "nobody"/],
  ['/api/segment/get/', 400, /a key is/],
  ['/api/segment/get/%E0%A4%A', 400, /percent-encoded/],
  ['/api/segment/get/a%0D%0AX-Injected:1', 400, /"a\\r\\nX-Injected:1"/],
  ['/api/segment/get/order?count=0', 400, /count must be/],
  ['/api/segment/get/order?count=1.5', 400, /count must be/],
  ['/api/segment/get/order?count=100001', 400, /count must be/],
  ['/api/segment/get/spent', 410, /too few IDs left/],
  ['/decodeSnowflakeId?snowflakeId=abc', 400, /snowflakeId must be/],
  ['/decodeSnowflakeId?snowflakeId=9223372036854775808', 400, /not an ID/],
  ['/constructor', 404, /no such route/],
])('%s answers %i, and no cache may store it', async (path, status, body) => {
  const response = await get(path);
  expect(response.status).toBe(status);
  expect(response.headers.get('cache-control')).toBe('no-store');
  expect(await response.text()).toMatch(body);
});

test.each([
  ['POST', '/api/segment/get/order'],
  ['PUT', '/api/segment/get/order'],
  ['GET', '/api/segment/get/order/'],
  ['GET', '//api/segment/get/order'],
  ['GET', '/api/segment/get/order;jsessionid=1A2B?_=1'],
])('%s %s gives the next ID, as on Leaf', async (method, path) => {
  const before = BigInt(await text('/api/segment/get/order'));
  const response = await get(path, { method, body: method === 'GET' ? undefined : 'ignored=1' });
  expect(await response.text()).toBe(`${before + 1n}`);
});

test("HEAD succeeds, as a load balancer's check of Leaf does", async () => {
  expect((await get('/api/segment/get/order', { method: 'HEAD' })).status).toBe(200);
  expect((await get('/api/segment/get/nobody', { method: 'HEAD' })).status).toBe(404);
});

test("another site's page can neither post a form nor pass a preflight, and uses up no ID", async () => {
  const before = BigInt(await text('/api/segment/get/order'));
  const headers = { origin: 'https://example.com' };
  expect((await get('/api/segment/get/order/', { method: 'POST', headers, body: 'a=1' })).status).toBe(403);
  const preflight = await get('/api/segment/get/order', { method: 'OPTIONS', headers });
  expect(preflight.headers.has('access-control-allow-origin')).toBe(false);
  expect(BigInt(await text('/api/segment/get/order'))).toBe(before + 1n);
});

test.each([
  ['application/json, application/*+json', 'application/json'],
  ['application/json, text/plain, */*', 'text/plain'],
  ['*/*', 'text/plain'],
])('one ID for a caller that accepts %s is labelled %s', async (accept, type) => {
  const response = await get('/api/snowflake/get/any', { headers: { accept } });
  expect(response.headers.get('content-type')).toBe(type);
  expect(await response.text()).toMatch(/^\d+$/);
});

test("Spring's RestTemplate reads IDs as it does from Leaf", async () => {
  ensurePackages('default-jdk-headless', 'libspring-web-java', 'libjackson2-databind-java');
  const jars = [
    ...['web', 'core', 'beans', 'context'].map((name) => `spring3-${name}`),
    ...['databind', 'core', 'annotations'].map((name) => `jackson-${name}`),
    'commons-logging',
  ].map((name) => `/usr/share/java/${name}.jar`);
  const source = join(tempDir('spring'), 'Caller.java');
  writeFileSync(
    source,
    `class Caller {
      public static void main(String[] urls) {
        var rest = new org.springframework.web.client.RestTemplate();
        System.out.println(rest.getForObject(urls[0], Long.class));
        System.out.println(rest.getForObject(urls[0] + "/", String.class));
        System.out.println(rest.postForObject(urls[0], null, Long.class));
      }
    }`,
  );
  // Debian 12's Jackson cannot read any Long of 19 digits, from anywhere, so these have 18.
  await createKey(server, { appkey: 'spring', start: `${2n ** 59n}` });
  const url = `${server.httpUrl}/api/segment/get/spring`;
  const outcome = await run('/usr/bin/java', ['-XX:TieredStopAtLevel=1', '-cp', jars.join(delimiter), source, url]);
  expect(outcome, outcome.stderr).toMatchObject({ code: 0, stdout: `${countingFrom(2n ** 59n, 3).join('\n')}\n` });
});
