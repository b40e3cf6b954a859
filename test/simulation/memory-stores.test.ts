import { describe } from 'vitest';
import { counterStoreContract } from '../contracts/counter-store.js';
import { registersContract } from '../contracts/registers.js';
import { MemoryCounters, MemoryRegisters } from './memory-stores.js';

counterStoreContract(async () => {
  const counters = new MemoryCounters();
  return [counters, counters];
});

describe.each(['value', 'version'] as const)('comparing by %s', (compares) => {
  registersContract(async () => {
    const registers = new MemoryRegisters(compares);
    return [registers, registers];
  });
});
