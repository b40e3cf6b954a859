import { LeafmintError } from '../../core/errors.js';

/** A value as it was read, which is what a compare-and-set is held against. */
export interface Register {
  readonly value: string;
  /** For a store that compares versions rather than values. */
  readonly version?: number;
}

export interface NamePage {
  /** Without the folder. */
  readonly names: string[];
  /** The cursor of the next page, if there may be one. */
  readonly next?: string | undefined;
}

/**
 * Small named texts. A name is `NAME` or `FOLDER/NAME`, of at most 190 characters, and is matched exactly.
 * A store that was never prepared reads as having none. Writes and failures behave as `Store` says.
 */
export interface Registers {
  /** Those among `names` (up to 1,000) that exist. */
  read(names: readonly string[]): Promise<Map<string, Register>>;
  /** A page of a folder's names, in any order. `cursor` is '' for the first. A name may show twice, or read as absent. */
  list(folder: string, cursor: string): Promise<NamePage>;
  /** Compare-and-set: writes `value` only if the register is still as `seen`, and returns it as it then is. */
  swap(name: string, seen: Register | undefined, value: string): Promise<Register | undefined>;
}

export const MAX_NAMES_PER_READ = 1_000;
const MAX_RACES = 20;

export async function readOne(registers: Registers, name: string): Promise<Register | undefined> {
  return (await registers.read([name])).get(name);
}

/** The names within a folder, in parts that one read can take. */
export async function* namesIn(registers: Registers, folder: string): AsyncGenerator<string[]> {
  for (let cursor: string | undefined = ''; cursor !== undefined; ) {
    const { names, next }: NamePage = await registers.list(folder, cursor);
    yield* partsOf(names, MAX_NAMES_PER_READ);
    cursor = next;
  }
}

/** A whole folder, by the names within it. */
export async function readFolder(registers: Registers, folder: string): Promise<Map<string, Register>> {
  const found = new Map<string, Register>();
  for await (const names of namesIn(registers, folder)) {
    for (const [name, register] of await registers.read(names.map((name) => `${folder}/${name}`))) {
      found.set(name.slice(folder.length + 1), register);
    }
  }
  return found;
}

/** Writes what `change` makes of the register's value, unless that is the same, and returns what stands. */
export async function rewrite(
  registers: Registers,
  name: string,
  change: (value: string | undefined) => string,
): Promise<string> {
  for (let race = 0; race < MAX_RACES; race++) {
    const seen = await readOne(registers, name);
    const value = change(seen?.value);
    if (value === seen?.value || (await registers.swap(name, seen, value))) return value;
  }
  throw new LeafmintError('UNAVAILABLE', `others kept writing the register ${name} first`);
}

/** A register's JSON. A damaged one is never taken for an absent one, since that would forget a reservation. */
export function parseRegister<Value>(
  name: string,
  { value }: Register,
  schema: { parse(json: unknown): Value },
): Value {
  try {
    return schema.parse(JSON.parse(value));
  } catch (cause) {
    throw new LeafmintError('FAILED_PRECONDITION', `the register ${name} is damaged: restore its store`, { cause });
  }
}

export function* partsOf<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size);
}
