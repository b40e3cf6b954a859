import type { StoreKind } from '../kind.js';

export const redis: StoreKind = {
  name: 'redis',
  schemes: ['redis', 'rediss'],
  holdsCounters: true,
  flag: { value: 'url', help: 'keep counters in Redis: redis://:password@host:port/0' },
  open: async (address, role) => (await import('./open.js')).openRedis(address, role),
  check: async (findings, address) => (await import('./checks.js')).checkRedis(findings, address),
};
