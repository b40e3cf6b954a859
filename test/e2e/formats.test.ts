import { afterAll, beforeAll, expect, test } from 'vitest';
import { Connection } from '../../client/index.js';
import { clientOf } from '../client/fixtures.js';
import { type LeafmintServer, runCli, startServer } from '../support/leafmint.js';

let server: LeafmintServer;
let grpc: Connection;

beforeAll(async () => {
  server = await startServer();
  grpc = new Connection(server.address);
});
afterAll(async () => {
  grpc.close();
  await server.kill();
});

const cli = (...args: string[]) => runCli([...args, '--addr', server.address]);
const get = (path: string, headers = {}) => fetch(`${server.httpUrl}${path}`, { headers });
const linesOf = (text: string) => text.split('\n').slice(0, -1);

test('a dated key gives its format wherever an ID is text, and its number elsewhere', async () => {
  // It is about noon there, so the date holds for the whole test.
  const hours = 12 - new Date().getUTCHours();
  const zone = `Etc/GMT${hours > 0 ? '-' : '+'}${Math.abs(hours)}`;
  const date = new Date(Date.now() + hours * 3_600_000).toISOString().slice(0, 10);
  const text = (sequence: number) => `订单${date.replaceAll('-', '')}-${String(sequence).padStart(6, '0')}`;
  const created = await cli('keys', 'create', 'order', '--format', '订单{yyyy}{MM}{dd}-{seq:6}', '--timezone', zone);
  expect(created.stdout).toMatch(new RegExp(`reset +daily\n.*sample +${text(1)}\ncapacity +999999 IDs a day`, 's'));

  const one = await get('/api/segment/get/order', { accept: 'application/json' });
  expect([await one.text(), one.headers.get('content-type')]).toEqual([text(1), 'text/plain; charset=utf-8']);
  expect(linesOf(await (await get('/api/segment/get/order?count=5000')).text())).toEqual(
    Array.from({ length: 5_000 }, (_, at) => text(at + 2)),
  );
  expect(await grpc.call(grpc.ids, 'nextTexts', { appkey: 'order', count: 2 })).toEqual({
    texts: [text(5_002), text(5_003)],
  });
  expect((await cli('next', 'order', '-n', '2')).stdout).toBe(`${text(5_004)}\n${text(5_005)}\n`);

  const { id } = await grpc.call(grpc.ids, 'nextId', { appkey: 'order' });
  const parsed = await cli('keys', 'parse', 'order', ...text(5_006).split('-'), '--json');
  expect(JSON.parse(parsed.stdout)).toEqual({ text: text(5_006), date, sequence: '5006', id });

  const source = clientOf([server]).segment('order');
  expect([await source.nextString(), source.tryNextString()]).toEqual([text(5_007), text(5_008)]);
  const lease = await grpc.call(grpc.ids, 'lease', { appkey: 'order', count: 1 });
  expect(Math.abs(Number(lease.keepMs) / 3_600_000 - 11.5)).toBeLessThan(0.6);
});

test('a scrambled key gives short public IDs that read back as its numbers', async () => {
  const created = await cli('keys', 'create', 'customer', '--format', 'cus_{base62:8}', '--scramble');
  expect(created).toMatchObject({ code: 0, stderr: expect.stringContaining('case-sensitive column') });
  const texts = await clientOf([server]).segment('customer').takeStrings(150_000);
  expect(new Set(texts).size).toBe(150_000);
  expect(texts.filter((text) => !/^cus_[0-9A-Za-z]{8}$/.test(text))).toEqual([]);
  const { id } = await grpc.call(grpc.ids, 'parseText', { appkey: 'customer', text: texts[0] });
  expect(await grpc.call(grpc.admin, 'unscramble', { appkey: 'customer', id })).toEqual({ counter: '1' });
});

test('a card number has a check digit, and a mistyped one is caught', async () => {
  await grpc.call(grpc.admin, 'createKey', { appkey: 'card', format: '62{seq:13}{luhn}', strict: true });
  expect(await clientOf([server]).segment('card').nextString()).toBe('6200000000000013');
  expect(await cli('keys', 'parse', 'card', '6200 0000 0000 0031')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('wrong check digit'),
  });
});

test("the longest texts still fit a client's default limit on a message", async () => {
  await grpc.call(grpc.admin, 'createKey', { appkey: 'long', format: `${'x'.repeat(110)}{seq:18}`, step: 1_000_000 });
  const lease = await grpc.call(grpc.ids, 'lease', { appkey: 'long', count: 100_000_000, withText: true });
  expect(lease.textLines.length).toBeLessThan(4_000_000);
  expect(linesOf(lease.textLines)).toHaveLength(Number(lease.ranges[0].count));
  expect((await grpc.call(grpc.ids, 'nextTexts', { appkey: 'long', count: 10_000 })).texts).toHaveLength(10_000);
  await expect(grpc.call(grpc.ids, 'nextTexts', { appkey: 'long', count: 10_001 })).rejects.toThrow('1 to 10000');
});

test('a format that could repeat is refused with the reason, and no key is made', async () => {
  const refused = await cli('keys', 'create', 'ticket', '--format', '{MM}{dd}{seq:4}');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('would repeat next year') });
  expect((await get('/api/segment/get/ticket')).status).toBe(404);
});
