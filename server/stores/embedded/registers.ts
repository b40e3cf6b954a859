import type { Database } from 'lmdb';
import { MAX_NAMES_PER_READ, type NamePage, type Register, type Registers } from '../../fleet/registers.js';
import { type SlotState, WORKERS_FOLDER } from '../../fleet/slots.js';
import type { Environment } from './environment.js';

const WORKERS = `${WORKERS_FOLDER}/`;

/** Registers in the table `facts`, but for worker IDs, which are in `slots` under their numbers. */
export class EmbeddedRegisters implements Registers {
  constructor(private readonly environment: Environment) {}

  async read(names: readonly string[]): Promise<Map<string, Register>> {
    if (!this.environment.exists) return new Map();
    return this.environment.read(() => {
      this.environment.checkInPlace();
      const values = names.map((name) => [name, this.#get(name)] as const);
      return new Map(values.flatMap(([name, value]) => (value === undefined ? [] : [[name, { value }]])));
    });
  }

  async list(folder: string, cursor: string): Promise<NamePage> {
    if (!this.environment.exists) return { names: [] };
    return this.environment.read(() => {
      if (folder === WORKERS_FOLDER) return { names: Array.from(this.#slots.getKeys(), String) };
      // "0" is the character after "/".
      const range = {
        start: `${folder}/${cursor}`,
        end: `${folder}0`,
        exclusiveStart: true,
        limit: MAX_NAMES_PER_READ,
      };
      const names = Array.from(this.#facts.getKeys(range), (name) => name.slice(folder.length + 1));
      return { names, next: names.length === MAX_NAMES_PER_READ ? names.at(-1) : undefined };
    });
  }

  swap(name: string, seen: Register | undefined, value: string): Promise<Register | undefined> {
    return this.environment.write(() => {
      if (this.#get(name) !== seen?.value) return undefined;
      if (name.startsWith(WORKERS)) this.#slots.putSync(idOf(name), JSON.parse(value));
      else this.#facts.putSync(name, value);
      return { value };
    });
  }

  #get(name: string): string | undefined {
    return name.startsWith(WORKERS) ? JSON.stringify(this.#slots.get(idOf(name))) : this.#facts.get(name);
  }

  get #facts(): Database<string, string> {
    return this.environment.table('facts');
  }

  get #slots(): Database<SlotState, number> {
    return this.environment.table('slots');
  }
}

function idOf(name: string): number {
  return Number(name.slice(WORKERS.length));
}
