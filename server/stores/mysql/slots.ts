import { format } from 'mysql2';
import {
  type ListedSlot,
  renewedLately,
  type Slot,
  type SlotState,
  type SlotStore,
} from '../../ids/snowflake/slot-store.js';
import type { Database, Row } from './database.js';

// UTC_TIMESTAMP, since a local time is ambiguous for an hour each autumn.
const NOW_MS = `TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000`;

/** Worker IDs as rows of `leafmint_slots`. */
export class MysqlSlots implements SlotStore {
  constructor(private readonly database: Database) {}

  async now(): Promise<number> {
    const [row] = await this.database.query(`SELECT ${NOW_MS} AS now_ms`);
    return Number(row?.now_ms);
  }

  async list(): Promise<ListedSlot[]> {
    const rows = await this.database.query(`SELECT *, ${NOW_MS} AS now_ms FROM leafmint_slots ORDER BY id`);
    return rows.map((row) => {
      const slot = slotOf(row);
      return { ...slot, alive: renewedLately(slot, Number(row.now_ms)) };
    });
  }

  async read(id: number): Promise<Slot | undefined> {
    const [row] = await this.database.query('SELECT * FROM leafmint_slots WHERE id = ?', [id]);
    return row && slotOf(row);
  }

  growTo(id: number): Promise<void> {
    return this.database.use(async (session) => {
      const [row] = await session.query('SELECT COALESCE(MAX(id) + 1, 0) AS next_id FROM leafmint_slots');
      const nextId = Number(row?.next_id);
      if (nextId > id) return;
      const rows = Array.from({ length: id + 1 - nextId }, (_, offset) => [nextId + offset]);
      await session.checkWritable();
      await session.commit('INSERT INTO leafmint_slots (id) VALUES ? ON DUPLICATE KEY UPDATE id = id', [rows]);
    });
  }

  /** The holder is compared too: after a restore, a version can come round again under another one. */
  async swap(seen: Slot, next: SlotState): Promise<boolean> {
    const statement = format(
      `UPDATE leafmint_slots SET version = version + 1, holder = ?, name = ?, from_ms = ?, until_ms = ?, renewed_ms = ?
       WHERE id = ? AND version = ? AND holder = ?`,
      [next.holder, next.name, next.fromMs, next.untilMs, next.renewedMs, seen.id, seen.version, seen.holder],
    );
    const { affectedRows } = await this.database.use((session) => session.update(statement));
    return affectedRows === 1;
  }
}

function slotOf(row: Row): Slot {
  return {
    id: row.id,
    version: Number(row.version),
    holder: row.holder,
    name: row.name,
    fromMs: Number(row.from_ms),
    untilMs: Number(row.until_ms),
    renewedMs: Number(row.renewed_ms),
  };
}
