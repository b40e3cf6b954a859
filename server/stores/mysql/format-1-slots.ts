import { format } from 'mysql2';
import type { NamePage, Register, Registers } from '../../fleet/registers.js';
import { type SlotState, WORKERS_FOLDER } from '../../fleet/slots.js';
import type { Database } from './database.js';

/** The table `leafmint_slots`, in which format 1 kept worker IDs, seen as their registers. */
export class Format1Slots implements Registers {
  constructor(private readonly database: Database) {}

  async read(names: readonly string[]): Promise<Map<string, Register>> {
    const rows = await this.database.queryIfPresent('SELECT * FROM leafmint_slots WHERE id IN (?)', [names.map(idOf)]);
    return new Map(
      rows.map(({ id, version, holder, name, from_ms, until_ms, renewed_ms }) => {
        const state: SlotState = { holder, name, fromMs: +from_ms, untilMs: +until_ms, renewedMs: +renewed_ms };
        return [`${WORKERS_FOLDER}/${id}`, { value: JSON.stringify(state), version: Number(version) }];
      }),
    );
  }

  async list(folder: string): Promise<NamePage> {
    if (folder !== WORKERS_FOLDER) return { names: [] };
    return { names: (await this.database.queryIfPresent('SELECT id FROM leafmint_slots')).map(({ id }) => String(id)) };
  }

  /** The holder is compared too: after a restore, a version can come round again under another one. */
  async swap(slot: string, seen: Register | undefined, value: string): Promise<Register | undefined> {
    const { holder, name, fromMs, untilMs, renewedMs }: SlotState = JSON.parse(value);
    const version = (seen?.version ?? 0) + 1;
    const row = { version, holder, name, from_ms: fromMs, until_ms: untilMs, renewed_ms: renewedMs };
    const written = await this.database.use(async (session) => {
      if (!seen) return session.insert('INSERT INTO leafmint_slots SET ?', [{ id: idOf(slot), ...row }]);
      const values = [row, idOf(slot), seen.version, JSON.parse(seen.value).holder];
      const statement = format('UPDATE leafmint_slots SET ? WHERE id = ? AND version = ? AND holder = ?', values);
      return (await session.update(statement)).affectedRows === 1;
    });
    return written ? { value, version } : undefined;
  }
}

function idOf(name: string): number {
  return Number(name.slice(WORKERS_FOLDER.length + 1));
}
