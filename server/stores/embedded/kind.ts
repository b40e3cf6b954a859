import type { StoreKind } from '../kind.js';

export const embedded: StoreKind = {
  name: 'embedded',
  schemes: ['file'],
  holdsCounters: true,
  open: async (address, role) => (await import('./open.js')).openEmbedded(address, role),
  check: async (findings, address) => (await import('./checks.js')).checkEmbedded(findings, address),
};
