import { afterAll, beforeAll } from 'vitest';
import { storeContract } from '../contracts/store.js';
import { type RedisServer, startRedis } from '../support/redis.js';

let server: RedisServer;
let databases = 0;

beforeAll(async () => {
  server = await startRedis({ args: ['--databases', '200'] });
});
afterAll(() => server?.kill());

storeContract(async () => ({ url: `${server.url}/${databases++}` }), { counters: true });
