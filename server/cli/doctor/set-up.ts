import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { EMBEDDED_FILE } from '../../stores/names.js';
import type { StoreSettings } from '../node/store-settings.js';

/** Whether a node has opened the counter store before, so that opening it again creates nothing. */
export async function isSetUp({ counters, dataDir }: StoreSettings): Promise<boolean> {
  if (counters?.kind === 'mysql') return (await import('./mysql.js')).isMysqlSetUp(counters);
  if (counters?.kind === 'redis') return (await import('./redis.js')).isRedisSetUp(counters);
  return hasEmbeddedStore(dataDir);
}

export function hasEmbeddedStore(dataDir: string): boolean {
  return existsSync(join(dataDir, EMBEDDED_FILE));
}
