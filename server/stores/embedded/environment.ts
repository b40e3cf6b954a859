import { mkdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Database, type Key, open, type RootDatabase } from 'lmdb';
import { LeafmintError } from '../../../core/errors.js';
import { driverError } from '../driver-error.js';
import { checkRoom, withDeadline } from '../limits.js';
import { EMBEDDED_FILE } from '../names.js';

/** One LMDB file, which any number of processes on this host may share. */
export class Environment {
  readonly label: string;
  /** Tells the file from a copy of it. */
  readonly inode: bigint;
  readonly #path: string;
  readonly #lockInode: bigint | undefined;
  readonly #root: RootDatabase;
  #pendingWrites = 0;

  constructor(directory: string) {
    this.label = `the embedded store in ${resolve(directory)}`;
    this.#path = join(resolve(directory), EMBEDDED_FILE);
    try {
      // Private, since it holds scramble secrets.
      mkdirSync(directory, { recursive: true, mode: 0o700 });
      // With overlappingSync, a commit would return before it is on disk. With eventTurnBatching, one that fails
      // would reject a promise that nobody holds, and end the process.
      const durable = { overlappingSync: false, eventTurnBatching: false };
      const options = { ...durable, path: this.#path, noSubdir: true, permissionsMode: 0o600 };
      this.#root = open(options);
      this.inode = statSync(this.#path, { bigint: true }).ino;
      this.#lockInode = inodeOf(`${this.#path}-lock`);
    } catch (error) {
      throw driverError(this.label, error, 'lasting');
    }
  }

  table<Value, Name extends Key = string>(name: string): Database<Value, Name> {
    return this.#root.openDB<Value, Name>({ name, encoding: 'json' });
  }

  /** Runs `look` on what is committed now, by any process. */
  async read<T>(look: () => T): Promise<T> {
    try {
      this.#root.resetReadTxn();
      return look();
    } catch (error) {
      throw this.#explain(error);
    }
  }

  /**
   * Runs `change` under the lock that all processes share, and resolves once it is on disk. Changes that wait
   * together share one commit, made off the event loop.
   */
  async write<T>(change: () => T): Promise<T> {
    checkRoom(this.label, this.#pendingWrites);
    return withDeadline(this.label, this.#commit(change));
  }

  /** A process that started after the file or its lock was removed or replaced would give the same IDs as this one. */
  checkInPlace(): void {
    if (inodeOf(this.#path) === this.inode && inodeOf(`${this.#path}-lock`) === this.#lockInode) return;
    throw new LeafmintError('FAILED_PRECONDITION', `${this.label} was removed or replaced while in use`);
  }

  async close(): Promise<void> {
    // A frozen process may hold the lock. Nothing is lost by leaving: every write that was reported is on disk.
    await withDeadline(this.label, this.#root.close(), 1_000).catch(() => {});
  }

  async #commit<T>(change: () => T): Promise<T> {
    this.#pendingWrites++;
    try {
      this.checkInPlace();
      const result = await this.#root.transaction(change);
      this.checkInPlace();
      return result;
    } catch (error) {
      // A failed commit carries its reason as a second promise, which would end the process if left unhandled.
      const { commitError } = error as { commitError?: Promise<never> };
      throw this.#explain(commitError ? await commitError.catch((reason) => reason) : error);
    } finally {
      this.#pendingWrites--;
    }
  }

  #explain(error: unknown): LeafmintError {
    return error instanceof LeafmintError ? error : driverError(this.label, error, 'passing');
  }
}

function inodeOf(path: string): bigint | undefined {
  return statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
}
