import { LeafmintError } from '../../core/errors.js';
import { embedded } from './embedded/kind.js';
import type { StoreKind } from './kind.js';
import { mysql } from './mysql/kind.js';
import { postgres } from './postgres/kind.js';
import { redis } from './redis/kind.js';
import { zookeeper } from './zookeeper/kind.js';

export const STORE_KINDS: readonly StoreKind[] = [mysql, postgres, redis, zookeeper, embedded];

/** `what` names the URL in an error, which never repeats it: it may hold a password. */
export function kindOf(url: string, what: string): StoreKind {
  const scheme = /^\s*(?:jdbc:)?(\w+)[+:]/i.exec(url)?.[1]?.toLowerCase() ?? '';
  const kind = STORE_KINDS.find(({ schemes }) => schemes.includes(scheme));
  if (kind) return kind;
  const starts = STORE_KINDS.map(({ schemes }) => `${schemes[0]}://`).join(', ');
  throw new LeafmintError('INVALID_ARGUMENT', `${what} must be a URL that starts with one of ${starts}`);
}
