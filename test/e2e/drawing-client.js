// Draws IDs of both modes through the SDK, and writes them to files as raw 64-bit integers.
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep, setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { LeafmintClient } from 'leafmint/client';

const [addresses, key, count, seconds, path] = process.argv.slice(2);
const client = new LeafmintClient({ addresses: addresses.split(',') });
const STEPS = 100;

async function draw(source, file) {
  const ids = new BigInt64Array(Number(count));
  for (let index = 0; index < ids.length; index++) {
    ids[index] = source.tryNext() ?? (await source.next());
    // Paced, so that the drawing lasts through whatever the test does to the servers.
    if (index % (ids.length / STEPS) === 0) await sleep((seconds * 1_000) / STEPS);
    else if (index % 1_000 === 0) await yieldToEventLoop();
  }
  writeFileSync(file, ids);
}

await Promise.all([draw(client.segment(key), `${path}.segment`), draw(client.snowflake(), `${path}.snowflake`)]);
await client.close();
