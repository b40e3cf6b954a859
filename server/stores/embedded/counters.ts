import { randomUUID } from 'node:crypto';
import type { Database } from 'lmdb';
import type { CounterStore, KeyChanges, KeyRecord } from '../../ids/segment/counter-store.js';
import { fromFields, type KeyFields, toFields } from '../key-fields.js';
import type { Environment } from './environment.js';

/** Every write reads what it needs inside its own transaction, since a read outside one can be stale. */
export class EmbeddedCounters implements CounterStore {
  readonly #keys: Database<KeyFields, string>;
  readonly #revisions: Database<string, string>;

  constructor(private readonly environment: Environment) {
    this.#keys = environment.table('keys');
    this.#revisions = environment.table('revisions');
  }

  claim(name: string, count: number): Promise<bigint | undefined> {
    return this.environment.write(() => {
      const key = this.#get(name);
      if (!key || key.defect || key.assigned < 0n) return undefined;
      const assigned = key.assigned + BigInt(count);
      if (assigned > key.max) return undefined;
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

  update(name: string, changes: KeyChanges): Promise<boolean> {
    return this.environment.write(() => this.#keys.doesExist(name) && this.#revise(name, changes));
  }

  revision(): Promise<string> {
    return this.environment.read(() => {
      this.environment.checkInPlace();
      return this.#revisions.get('keys') ?? '';
    });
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
    this.#revisions.putSync('keys', randomUUID());
    return true;
  }
}
