import type { StoreKind } from '../kind.js';

export const postgres: StoreKind = {
  name: 'postgres',
  schemes: ['postgres', 'postgresql'],
  holdsCounters: true,
  flag: { value: 'url', help: 'keep counters in PostgreSQL: postgres://user:password@host:port/db' },
  open: async (address, role) => (await import('./open.js')).openPostgres(address, role),
  check: async (...what) => (await import('./checks.js')).checkPostgres(...what),
};
