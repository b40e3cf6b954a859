import { existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Database, type Key, open, type RootDatabase } from 'lmdb';
import { LeafmintError } from '../../../core/errors.js';
import { driverError } from '../driver-error.js';
import { checkRoom, withDeadline } from '../limits.js';
import { diskIsFull } from './directory.js';

interface OpenFile {
  readonly root: RootDatabase;
  readonly tables: Map<string, Database>;
  readonly inode: bigint | undefined;
  readonly lockInode: bigint | undefined;
}

const TABLES = ['keys', 'revisions', 'facts', 'slots'] as const;

/** One LMDB file, which any number of processes on this host may share. It is opened on first use. */
export class Environment {
  #file: OpenFile | undefined;
  #closed = false;
  #shutOut: LeafmintError | undefined;
  #pendingWrites = 0;

  constructor(
    readonly path: string,
    readonly label: string,
  ) {}

  get exists(): boolean {
    return this.#file !== undefined || existsSync(this.path);
  }

  /** Tells the file from a copy of it. */
  get inode(): bigint {
    return inodeOf(this.path) ?? 0n;
  }

  create(): void {
    this.#open(true);
  }

  /** Only within `read` or `write`. */
  table<Value, Name extends Key = string>(name: (typeof TABLES)[number]): Database<Value, Name> {
    return this.#open().tables.get(name) as Database<Value, Name>;
  }

  /** Runs `look` on what is committed now, by any process. */
  async read<T>(look: () => T): Promise<T> {
    try {
      this.#open().root.resetReadTxn();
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
    const { inode, lockInode } = this.#open();
    if (inodeOf(this.path) === inode && inodeOf(`${this.path}-lock`) === lockInode) return;
    throw new LeafmintError(
      'FAILED_PRECONDITION',
      `${this.label} was removed or replaced while in use: restart this server`,
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    // A frozen process may hold the lock. Nothing is lost by leaving: every write that was reported is on disk.
    if (this.#file) await withDeadline(this.label, this.#file.root.close(), 1_000).catch(() => {});
  }

  #open(create = false): OpenFile {
    if (this.#closed) throw new LeafmintError('UNAVAILABLE', `${this.label} is closed`);
    if (this.#file) return this.#file;
    if (this.#shutOut) throw this.#shutOut;
    if (!create && !this.exists) throw new LeafmintError('FAILED_PRECONDITION', `${this.label} does not exist`);
    if (!this.exists) this.#checkSpace();
    try {
      // Private, since it holds scramble secrets.
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      // With overlappingSync, a commit would return before it is on disk. With eventTurnBatching, one that fails
      // would reject a promise that nobody holds, and end the process.
      const durable = { overlappingSync: false, eventTurnBatching: false };
      const options = { ...durable, path: this.path, noSubdir: true, permissionsMode: 0o600 };
      const root = open(options);
      this.#checkReadable(root);
      const tables = new Map(TABLES.map((name) => [name, root.openDB({ name, encoding: 'json' })]));
      this.#file = { root, tables, inode: inodeOf(this.path), lockInode: inodeOf(`${this.path}-lock`) };
      return this.#file;
    } catch (error) {
      throw this.#shutOut ?? driverError(this.label, error, 'lasting');
    }
  }

  /** LMDB knows a reader by its process ID. When that is taken, the library gives up after 10 s, with a TypeError. */
  #checkReadable(root: RootDatabase): void {
    try {
      root.doesExist(TABLES[0]);
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      this.#shutOut = new LeafmintError(
        'FAILED_PRECONDITION',
        `${this.label} is in use by another container, which it cannot be shared with: ` +
          'stop that one, or give both a shared store such as --mysql',
      );
      try {
        // The library has set a timer for this, in which its failure would end the process.
        root.resetReadTxn();
      } catch {}
      throw this.#shutOut;
    }
  }

  /** LMDB prints a write that fails straight to stderr, into the middle of the log. So none is tried on a full disk. */
  #checkSpace(): void {
    if (diskIsFull(this.path)) throw new LeafmintError('UNAVAILABLE', `the disk of ${this.label} is full`);
  }

  async #commit<T>(change: () => T): Promise<T> {
    this.#pendingWrites++;
    try {
      this.checkInPlace();
      this.#checkSpace();
      const result = await this.#open().root.transaction(change);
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
