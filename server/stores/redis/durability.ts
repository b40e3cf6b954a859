import { type Redis, ReplyError } from 'ioredis';

/** One way in which a Redis could repeat IDs. */
export interface Hazard {
  /** What was found, naming the setting. */
  readonly problem: string;
  readonly remedy: string;
  /** ZooKeeper's witness makes up for it. */
  readonly witnessCovers: boolean;
}

const SETTINGS = [
  { name: 'appendonly', safe: /^yes$/, wanted: 'yes' },
  { name: 'appendfsync', safe: /^always$/, wanted: 'always' },
  { name: 'no-appendfsync-on-rewrite', safe: /^no$/, wanted: 'no' },
  // The volatile policies evict only keys that expire, and ours never do.
  { name: 'maxmemory-policy', safe: /^(noeviction|volatile-.*)$/, wanted: 'noeviction' },
];

/** Everything about this server that could make it forget or evict a write that it acknowledged. */
export async function findHazards(redis: Redis): Promise<Hazard[]> {
  const [ofRole, ofSettings] = await Promise.all([roleHazards(redis), settingHazards(redis)]);
  return [...ofRole, ...ofSettings];
}

/** The hazards that INFO shows. These include all that a witness does not cover. */
export async function roleHazards(redis: Redis): Promise<Hazard[]> {
  const info = await redis.info();
  const field = (name: string) => new RegExp(`^${name}:(\\w+)`, 'm').exec(info)?.[1];
  const hazards: Hazard[] = [];
  if (field('cluster_enabled') === '1') {
    hazards.push({ problem: 'cluster-enabled is yes', remedy: 'use a Redis outside a cluster', witnessCovers: false });
  }
  if (field('role') !== 'master') {
    hazards.push({ problem: 'it is a replica (replicaof)', remedy: 'connect to the primary', witnessCovers: false });
  }
  if (Number(field('connected_slaves')) > 0) {
    const problem = 'it has replicas, which may lack its latest writes when promoted';
    hazards.push({ problem, remedy: 'detach them', witnessCovers: true });
  }
  return hazards;
}

async function settingHazards(redis: Redis): Promise<Hazard[]> {
  try {
    const replies = await Promise.all(SETTINGS.map(({ name }) => redis.config('GET', name) as Promise<string[]>));
    return SETTINGS.flatMap(({ name, safe, wanted }, index) => {
      const value = replies[index]?.[1] ?? 'hidden';
      return safe.test(value)
        ? []
        : { problem: `${name} is ${value}`, remedy: `set ${name} ${wanted}`, witnessCovers: true };
    });
  } catch (error) {
    if (!(error instanceof ReplyError) || !/^(ERR|NOPERM)/.test((error as Error).message)) throw error;
    const problem = 'CONFIG GET is refused, so appendonly and appendfsync are unknown';
    return [{ problem, remedy: 'allow CONFIG GET', witnessCovers: true }];
  }
}
