import type { Redis } from 'ioredis';
import { LeafmintError } from '../../../core/errors.js';
import { identify } from '../format.js';
import { REDIS_FACTS } from '../names.js';
import type { Pool } from '../pool.js';
import type { Facts, Store } from '../store.js';
import { type RedisTarget, redisConnections } from './connections.js';
import { RedisCounters } from './counters.js';
import { findHazards, type Hazard, roleHazards } from './durability.js';
import { SETTLE } from './scripts.js';

export interface RedisOptions extends RedisTarget {
  /** ZooKeeper witnesses every claim, so a Redis that forgets writes does no harm. */
  readonly witnessed: boolean;
}

/** Opens a Redis database as a store of counters. It keeps no worker IDs. */
export async function openRedis({ witnessed, ...target }: RedisOptions): Promise<Store> {
  const check = witnessed ? checkRole : checkDurable;
  const { label, pool } = redisConnections(target, check);
  const facts = factsIn(pool);
  try {
    const counters = new RedisCounters(pool, (redis) => check(redis, label));
    return { id: await identify(facts, label), label, counters, facts, close: async () => pool.close() };
  } catch (error) {
    pool.close();
    throw error;
  }
}

async function checkRole(redis: Redis, label: string): Promise<void> {
  refuseUncovered(await roleHazards(redis), label);
}

async function checkDurable(redis: Redis, label: string): Promise<void> {
  const hazards = await findHazards(redis);
  refuseUncovered(hazards, label);
  if (hazards.length === 0) return;
  const problems = hazards.map(({ problem }) => problem).join(', and ');
  const remedies = hazards.map(({ remedy }) => remedy).join(' and ');
  throw new LeafmintError(
    'FAILED_PRECONDITION',
    `${label} could repeat IDs, since ${problems}: ${remedies}, or add --zookeeper as a witness`,
  );
}

function refuseUncovered(hazards: Hazard[], label: string): void {
  const hazard = hazards.find(({ witnessCovers }) => !witnessCovers);
  if (hazard)
    throw new LeafmintError('FAILED_PRECONDITION', `cannot use ${label}, since ${hazard.problem}: ${hazard.remedy}`);
}

function factsIn(pool: Pool<Redis>): Facts {
  return {
    get: async (name) => (await pool.use((redis) => redis.hget(REDIS_FACTS, name))) ?? undefined,
    settle: async (name, value) => String(await pool.use((redis) => redis.eval(SETTLE, 1, REDIS_FACTS, name, value))),
    put: async (name, value) => void (await pool.use((redis) => redis.hset(REDIS_FACTS, name, value))),
  };
}
