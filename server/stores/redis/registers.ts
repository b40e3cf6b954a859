import type { Redis } from 'ioredis';
import { KEYS_FOLDER } from '../../fleet/marks.js';
import { MAX_NAMES_PER_READ, type NamePage, type Register, type Registers } from '../../fleet/registers.js';
import type { Pool } from '../pool.js';
import { SWAP } from './scripts.js';

/** One hash holds the fleet's record and every key's mark, so that Redis cannot evict one without the other. */
export const REGISTERS = 'leafmint:facts';

export class RedisRegisters implements Registers {
  constructor(private readonly pool: Pool<Redis>) {}

  async read(names: readonly string[]): Promise<Map<string, Register>> {
    if (names.length === 0) return new Map();
    const values = await this.pool.use((redis) => redis.hmget(REGISTERS, ...names));
    return new Map(
      names.flatMap((name, at) => (typeof values[at] === 'string' ? [[name, { value: values[at] }]] : [])),
    );
  }

  async list(folder: string, cursor: string): Promise<NamePage> {
    const prefix = `${folder}/`;
    if (folder !== KEYS_FOLDER) return { names: await this.pool.use((redis) => redis.smembers(indexOf(folder))) };
    const [next, entries] = await this.pool.use((redis) =>
      redis.hscan(REGISTERS, cursor || '0', 'MATCH', `${prefix}*`, 'COUNT', MAX_NAMES_PER_READ),
    );
    const names = entries.filter((_, at) => at % 2 === 0).map((name) => name.slice(prefix.length));
    return { names, next: next === '0' ? undefined : next };
  }

  async swap(name: string, seen: Register | undefined, value: string): Promise<Register | undefined> {
    const args = seen ? [name, value, seen.value] : [name, value];
    const folder = name.slice(0, Math.max(0, name.indexOf('/')));
    const keys = folder && folder !== KEYS_FOLDER ? [REGISTERS, indexOf(folder)] : [REGISTERS];
    return (await this.pool.use((redis) => redis.eval(SWAP, keys.length, ...keys, ...args))) ? { value } : undefined;
  }
}

/** The set of a small folder's names, so that listing it need not scan every key's mark. */
function indexOf(folder: string): string {
  return `leafmint:folder:${folder}`;
}
