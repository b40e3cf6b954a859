import { isIP } from 'node:net';
import { Redis, ReplyError } from 'ioredis';
import { LeafmintError } from '../../../core/errors.js';
import { driverError } from '../driver-error.js';
import type { StoreAddress } from '../kind.js';
import { type Link, Pool } from '../pool.js';
import { parseStoreUrl, type StoreUrl } from '../store-url.js';

// Redis syncs once for all the writes that arrive together, so more connections mean more claims for each sync.
const POOL_SIZE = 16;

const PASSING_REPLY = /^(LOADING|BUSY|OOM|MISCONF|READONLY|NOREPLICAS|MASTERDOWN|TRYAGAIN|ERR max number of clients)/;

export interface RedisConnections {
  readonly label: string;
  readonly place: string;
  readonly pool: Pool<Redis>;
}

/** Connections made on demand. Each must pass `check` before its first use. */
export function redisConnections(
  { url: text, tlsCa }: StoreAddress,
  check: (redis: Redis, label: string) => Promise<void> = async () => {},
): RedisConnections {
  const url = parseStoreUrl(text, {
    product: 'Redis',
    schemes: ['redis', 'rediss'],
    defaultPort: 6379,
    path: /^\d*$/,
    example: 'redis://user:password@host:6379/0',
  });
  if (url.parameters.size > 0) throw new LeafmintError('INVALID_ARGUMENT', 'a Redis URL takes no parameters');
  const label = `Redis at ${url.place}`;
  const isLasting = (error: unknown) => error instanceof ReplyError && !PASSING_REPLY.test((error as Error).message);
  const pool = new Pool<Redis>({
    label,
    size: POOL_SIZE,
    connect: (onLost) => connect(url, tlsCa, (redis) => check(redis, label), onLost),
    explain: (error) => driverError(label, error, isLasting(error) ? 'lasting' : 'passing'),
  });
  return { label, place: `${url.scheme}://${url.place}`, pool };
}

function connect(
  { scheme, host, port, user, password, path }: StoreUrl,
  ca: string | undefined,
  check: (redis: Redis) => Promise<void>,
  onLost: () => void,
): Link<Redis> {
  // A client lives for one connection: it never reconnects, so it never resends or skips the check.
  const redis = new Redis({
    host,
    port,
    tls: scheme === 'rediss' || ca !== undefined ? { ca, servername: isIP(host) ? undefined : host } : undefined,
    protocol: 2,
    lazyConnect: true,
    retryStrategy: null,
    autoResendUnfulfilledCommands: false,
    enableOfflineQueue: false,
    enableReadyCheck: false,
    disableClientInfo: true,
    disconnectTimeout: 0,
  });
  redis.on('end', onLost);

  async function setUp(): Promise<Redis> {
    // The reason for a failure comes only as an event.
    await new Promise((resolve, reject) => redis.on('error', reject).connect().then(resolve, reject));
    // Done here because the client itself carries on, in database 0, when SELECT fails.
    if (user) await redis.auth(user, password);
    else if (password) await redis.auth(password);
    if (Number(path) !== 0) await redis.select(path);
    await check(redis);
    return redis;
  }
  return { ready: setUp(), destroy: () => redis.disconnect() };
}
