import { counterStoreContract } from '../contracts/counter-store.js';
import { slotStoreContract } from '../contracts/slot-store.js';
import { MemoryCounters, MemorySlots } from './memory-stores.js';

counterStoreContract(async () => {
  const store = new MemoryCounters();
  return [store, store];
});

slotStoreContract(async () => {
  const store = new MemorySlots(Date.now);
  return [store, store];
});
