import { setTimeout as sleep } from 'node:timers/promises';
import { LeafmintError } from '../../../core/errors.js';
import type { Pool } from '../pool.js';

export const SQL_POOL_SIZE = 8;
/** The database ends a wait for a row's lock after this long, so that abandoned statements do not pile up. */
export const LOCK_WAIT_MS = 1_000;

/** Two connections are always left for rows that nobody has locked. */
const MAX_WAITING = SQL_POOL_SIZE - 2;
const GIVE_UP_MS = 1_900;
const LONGEST_PAUSE_MS = 250;

const LOCKED = Symbol('another transaction holds the lock');

/**
 * Keeps one row's trouble its own. A write that waits for a lock holds a connection, so only a few may wait in the
 * database. The others, and any whose row was found locked for long, are refused at once and try again from here.
 */
export class RowLocks<Connection> {
  readonly #troubled = new Set<string>();
  #waiting = 0;

  constructor(
    private readonly pool: Pool<Connection>,
    private readonly label: string,
    /** Whether an error says that a lock was not granted, and so that nothing was written. */
    private readonly isLocked: (error: unknown) => boolean,
  ) {}

  /** `row` names the row for people. Unless `mayWait`, `work` must fail rather than wait for its lock. */
  async write<T>(row: string, work: (connection: Connection, mayWait: boolean) => Promise<T>): Promise<T> {
    const startedMs = performance.now();
    for (let pauseMs = 1; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      const outcome = await this.#attempt(row, work, startedMs);
      if (outcome !== LOCKED) {
        this.#troubled.delete(row);
        return outcome;
      }
      const spentMs = performance.now() - startedMs;
      if (spentMs >= LOCK_WAIT_MS) this.#troubled.add(row);
      if (spentMs + pauseMs > GIVE_UP_MS) {
        throw new LeafmintError('UNAVAILABLE', `another transaction holds a lock on ${row} in ${this.label}`);
      }
      await sleep(pauseMs);
    }
  }

  async #attempt<T>(
    row: string,
    work: (connection: Connection, mayWait: boolean) => Promise<T>,
    startedMs: number,
  ): Promise<T | typeof LOCKED> {
    let [mayWait, over] = [false, false];
    const run = (connection: Connection): Promise<T | typeof LOCKED> => {
      mayWait = !over && this.#waiting < MAX_WAITING && !this.#troubled.has(row);
      if (mayWait) this.#waiting++;
      return work(connection, mayWait).catch((error) => (this.isLocked(error) ? LOCKED : Promise.reject(error)));
    };
    try {
      return await this.pool.use(run, startedMs);
    } finally {
      over = true;
      if (mayWait) this.#waiting--;
    }
  }
}
