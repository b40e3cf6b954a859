import type { Status } from '../../server/monitoring/page/status.js';
import type { LeafmintServer } from './leafmint.js';
import type { TestDatabase } from './mariadb.js';

/** The server's metrics, by series as it is written there: `leafmint_keys{state="ok"}`. */
export async function scrape(server: LeafmintServer): Promise<Record<string, number>> {
  const text = await (await fetch(`${server.httpUrl}/metrics`)).text();
  const samples = text.split('\n').filter((line) => line && !line.startsWith('#'));
  return Object.fromEntries(samples.map((line) => line.split(' ')).map(([series, value]) => [series, Number(value)]));
}

export async function statusOf(server: LeafmintServer, query = ''): Promise<Status> {
  return (await fetch(`${server.httpUrl}/status.json?${query}`)).json();
}

/** Draws IDs of a key over HTTP, and gives the reply's text. */
export async function draw(server: LeafmintServer, key: string, count = 1): Promise<string> {
  return (await fetch(`${server.httpUrl}/api/segment/get/${key}?count=${count}`)).text();
}

export function keyName(index: number): string {
  return `key-${String(index).padStart(5, '0')}`;
}

/** Adds `key-00000` and so on by hand, each of a million IDs and less than half used. */
export async function insertKeys(database: TestDatabase, count: number): Promise<void> {
  const rows = Array.from({ length: count }, (_, at) => [keyName(at), 1_000_000, at]);
  await database.query('INSERT INTO sequence (appkey, max_index, assigned_index) VALUES ?', [rows]);
}
