// Stores orders in MySQL under Leafmint IDs, and serves them as JSON.
import { createServer, type IncomingMessage } from 'node:http';
import { LeafmintClient, LeafmintError } from 'leafmint/client';
import { createPool } from 'mysql2/promise';

const MAX_NEW_ORDERS = 100_000;
const PAGE_SIZE = 10_000;

const { LEAFMINT_ADDR = '127.0.0.1:7410', LEAFMINT_TOKEN, MYSQL_URL, PORT = '8080' } = process.env;
if (!MYSQL_URL) throw new Error('set MYSQL_URL, as in mysql://user:password@127.0.0.1:3306/shop');

const leafmint = new LeafmintClient({ addresses: LEAFMINT_ADDR.split(','), token: LEAFMINT_TOKEN });
const orderIds = leafmint.segment('order');

// Without these two options mysql2 reads a BIGINT as a number, and rounds it above 2^53.
const db = createPool({ uri: MYSQL_URL, supportBigNumbers: true, bigNumberStrings: true });
await db.query('CREATE TABLE IF NOT EXISTS orders (id BIGINT PRIMARY KEY, placed_at TIMESTAMP DEFAULT NOW())');

async function placeOrders(count: number): Promise<string[]> {
  const ids = await orderIds.take(count);
  await db.query('INSERT INTO orders (id) VALUES ?', [Array.from(ids, (id) => [id])]);
  // JSON has no bigint, so IDs travel as strings.
  return Array.from(ids, String);
}

async function ordersAfter(id: bigint): Promise<unknown> {
  const [rows] = await db.query('SELECT id, placed_at FROM orders WHERE id > ? ORDER BY id LIMIT ?', [id, PAGE_SIZE]);
  return rows;
}

async function answer({ method, url = '' }: IncomingMessage): Promise<[status: number, body: unknown]> {
  const { pathname, searchParams } = new URL(url, 'http://localhost');
  if (pathname === '/orders' && method === 'POST') {
    const count = Number(searchParams.get('count') ?? 1);
    if (Number.isInteger(count) && count >= 1 && count <= MAX_NEW_ORDERS) return [201, await placeOrders(count)];
    return [400, { error: `count must be a whole number from 1 to ${MAX_NEW_ORDERS}` }];
  }
  if (pathname === '/orders' && method === 'GET') {
    const after = searchParams.get('after') ?? '0';
    if (/^\d{1,19}$/.test(after)) return [200, await ordersAfter(BigInt(after))];
    return [400, { error: 'after must be an order ID' }];
  }
  return [404, { error: 'use POST /orders?count=N or GET /orders?after=ID' }];
}

function failure(error: unknown): [status: number, body: unknown] {
  console.error(String(error));
  if (error instanceof LeafmintError && error.retryable) return [503, { error: 'try again later' }];
  return [500, { error: "see the service's log" }];
}

createServer(async (request, response) => {
  const [status, body] = await answer(request).catch(failure);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}).listen(Number(PORT), '127.0.0.1', () => console.log(`serving http://127.0.0.1:${PORT}/orders`));
