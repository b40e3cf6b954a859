import type { StoreKind } from '../kind.js';

export const zookeeper: StoreKind = {
  name: 'zookeeper',
  schemes: ['zookeeper'],
  holdsCounters: false,
  flag: {
    value: 'hosts',
    help: 'take ZooKeeper as the witness, or alone for Snowflake IDs only: host:port,host:port/root',
    authHelp: "digest credentials, which also restrict Leafmint's nodes",
  },
  open: async (address) => (await import('./open.js')).openZooKeeper(address),
  check: async (findings, address) => (await import('./checks.js')).checkZooKeeper(findings, address),
};
