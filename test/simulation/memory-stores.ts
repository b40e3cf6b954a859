import { MAX_ID } from '../../core/ranges.js';
import type { NamePage, Register, Registers } from '../../server/fleet/registers.js';
import type { Counters, Hazard, Store } from '../../server/fleet/store.js';
import type { KeyChanges, KeyRecord } from '../../server/ids/segment/key.js';

// Each call takes effect at once, in one step. Delays and failures are the network's business.

/** Small, so that a few registers already need several pages. */
const NAMES_PER_PAGE = 4;

export class MemoryCounters implements Counters {
  rows = new Map<string, KeyRecord>();

  async read(names: readonly string[]): Promise<KeyRecord[]> {
    return [...new Set(names)].flatMap((name) => this.rows.get(name) ?? []);
  }

  async list(after: string, limit: number): Promise<KeyRecord[]> {
    const names = [...this.rows.keys()].filter((name) => name > after);
    return this.read(names.sort().slice(0, limit));
  }

  async create(key: KeyRecord): Promise<boolean> {
    if (this.rows.has(key.name)) return false;
    this.rows.set(key.name, key);
    return true;
  }

  async recreate(keys: readonly KeyRecord[]): Promise<void> {
    for (const key of keys) if (!this.rows.has(key.name)) this.rows.set(key.name, key);
  }

  async update({ name, revision }: Pick<KeyRecord, 'name' | 'revision'>, changes: KeyChanges): Promise<boolean> {
    if (this.rows.get(name)?.revision !== revision) return false;
    this.edit(name, Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)));
    return true;
  }

  async claim(name: string, count: number, last = MAX_ID): Promise<bigint | undefined> {
    const row = this.rows.get(name);
    if (!row || row.assigned < 0n || row.assigned + BigInt(count) > (last < row.max ? last : row.max)) return undefined;
    this.edit(name, { assigned: row.assigned + BigInt(count) });
    return row.assigned + 1n;
  }

  async raise(name: string, to: bigint): Promise<void> {
    if (to > (this.rows.get(name)?.assigned ?? to)) this.edit(name, { assigned: to });
  }

  /** Made of the settings themselves, as MySQL's is, so that edits by hand and restores show in it. */
  async changeToken(): Promise<string> {
    let token = '';
    for (const { assigned: _assigned, kind, ...settings } of this.rows.values()) {
      token += `${Object.values(settings)} ${Object.values(kind)};`;
    }
    return token;
  }

  /** An edit by hand: it checks nothing, and leaves the revision alone. */
  edit(name: string, parts: Partial<KeyRecord>): void {
    const row = this.rows.get(name);
    if (row) this.rows.set(name, { ...row, ...parts });
  }
}

export class MemoryRegisters implements Registers {
  entries = new Map<string, Register>();

  /** ZooKeeper compares versions, which a restore takes back with the rest. Other stores compare values. */
  constructor(private readonly compares: keyof Register = 'value') {}

  async read(names: readonly string[]): Promise<Map<string, Register>> {
    const found = new Map<string, Register>();
    for (const name of names) if (this.entries.has(name)) found.set(name, this.entries.get(name));
    return found;
  }

  async list(folder: string, cursor: string): Promise<NamePage> {
    const later = [...this.entries.keys()].filter(
      (name) => name.startsWith(`${folder}/`) && name > `${folder}/${cursor}`,
    );
    const names = later
      .sort()
      .slice(0, NAMES_PER_PAGE)
      .map((name) => name.slice(folder.length + 1));
    return { names, next: later.length > NAMES_PER_PAGE ? names.at(-1) : undefined };
  }

  async swap(name: string, seen: Register | undefined, value: string): Promise<Register | undefined> {
    return this.entries.get(name)?.[this.compares] === seen?.[this.compares] ? this.put(name, value) : undefined;
  }

  put(name: string, value: string): Register {
    const version = (this.entries.get(name)?.version ?? -1) + 1;
    const register = this.compares === 'version' ? { value, version } : { value };
    this.entries.set(name, register);
    return register;
  }
}

/** All that a store held at one moment. */
export interface Backup {
  readonly rows: ReadonlyMap<string, KeyRecord>;
  readonly entries: ReadonlyMap<string, Register>;
}

export class MemoryStore implements Store {
  readonly place: string;
  readonly local = false;
  readonly counters = new MemoryCounters();
  readonly registers: MemoryRegisters;

  constructor(
    readonly label: string,
    private readonly nowMs: () => number = Date.now,
    compares?: keyof Register,
  ) {
    this.place = `memory://${label}`;
    this.registers = new MemoryRegisters(compares);
  }

  async prepare(): Promise<void> {}

  async now(): Promise<number> {
    return Math.floor(this.nowMs());
  }

  async serverId(): Promise<string> {
    return this.place;
  }

  async hazards(): Promise<Hazard[]> {
    return [];
  }

  async close(): Promise<void> {}

  backUp(): Backup {
    return { rows: new Map(this.counters.rows), entries: new Map(this.registers.entries) };
  }

  /** The backup may be another store's, which makes this one a copy. */
  restore({ rows, entries }: Backup): void {
    this.counters.rows = new Map(rows);
    this.registers.entries = new Map(entries);
  }

  wipe(): void {
    this.restore({ rows: new Map(), entries: new Map() });
  }
}
