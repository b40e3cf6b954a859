/** Who holds a worker ID, and for what time. All times are milliseconds since 1970. */
export interface SlotState {
  /** A random token of the holding process, or '' when nobody holds the slot. */
  readonly holder: string;
  /** The address of the last holder, for people to read and for a restarted node to find its slot again. */
  readonly name: string;
  /** The holder may stamp IDs with the times from `fromMs` up to, but not including, `untilMs`. */
  readonly fromMs: number;
  readonly untilMs: number;
  /** When this state was written, by the store's clock. */
  readonly renewedMs: number;
}

export const UNUSED_SLOT: SlotState = { holder: '', name: '', fromMs: 0, untilMs: 0, renewedMs: 0 };

/** One worker ID. */
export interface Slot extends SlotState {
  readonly id: number;
  /** Changes with every write. */
  readonly version: number;
}

export interface ListedSlot extends Slot {
  /** The holder seems to be running. This only avoids contention: safety never rests on it. */
  readonly alive: boolean;
}

const ALIVE_FOR_MS = 10_000;

/** Liveness, for a store that has no sessions. */
export function renewedLately(slot: SlotState, storeMs: number): boolean {
  return slot.holder !== '' && storeMs - slot.renewedMs < ALIVE_FOR_MS;
}

/** Worker IDs, numbered from 0 and never deleted. Writes and failures behave as in `CounterStore`. */
export interface SlotStore {
  /** The store's own clock. */
  now(): Promise<number>;
  /** Every slot, by rising ID. */
  list(): Promise<ListedSlot[]>;
  read(id: number): Promise<Slot | undefined>;
  /** Adds unused slots until there is one with an ID of at least `id`. Racing callers may add a few more. */
  growTo(id: number): Promise<void>;
  /** Compare-and-set: writes the slot only if it is still `seen`. */
  swap(seen: Slot, next: SlotState): Promise<boolean>;
}
