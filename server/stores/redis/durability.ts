import { type Redis, ReplyError } from 'ioredis';
import { LeafmintError } from '../../../core/errors.js';
import type { Hazard } from '../../fleet/store.js';

const SETTINGS = [
  { name: 'appendonly', safe: /^yes$/, wanted: 'yes' },
  { name: 'appendfsync', safe: /^always$/, wanted: 'always' },
  { name: 'no-appendfsync-on-rewrite', safe: /^no$/, wanted: 'no' },
  // The volatile policies evict only keys that expire, and ours never do.
  { name: 'maxmemory-policy', safe: /^(noeviction|volatile-.*)$/, wanted: 'noeviction' },
];

/** Everything about this server that could make it forget or evict a write that it acknowledged. */
export async function findHazards(redis: Redis, bySentinel: boolean): Promise<Hazard[]> {
  const [replicas, ofSettings] = await Promise.all([infoOf(redis, 'connected_slaves'), settingHazards(redis)]);
  if (!(bySentinel || Number(replicas) > 0)) return ofSettings;
  const problem = 'it has replicas, which may lack its latest writes when promoted';
  return [{ problem, remedy: 'detach them', strikesIn: 'failover' }, ...ofSettings];
}

/** Refuses a server that cannot be used at all, with or without a witness. */
export async function checkRole(redis: Redis, label: string): Promise<void> {
  const info = await redis.info();
  const refuse = (reason: string): LeafmintError =>
    new LeafmintError('FAILED_PRECONDITION', `cannot use ${label}, since ${reason}`);
  if (fieldOf(info, 'cluster_enabled') === '1') throw refuse('cluster-enabled is yes: use a Redis outside a cluster');
  if (fieldOf(info, 'redis_mode') === 'sentinel')
    throw refuse('it is a sentinel: start the URL with redis+sentinel://');
  // In a failover the address soon leads to the new primary.
  if (fieldOf(info, 'role') !== 'master')
    throw new LeafmintError('UNAVAILABLE', `${label} is a replica, not the primary`);
}

export async function infoOf(redis: Redis, name: string): Promise<string | undefined> {
  return fieldOf(await redis.info(), name);
}

function fieldOf(info: string, name: string): string | undefined {
  return new RegExp(`^${name}:(\\w+)`, 'm').exec(info)?.[1];
}

async function settingHazards(redis: Redis): Promise<Hazard[]> {
  try {
    const replies = await Promise.all(SETTINGS.map(({ name }) => redis.config('GET', name) as Promise<string[]>));
    return SETTINGS.flatMap(({ name, safe, wanted }, index) => {
      const value = replies[index]?.[1] ?? 'hidden';
      return safe.test(value)
        ? []
        : { problem: `${name} is ${value}`, remedy: `set ${name} ${wanted}`, strikesIn: 'crash' as const };
    });
  } catch (error) {
    if (!(error instanceof ReplyError) || !/^(ERR|NOPERM)/.test((error as Error).message)) throw error;
    const problem = 'CONFIG GET is refused, so appendonly and appendfsync are unknown';
    return [{ problem, remedy: 'allow CONFIG GET', strikesIn: 'crash' as const }];
  }
}
