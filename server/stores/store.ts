import type { CounterStore } from '../ids/segment/counter-store.js';
import type { SlotStore } from '../ids/snowflake/slot-store.js';

/** No call to a store takes longer than this, queueing and connecting included. */
export const STORE_DEADLINE_MS = 3_000;

/** A few named texts that all nodes on a store must agree on. Writes and failures behave as in `CounterStore`. */
export interface Facts {
  get(name: string): Promise<string | undefined>;
  /** Stores `value` unless the fact is already set, and returns what stands. */
  settle(name: string, value: string): Promise<string>;
  /** Overwrites the fact. */
  put(name: string, value: string): Promise<void>;
}

/** An open store of counters. Opening it checks its format version. */
export interface Store {
  /** Equal for all nodes that share the store, and different for any other. */
  readonly id: string;
  /** What and where it is, for people to read. It holds no secret. */
  readonly label: string;
  readonly counters: CounterStore;
  readonly facts: Facts;
  /** Absent when the store cannot keep worker IDs. */
  readonly slots?: SlotStore;
  /** Returns promptly, even when the store does not answer. */
  close(): Promise<void>;
}
