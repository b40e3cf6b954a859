import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import { LeafmintError } from '../../../core/errors.js';
import { MAX_ID } from '../../../core/ranges.js';
import { quote } from '../../../core/requests.js';
import { fromFields, toFields } from '../../fleet/key-fields.js';
import type { Counters } from '../../fleet/store.js';
import type { KeyChanges, KeyRecord } from '../../ids/segment/key.js';
import type { Pool } from '../pool.js';
import { CLAIM, CREATE, RAISE, RECREATE, UPDATE } from './scripts.js';

/** A sorted set of every name ever created. It gives `list` its order, and remembers a key that has vanished. */
const NAMES = 'leafmint:names';
const CHANGE_TOKEN = 'leafmint:revision';

/** A counter and its settings share one hash, so that neither can be lost without the other. */
const hashOf = (name: string): string => `leafmint:key:${name}`;

export class RedisCounters implements Counters {
  constructor(
    private readonly pool: Pool<Redis>,
    private readonly checkSafe: (redis: Redis) => Promise<void>,
  ) {}

  async claim(name: string, count: number, last = MAX_ID): Promise<bigint | undefined> {
    const before = await this.#run(CLAIM, [hashOf(name)], [String(count), String(last)]);
    return typeof before === 'string' ? BigInt(before) + 1n : undefined;
  }

  async raise(name: string, to: bigint): Promise<void> {
    await this.#run(RAISE, [hashOf(name)], [String(to)]);
  }

  async read(names: readonly string[]): Promise<KeyRecord[]> {
    const keys = await this.pool.use((redis) => Promise.all([...new Set(names)].map((name) => readKey(redis, name))));
    return keys.filter((key) => key !== undefined);
  }

  list(after: string, limit: number): Promise<KeyRecord[]> {
    return this.pool.use(async (redis) => {
      const names = await redis.zrangebylex(NAMES, `(${after}`, '+', 'LIMIT', 0, limit);
      const vanished = (name: string) => ({ ...fromFields(name, {}), defect: 'its counter has vanished from Redis' });
      return Promise.all(names.map(async (name) => (await readKey(redis, name)) ?? vanished(name)));
    });
  }

  async create(key: KeyRecord): Promise<boolean> {
    const { name } = key;
    const outcome = await this.#run(CREATE, [hashOf(name), CHANGE_TOKEN, NAMES], [randomUUID(), name, ...pairsOf(key)]);
    if (outcome !== 'vanished') return outcome === 'created';
    throw new LeafmintError(
      'FAILED_PRECONDITION',
      `key ${quote(name)} has vanished from Redis and may have issued IDs: ` +
        `remove its name from ${NAMES} with ZREM, then create it with a start above all of them`,
    );
  }

  async recreate(keys: readonly KeyRecord[]): Promise<void> {
    const send = (redis: Redis, key: KeyRecord): Promise<unknown> =>
      redis.eval(RECREATE, 3, hashOf(key.name), CHANGE_TOKEN, NAMES, randomUUID(), key.name, ...pairsOf(key));
    await this.pool.use((redis) => Promise.all(keys.map((key) => send(redis, key))));
  }

  async update({ name, revision }: Pick<KeyRecord, 'name' | 'revision'>, changes: KeyChanges): Promise<boolean> {
    const args = [randomUUID(), String(revision), ...pairsOf(changes)];
    return (await this.#run(UPDATE, [hashOf(name), CHANGE_TOKEN], args)) === 1;
  }

  changeToken(): Promise<string> {
    return this.pool.use(async (redis) => {
      await this.checkSafe(redis);
      // As a rule this writes nothing, yet it is refused whenever a claim would be: out of memory, or a failed disk.
      await redis.set(CHANGE_TOKEN, randomUUID(), 'NX');
      return (await redis.get(CHANGE_TOKEN)) ?? '';
    });
  }

  #run(script: string, keys: string[], args: string[]): Promise<unknown> {
    return this.pool.use((redis) => redis.eval(script, keys.length, ...keys, ...args));
  }
}

async function readKey(redis: Redis, name: string): Promise<KeyRecord | undefined> {
  const fields = await redis.hgetall(hashOf(name));
  return Object.keys(fields).length > 0 ? fromFields(name, fields) : undefined;
}

function pairsOf(parts: Partial<KeyRecord>): string[] {
  return Object.entries(toFields(parts)).flat();
}
