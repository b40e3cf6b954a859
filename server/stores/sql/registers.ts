import { MAX_NAMES_PER_READ, type NamePage, type Register, type Registers } from '../../fleet/registers.js';

/** What each dialect does in its own way. */
export interface FactsTable {
  literal(text: string): string;
  /** No rows if the table was never made. */
  select(sql: string): Promise<Record<string, string>[]>;
  /** False if the row is there already. */
  insert(name: string, value: string): Promise<boolean>;
  /** False unless the row held exactly `seen`. */
  replace(name: string, seen: string, value: string): Promise<boolean>;
}

/** Registers as rows of `leafmint_facts`. */
export class SqlRegisters implements Registers {
  constructor(private readonly table: FactsTable) {}

  async read(names: readonly string[]): Promise<Map<string, Register>> {
    if (names.length === 0) return new Map();
    const { literal, select } = this.table;
    const rows = await select(`SELECT name, value FROM leafmint_facts WHERE name IN (${names.map(literal).join()})`);
    // MySQL ignores trailing spaces.
    const wanted = new Set(names);
    return new Map(rows.flatMap(({ name = '', value = '' }) => (wanted.has(name) ? [[name, { value }]] : [])));
  }

  async list(folder: string, cursor: string): Promise<NamePage> {
    const { literal, select } = this.table;
    // "0" is the character after "/".
    const within = `name > ${literal(`${folder}/${cursor}`)} AND name < ${literal(`${folder}0`)}`;
    const rows = await select(
      `SELECT name FROM leafmint_facts WHERE ${within} ORDER BY name LIMIT ${MAX_NAMES_PER_READ}`,
    );
    const names = rows.map(({ name = '' }) => name.slice(folder.length + 1));
    return { names, next: names.length === MAX_NAMES_PER_READ ? names.at(-1) : undefined };
  }

  async swap(name: string, seen: Register | undefined, value: string): Promise<Register | undefined> {
    const written = await (seen ? this.table.replace(name, seen.value, value) : this.table.insert(name, value));
    return written ? { value } : undefined;
  }
}
