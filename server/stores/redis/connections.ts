import { Redis, ReplyError } from 'ioredis';
import type { LeafmintError } from '../../../core/errors.js';
import { driverError } from '../driver-error.js';
import { type Link, Pool } from '../pool.js';
import { checkRole } from './durability.js';
import type { Target } from './target.js';

// Redis syncs once for all the writes that arrive together, so more connections mean more claims for each sync.
const POOL_SIZE = 16;

/** As an ACL rule. */
const NEEDED_RIGHTS = '~leafmint:* +@read +@write +eval +select +time +info +config|get';

// Before Redis 7, the word stands in the middle of a script's error.
const PASSING_REPLY =
  /(^|-)(LOADING|BUSY|OOM|MISCONF|READONLY|NOREPLICAS|MASTERDOWN|TRYAGAIN|UNBLOCKED|ERR max number of clients)/;

/** Connections made on demand, each to a server that is a primary at the time. */
export function poolOf(target: Target): Pool<Redis> {
  return new Pool<Redis>({
    label: target.label,
    size: POOL_SIZE,
    connect: (onLost) => connect(target, onLost),
    explain: (error) => explain(target.label, error as Error),
  });
}

function explain(label: string, error: Error): LeafmintError {
  const { message = '' } = error;
  const lasting = (reason: string): LeafmintError => driverError(label, new Error(reason), 'lasting');
  if (/^NOPERM|unknown command/.test(message)) {
    return lasting(`${message.replace(/, with args.*/s, '')}; its user needs ${NEEDED_RIGHTS}`);
  }
  if (/^All sentinels/.test(message)) {
    if (/NOAUTH|WRONGPASS/.test(message)) return lasting('the sentinels refuse us: give ?sentinelPassword= in the URL');
    const reason = message.replace(/^All sentinels are unreachable\.?/, 'no sentinel names a primary of that name.');
    return driverError(label, new Error(reason), 'passing');
  }
  return driverError(label, error, error instanceof ReplyError && !PASSING_REPLY.test(message) ? 'lasting' : 'passing');
}

function connect({ label, user, password, database, route }: Target, onLost: () => void): Link<Redis> {
  // A client lives for one connection: it never reconnects, so it never resends or skips the check.
  const redis = new Redis({
    ...route,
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
    if (database !== 0) await redis.select(database);
    await checkRole(redis, label);
    return redis;
  }
  return { ready: setUp(), destroy: () => redis.disconnect() };
}
