import { randomUUID } from 'node:crypto';
import type { Database } from 'lmdb';
import { MAX_ID } from '../../../core/ranges.js';
import { fromFields, type KeyFields, toFields } from '../../fleet/key-fields.js';
import type { Counters } from '../../fleet/store.js';
import type { KeyChanges, KeyRecord } from '../../ids/segment/key.js';
import type { Environment } from './environment.js';

/** Every write reads what it needs inside its own transaction, since a read outside one can be stale. */
export class EmbeddedCounters implements Counters {
  constructor(private readonly environment: Environment) {}

  claim(name: string, count: number, last = MAX_ID): Promise<bigint | undefined> {
    return this.environment.write(() => {
      const key = this.#get(name);
      if (!key || key.defect || key.assigned < 0n) return undefined;
      const assigned = key.assigned + BigInt(count);
      if (assigned > key.max || assigned > last) return undefined;
      this.#merge(name, { assigned });
      return key.assigned + 1n;
    });
  }

  raise(name: string, to: bigint): Promise<void> {
    return this.environment.write(() => {
      const key = this.#get(name);
      if (key && key.assigned < to) this.#merge(name, { assigned: to });
    });
  }

  read(names: readonly string[]): Promise<KeyRecord[]> {
    return this.environment.read(() => [...new Set(names)].flatMap((name) => this.#get(name) ?? []));
  }

  list(after: string, limit: number): Promise<KeyRecord[]> {
    return this.environment.read(() => {
      const entries = [...this.#keys.getRange({ start: after, limit: limit + 1 })];
      const page = entries.filter(({ key }) => key !== after).slice(0, limit);
      return page.map(({ key, value }) => fromFields(key, value));
    });
  }

  create(key: KeyRecord): Promise<boolean> {
    return this.environment.write(() => !this.#keys.doesExist(key.name) && this.#revise(key.name, key));
  }

  recreate(keys: readonly KeyRecord[]): Promise<void> {
    return this.environment.write(() => {
      for (const key of keys) if (!this.#keys.doesExist(key.name)) this.#revise(key.name, key);
    });
  }

  update({ name, revision }: Pick<KeyRecord, 'name' | 'revision'>, changes: KeyChanges): Promise<boolean> {
    return this.environment.write(() => this.#get(name)?.revision === revision && this.#revise(name, changes));
  }

  changeToken(): Promise<string> {
    return this.environment.read(() => {
      this.environment.checkInPlace();
      return this.environment.table<string>('revisions').get('keys') ?? '';
    });
  }

  get #keys(): Database<KeyFields, string> {
    return this.environment.table('keys');
  }

  #get(name: string): KeyRecord | undefined {
    const fields = this.#keys.get(name);
    return fields && fromFields(name, fields);
  }

  #merge(name: string, parts: Partial<KeyRecord>): void {
    this.#keys.putSync(name, { ...this.#keys.get(name), ...toFields(parts) });
  }

  #revise(name: string, parts: Partial<KeyRecord>): true {
    this.#merge(name, parts);
    this.environment.table<string>('revisions').putSync('keys', randomUUID());
    return true;
  }
}
