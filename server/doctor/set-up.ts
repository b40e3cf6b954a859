import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { StoreSettings } from '../app/store-settings.js';
import { EMBEDDED_FILE } from '../stores/names.js';

/** Whether a node has opened the counter store before, so that opening it again creates nothing. */
export async function isSetUp({ counters, dataDir }: StoreSettings): Promise<boolean> {
  if (counters?.kind === 'mysql') return (await import('../stores/mysql/checks.js')).isMysqlSetUp(counters);
  if (counters?.kind === 'redis') return (await import('../stores/redis/checks.js')).isRedisSetUp(counters);
  return hasEmbeddedStore(dataDir);
}

export function hasEmbeddedStore(dataDir: string): boolean {
  return existsSync(join(dataDir, EMBEDDED_FILE));
}
