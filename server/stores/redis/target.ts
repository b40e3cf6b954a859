import type { RedisOptions } from 'ioredis';
import type { StoreAddress } from '../kind.js';
import { parseStoreUrl, type StoreUrl, type UrlForm } from '../store-url.js';
import { type Tls, tlsOf, tlsOptions } from '../url-tls.js';

/** A sentinel that is silent for this long is passed over. */
const SENTINEL_PATIENCE_MS = 1_000;

const DIRECT: UrlForm = {
  product: 'Redis',
  scheme: /^rediss?$/,
  defaultPort: 6379,
  path: /^\d*$/,
  example: 'redis://user:password@host:6379/0',
};

const BY_SENTINEL: UrlForm = {
  product: 'Redis Sentinel',
  scheme: /^rediss?\+sentinel$/,
  defaultPort: 26379,
  severalServers: true,
  path: /^[^/]+(\/\d*)?$/,
  example: 'redis+sentinel://user:password@host:26379,host:26379/primary-name/0',
};

export interface Target extends Pick<StoreUrl, 'user' | 'password'> {
  readonly label: string;
  readonly place: string;
  readonly database: number;
  readonly tls: Tls | undefined;
  readonly bySentinel: boolean;
  /** How the driver finds the server. */
  readonly route: RedisOptions;
}

export function targetOf({ url: text, tlsCa }: StoreAddress): Target {
  const bySentinel = /^\s*\w+\+/.test(text);
  const url = parseStoreUrl(text, bySentinel ? BY_SENTINEL : DIRECT);
  const { scheme, servers, user, password, path, parameters, place } = url;
  const tls = tlsOf(parameters, tlsCa, scheme.startsWith('rediss'));
  const route = bySentinel ? sentinelRoute(url, tls) : { ...servers[0], tls: tls && tlsOptions(tls, servers[0].host) };
  parameters.finish();
  const database = Number(bySentinel ? (path.split('/')[1] ?? 0) : path);
  return {
    label: `Redis at ${place}`,
    place: `${scheme}://${place}`,
    user,
    password,
    database,
    tls,
    bySentinel,
    route,
  };
}

/** The sentinels are asked afresh for each connection, and a connection to a demoted server is soon given up. */
function sentinelRoute({ servers, path, parameters }: StoreUrl, tls: Tls | undefined): RedisOptions {
  return {
    sentinels: [...servers],
    name: path.split('/')[0],
    sentinelUsername: parameters.take('sentinelusername', 'sentineluser'),
    sentinelPassword: parameters.take('sentinelpassword'),
    sentinelRetryStrategy: () => null,
    sentinelCommandTimeout: SENTINEL_PATIENCE_MS,
    connectTimeout: SENTINEL_PATIENCE_MS,
    updateSentinels: false,
    ...(tls && { enableTLSForSentinelMode: true, tls: tlsOptions(tls), sentinelTLS: tlsOptions(tls) }),
  };
}
