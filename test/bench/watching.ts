// What watchers cost an ID caller and the store. Usage: tsx test/bench/watching.ts KEYS KEYS_IN_USE
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer } from '../support/leafmint.js';
import { startMariadb } from '../support/mariadb.js';
import { insertKeys, keyName } from '../support/watching.js';

const PHASE_MS = 8_000;
const PAGES = 50;
const [keys = 10_000, keysInUse = keys] = process.argv.slice(2).map(Number);

const mariadb = await startMariadb();
const database = await mariadb.createDatabase();
const server = await startServer({ args: ['--mysql', database.url] });

async function timeMs(path: string): Promise<number> {
  const startedMs = performance.now();
  await new Promise((resolve, reject) => {
    get(server.httpUrl + path, async (reply) => {
      const body = await text(reply);
      if (reply.statusCode === 200) resolve(body);
      else reject(new Error(`${path}: ${body}`));
    }).on('error', reject);
  });
  return performance.now() - startedMs;
}

async function repeat(path: string, pauseMs: number): Promise<number[]> {
  const endMs = performance.now() + PHASE_MS;
  const timesMs = [];
  await sleep(Math.random() * pauseMs);
  for (; performance.now() < endMs; await sleep(pauseMs)) timesMs.push(await timeMs(path));
  return timesMs;
}

const quantile = (timesMs: number[], share: number) =>
  timesMs.toSorted((a, b) => a - b)[Math.floor((timesMs.length - 1) * share)]?.toFixed(1);
const rowsSent = async () => Number((await mariadb.query("SHOW GLOBAL STATUS LIKE 'Rows_sent'"))[0]?.Value);

async function measure(watched: boolean) {
  const rowsBefore = await rowsSent();
  const [ids = [], scrapes = [], ...pages] = await Promise.all([
    repeat(`/api/segment/get/${keyName(0)}`, 2),
    watched ? repeat('/metrics', 1_000) : [],
    ...Array.from({ length: watched ? PAGES : 0 }, () => repeat('/status.json', 2_000)),
  ]);
  return {
    'ID p99 ms': quantile(ids, 0.99),
    'ID max ms': quantile(ids, 1),
    'scrape max ms': quantile(scrapes, 1),
    'page max ms': quantile(pages.flat(), 1),
    'rows read': (await rowsSent()) - rowsBefore,
    MB: Math.round(server.rssMb()),
  };
}

await insertKeys(database, keys);
let opened = 0;
const openKeys = async () => {
  while (opened < keysInUse) await timeMs(`/api/segment/get/${keyName(opened++)}`);
};
await Promise.all(Array.from({ length: 64 }, openKeys));
console.table({ unwatched: await measure(false), 'first watched': await measure(true), later: await measure(true) });
await server.stop();
await mariadb.kill();
