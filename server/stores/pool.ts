import { LeafmintError } from '../../core/errors.js';
import { STORE_DEADLINE_MS } from '../fleet/store.js';
import { checkRoom, withDeadline } from './limits.js';

// A call that got a connection at the last moment would only time out and take a good connection with it.
const MAX_WAIT_MS = STORE_DEADLINE_MS - 1_000;

/** One connection, from the moment it starts to open. */
export interface Link<Connection> {
  readonly ready: Promise<Connection>;
  /** Closes it at once, without waiting for the server. */
  destroy(): void;
}

export interface PoolOptions<Connection> {
  readonly label: string;
  readonly size: number;
  /** Opens and checks a connection, and calls `onLost` if it ever breaks. */
  connect(onLost: () => void): Link<Connection>;
  /** Puts a driver's error in words that hold no secret. */
  explain(error: unknown): LeafmintError;
}

/** A few connections, lent to one call at a time. The drivers' own pools hang on a server that has gone silent. */
export class Pool<Connection> {
  readonly #links = new Set<Link<Connection>>();
  readonly #idle = new Set<Link<Connection>>();
  readonly #waiting = new Set<() => void>();
  #busy = 0;
  #closed = false;

  constructor(private readonly options: PoolOptions<Connection>) {}

  /** Runs `work` once, never again, under one deadline from `startedMs` that covers queueing and connecting too. */
  async use<T>(work: (connection: Connection) => Promise<T>, startedMs = performance.now()): Promise<T> {
    const { label, size, explain } = this.options;
    const deadlineMs = startedMs + STORE_DEADLINE_MS;
    if (this.#busy < size) this.#busy++;
    else await this.#waitForConnection(startedMs + MAX_WAIT_MS - performance.now());

    let link: Link<Connection> | undefined;
    try {
      link = this.#borrow();
      const result = await withDeadline(label, link.ready.then(work), deadlineMs - performance.now());
      if (this.#links.has(link)) this.#idle.add(link);
      return result;
    } catch (error) {
      // The idle ones lead to the same server, which may be dead or demoted. New ones follow a failover.
      for (const suspect of link ? [link, ...this.#idle] : []) this.#discard(suspect);
      throw error instanceof LeafmintError ? error : explain(error);
    } finally {
      this.#handOver();
    }
  }

  close(): void {
    this.#closed = true;
    for (const link of this.#links) this.#discard(link);
  }

  #borrow(): Link<Connection> {
    if (this.#closed) throw new LeafmintError('UNAVAILABLE', `the connection to ${this.options.label} is closed`);
    const [idle] = this.#idle;
    const link: Link<Connection> = idle ?? this.options.connect(() => this.#discard(link));
    this.#idle.delete(link);
    this.#links.add(link);
    return link;
  }

  #discard(link: Link<Connection>): void {
    this.#idle.delete(link);
    if (this.#links.delete(link)) link.destroy();
  }

  #waitForConnection(waitMs: number): Promise<void> {
    const { label } = this.options;
    checkRoom(label, this.#waiting.size);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => {
          this.#waiting.delete(wake);
          reject(new LeafmintError('UNAVAILABLE', `${label} did not answer in time: every connection is busy`));
        },
        Math.max(1, Math.round(waitMs)),
      );
      const wake = () => {
        clearTimeout(timer);
        this.#waiting.delete(wake);
        resolve();
      };
      this.#waiting.add(wake);
    });
  }

  #handOver(): void {
    const [wake] = this.#waiting;
    if (wake) wake();
    else this.#busy--;
  }
}
