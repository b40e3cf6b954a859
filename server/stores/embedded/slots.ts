import { uptime } from 'node:os';
import type { Database } from 'lmdb';
import {
  type ListedSlot,
  renewedLately,
  type Slot,
  type SlotState,
  type SlotStore,
  UNUSED_SLOT,
} from '../../ids/snowflake/slot-store.js';
import type { Environment } from './environment.js';

/** Worker IDs for the processes of one host. An ID below the highest that has no record is unused. */
export class EmbeddedSlots implements SlotStore {
  readonly #slots: Database<Slot, number>;
  readonly #bootMs = Date.now() - uptime() * 1_000;

  constructor(private readonly environment: Environment) {
    this.#slots = environment.table('slots');
  }

  /** Counted from the host's uptime, which follows a suspend, unlike the monotonic clock, but not a clock step. */
  async now(): Promise<number> {
    return Math.round(this.#bootMs + uptime() * 1_000);
  }

  async list(): Promise<ListedSlot[]> {
    const nowMs = await this.now();
    const slots = await this.environment.read(() => Array.from({ length: this.#count() }, (_, id) => this.#get(id)));
    return slots.map((slot) => ({ ...slot, alive: renewedLately(slot, nowMs) }));
  }

  read(id: number): Promise<Slot | undefined> {
    return this.environment.read(() => (id < this.#count() ? this.#get(id) : undefined));
  }

  growTo(id: number): Promise<void> {
    return this.environment.write(() => {
      if (id >= this.#count()) this.#slots.putSync(id, this.#get(id));
    });
  }

  swap({ id, version }: Slot, { holder, name, fromMs, untilMs, renewedMs }: SlotState): Promise<boolean> {
    return this.environment.write(() => {
      if (id >= this.#count() || this.#get(id).version !== version) return false;
      this.#slots.putSync(id, { id, version: version + 1, holder, name, fromMs, untilMs, renewedMs });
      return true;
    });
  }

  #count(): number {
    const [highest = -1] = this.#slots.getKeys({ reverse: true, limit: 1 });
    return highest + 1;
  }

  #get(id: number): Slot {
    return this.#slots.get(id) ?? { ...UNUSED_SLOT, id, version: 0 };
  }
}
