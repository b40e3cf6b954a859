import type { Store } from '../../fleet/store.js';
import type { Role, StoreAddress } from '../kind.js';
import { poolOf } from './connections.js';
import { RedisCounters } from './counters.js';
import { checkRole, findHazards, infoOf } from './durability.js';
import { RedisRegisters } from './registers.js';
import { targetOf } from './target.js';

/** One database of a Redis server. */
export function openRedis(address: StoreAddress, role: Role): Store {
  const target = targetOf(address);
  const { label, place, bySentinel } = target;
  const pool = poolOf(target);
  return {
    label,
    place,
    local: false,
    registers: new RedisRegisters(pool),
    counters: role === 'first' ? new RedisCounters(pool, (redis) => checkRole(redis, label)) : undefined,
    prepare: async () => {}, // Redis makes a key when it is first written.
    async now() {
      const [seconds, microseconds] = await pool.use((redis) => redis.time());
      return Number(seconds) * 1_000 + Math.floor(Number(microseconds) / 1_000);
    },
    serverId: async () => `redis ${await pool.use((redis) => infoOf(redis, 'run_id'))}`,
    hazards: () => pool.use((redis) => findHazards(redis, bySentinel)),
    close: async () => pool.close(),
  };
}
