import type { StoreSettings } from '../../app/store-settings.js';
import { type Findings, fail, judgeClock, ok, orOk, warn } from '../../doctor/findings.js';
import { REDIS_FACTS, STORE_ID_FACT } from '../names.js';
import { type RedisTarget, redisConnections } from './connections.js';
import { findHazards } from './durability.js';

const RECONNECT = 'check the URL, the password and the network';

export async function isRedisSetUp(target: RedisTarget): Promise<boolean> {
  const { pool } = redisConnections(target);
  return (await pool.use((redis) => redis.hexists(REDIS_FACTS, STORE_ID_FACT)).finally(() => pool.close())) === 1;
}

/** Says whether the store can be opened. */
export async function checkRedis(findings: Findings, target: RedisTarget, settings: StoreSettings): Promise<boolean> {
  const { label, pool } = redisConnections(target);
  try {
    const reached = await findings.check(
      'redis',
      `${RECONNECT}, and that this user may run EVAL on leafmint:*`,
      async () => {
        await pool.use((redis) => redis.eval('return 1', 1, REDIS_FACTS));
        return ok(`${label} answers, and runs scripts`);
      },
    );
    if (!reached) return false;
    const durable = await findings.check('redis durability', RECONNECT, async () => {
      const problems = (await pool.use(findHazards)).map(({ problem, remedy, witnessCovers }) => {
        if (!witnessCovers) return fail(problem, remedy);
        return settings.zookeeper
          ? warn(`${problem}: the witness heals lost counters, but not lost keys or settings`, remedy)
          : fail(problem, `${remedy}, or add --zookeeper as a witness`);
      });
      return orOk(problems, 'each write is synced to disk, and no key is evicted');
    });
    await findings.check('redis clock', 'allow the command TIME', () =>
      judgeClock(async () => {
        const [seconds, microseconds] = await pool.use((redis) => redis.time());
        return Number(seconds) * 1000 + Number(microseconds) / 1000;
      }, false),
    );
    return durable;
  } finally {
    pool.close();
  }
}
