import type { StoreKind } from '../kind.js';

export const mysql: StoreKind = {
  name: 'mysql',
  schemes: ['mysql', 'mariadb'],
  holdsCounters: true,
  flag: { value: 'url', help: 'keep counters in MySQL: mysql://user:password@host:port/db' },
  open: async (address, role) => (await import('./open.js')).openMysql(address, role),
  check: async (...what) => (await import('./checks.js')).checkMysql(...what),
};
