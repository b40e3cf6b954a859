import { expect, it } from 'vitest';
import { newKey } from './counter-store.js';
import { failure, prepared } from './store.js';

interface SqlPlace {
  url: string;
  /** Runs each statement on one connection of its own. */
  inOneSession(sql: string): Promise<unknown>;
}

/** For a store in which someone else's transaction can lock a row. */
export function rowLocksContract(newPlace: () => Promise<SqlPlace>): void {
  it('serves a key while the rows of 60 others are locked, and those once they are free', async () => {
    const { url, inOneSession } = await newPlace();
    const { counters, registers } = await prepared({ url });
    const names = Array.from({ length: 30 }, (_, n) => `locked-${n}`);
    await counters.recreate([...names, 'order'].map((name) => newKey(name)));
    const seen = await Promise.all(names.map((name) => registers.swap(`keys/${name}`, undefined, 'old')));
    await inOneSession('BEGIN');
    for (const name of names) {
      await inOneSession(`SELECT 1 FROM sequence WHERE appkey = '${name}' FOR UPDATE`);
      await inOneSession(`SELECT 1 FROM leafmint_facts WHERE name = 'keys/${name}' FOR UPDATE`);
    }

    // No write to a locked row gives up within a second. So these claims did not wait for one to leave a connection.
    let failed = 0;
    const writes = names.flatMap((name, n) => [
      counters.claim(name, 1),
      registers.swap(`keys/${name}`, seen[n], 'new'),
    ]);
    const outcomes = Promise.all(writes.map((write) => write.catch((error) => ++failed && error)));
    for (const id of [1n, 2n, 3n]) expect(await counters.claim('order', 1)).toBe(id);
    expect(failed).toBe(0);
    expect(await outcomes).toMatchObject(writes.map(() => failure('UNAVAILABLE')));
    await expect(counters.claim('locked-0', 1)).rejects.toThrow(/holds a lock on key "locked-0"/);

    const claims = Promise.all(names.map((name) => counters.claim(name, 1)));
    await inOneSession('ROLLBACK');
    expect(await claims).toEqual(names.map(() => 1n));
  });
}
