import { LeafmintError } from '../../core/errors.js';
import type { CounterStore, KeyChanges, KeyRecord } from '../../server/ids/segment/key.js';
import type { Mark, Witness } from '../../server/ids/segment/witness.js';
import type { ListedSlot, Slot, SlotState, SlotStore } from '../../server/ids/snowflake/slot-store.js';
import { renewedLately, UNUSED_SLOT } from '../../server/ids/snowflake/slot-store.js';

// Each call takes effect at once, in one step. Delays and failures are the network's business.

export class MemoryCounters implements CounterStore {
  rows = new Map<string, KeyRecord>();
  private changes = 0;

  async read(names: readonly string[]): Promise<KeyRecord[]> {
    return names.flatMap((name) => this.rows.get(name) ?? []);
  }

  async list(after: string, limit: number): Promise<KeyRecord[]> {
    const names = [...this.rows.keys()].filter((name) => name > after);
    return this.read(names.sort().slice(0, limit));
  }

  async create(key: KeyRecord): Promise<boolean> {
    if (this.rows.has(key.name)) return false;
    this.rows.set(key.name, key);
    this.changes++;
    return true;
  }

  async update(name: string, changes: KeyChanges): Promise<boolean> {
    const row = this.rows.get(name);
    if (!row) return false;
    const given = Object.entries(changes).filter(([, value]) => value !== undefined);
    this.rows.set(name, { ...row, ...Object.fromEntries(given) });
    this.changes++;
    return true;
  }

  async claim(name: string, count: number): Promise<bigint | undefined> {
    const row = this.rows.get(name);
    if (!row || row.assigned < 0n || row.assigned + BigInt(count) > row.max) return undefined;
    this.setCounter(name, row.assigned + BigInt(count));
    return row.assigned + 1n;
  }

  async raise(name: string, to: bigint): Promise<void> {
    if (to > (this.rows.get(name)?.assigned ?? to)) this.setCounter(name, to);
  }

  async revision(): Promise<string> {
    return String(this.changes);
  }

  /** As an edit by hand does, this leaves the revision alone. */
  setCounter(name: string, assigned: bigint): void {
    const row = this.rows.get(name);
    if (row) this.rows.set(name, { ...row, assigned });
  }

  /** Returns a function that takes every row back to now, as a restore or a failover of MySQL does. */
  backUp(): () => void {
    const rows = new Map(this.rows);
    return () => {
      this.rows = new Map(rows);
      this.changes++;
    };
  }

  /** Loses one key without a trace, as Redis does when it evicts. */
  evict(name: string): void {
    this.rows.delete(name);
  }
}

export class MemoryWitness implements Witness {
  readonly marks = new Map<string, Mark>();

  async read(name: string): Promise<Mark | undefined> {
    return this.marks.get(name);
  }

  async swap(name: string, seen: Mark | undefined, next: Pick<Mark, 'value' | 'form'>): Promise<boolean> {
    const mark = this.marks.get(name);
    if (mark?.version !== seen?.version) return false;
    this.marks.set(name, { ...next, version: (mark?.version ?? -1) + 1, priorityAsked: mark?.priorityAsked ?? false });
    return true;
  }

  async askPriority(name: string): Promise<boolean> {
    const mark = this.marks.get(name);
    if (mark) this.marks.set(name, { ...mark, priorityAsked: true });
    return mark?.priorityAsked === false;
  }

  async endPriority(name: string): Promise<void> {
    const mark = this.marks.get(name);
    if (mark) this.marks.set(name, { ...mark, priorityAsked: false });
  }
}

export class MemorySlots implements SlotStore {
  slots: Slot[] = [];
  notBeforeMs = 0;
  wiped = false;
  /** No version is used twice, so a write that was prepared before a wipe fails after it. */
  private writes = 0;

  constructor(private readonly nowMs: () => number) {}

  async now(): Promise<number> {
    return Math.floor(this.nowMs());
  }

  async list(): Promise<ListedSlot[]> {
    return this.slots.map((slot) => ({ ...slot, alive: renewedLately(slot, this.nowMs()) }));
  }

  async read(id: number): Promise<Slot | undefined> {
    return this.slots[id];
  }

  async growTo(id: number): Promise<void> {
    while (this.slots.length <= id) this.slots.push({ ...UNUSED_SLOT, id: this.slots.length, version: this.writes++ });
  }

  async swap({ id, version }: Slot, next: SlotState): Promise<boolean> {
    if (this.slots[id]?.version !== version) return false;
    this.slots[id] = { ...next, id, version: this.writes++ };
    return true;
  }

  async notBefore(): Promise<number> {
    if (this.wiped) throw new LeafmintError('FAILED_PRECONDITION', 'the store was wiped');
    return this.notBeforeMs;
  }

  wipe(): void {
    this.slots = [];
    this.wiped = true;
  }

  reseed(holdBackMs: number): void {
    this.notBeforeMs = Math.floor(this.nowMs()) + holdBackMs;
    this.wiped = false;
  }
}
