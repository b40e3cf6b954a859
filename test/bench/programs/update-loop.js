// The baseline of strict keys: 64 callers that each run one UPDATE for each ID. Usage: update-loop.js URL SECONDS
import { createConnection } from 'mysql2/promise';

const [url, seconds] = process.argv.slice(2);
const connections = await Promise.all(Array.from({ length: 64 }, () => createConnection(url)));
await connections[0].query('CREATE TABLE IF NOT EXISTS baseline (id INT PRIMARY KEY, n BIGINT) SELECT 1 AS id, 0 AS n');
const ids = [];
const startedMs = performance.now();
await Promise.all(
  connections.map(async (connection) => {
    while (performance.now() - startedMs < seconds * 1_000) {
      const [{ insertId }] = await connection.execute('UPDATE baseline SET n = LAST_INSERT_ID(n + 1) WHERE id = 1');
      ids.push(insertId);
    }
    connection.destroy();
  }),
);
console.log(JSON.stringify({ rate: (new Set(ids).size * 1_000) / (performance.now() - startedMs) }));
