// The baseline of one caller of a strict key: one write at a time to each store, and the rate of the slower one.
// Usage: one-write.js MYSQL_URL ZOOKEEPER_ROOT SECONDS
import { createConnection } from 'mysql2/promise';
import { openZooKeeper } from '../../../dist/server/stores/zookeeper/open.js';

const [url, root, seconds] = process.argv.slice(2);

async function rateOf(write) {
  let writes = 0;
  const startedMs = performance.now();
  for (; performance.now() - startedMs < seconds * 500; writes++) await write();
  return (writes * 1_000) / (performance.now() - startedMs);
}

const mysql = await createConnection(url);
await mysql.query('CREATE TABLE IF NOT EXISTS baseline (id INT PRIMARY KEY, n BIGINT) SELECT 1 AS id, 0 AS n');
const zookeeper = openZooKeeper({ url: root });
await zookeeper.prepare();
const rates = [await rateOf(() => mysql.query('UPDATE baseline SET n = n + 1')), await rateOf(() => zookeeper.now())];
console.log(JSON.stringify({ rate: Math.min(...rates) }));
process.exit(0);
