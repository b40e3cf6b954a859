import { afterAll, beforeAll } from 'vitest';
import { openRedis } from '../../server/stores/redis/open.js';
import { storeContract } from '../contracts/store.js';
import { type RedisServer, startRedis } from '../support/redis.js';

let server: RedisServer;
let databases = 0;

beforeAll(async () => {
  server = await startRedis({ args: ['--databases', '100'] });
});
afterAll(() => server?.kill());

storeContract(
  async () => {
    const url = `${server.url}/${databases++}`;
    return () => openRedis({ url, witnessed: false });
  },
  { slots: false },
);
