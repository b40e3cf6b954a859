import { setTimeout as sleep } from 'node:timers/promises';
import { LeafmintError } from '../../core/errors.js';

const SHORTEST_PAUSE_MS = 5_000;
const LONGEST_WAIT_MS = 500;
const SHORTEST_PAUSE_ON_DEMAND_MS = 250;

/** A read of a store that all watchers share, so that the store's load does not depend on how many there are. */
export class StoreReading {
  /** Why the latest read failed, if it did. */
  failure: LeafmintError | undefined;
  private succeededMs: number | undefined;
  private dueMs = 0;
  private latest: Promise<void> | undefined;
  private worthWaiting: Promise<unknown> | undefined;

  /** `read` returns how many rows it read. The pause after it grows with them. */
  constructor(
    private readonly pausePerRowMs: number,
    private readonly read: () => Promise<number>,
  ) {}

  /** Undefined until a read has succeeded. */
  get ageMs(): number | undefined {
    return this.succeededMs === undefined ? undefined : performance.now() - this.succeededMs;
  }

  /** Starts a read if one is due. A long read goes on in the background: watchers matter most when a store hangs. */
  async freshen(): Promise<void> {
    if (performance.now() >= this.dueMs) {
      this.dueMs = Infinity;
      this.latest = this.readNow();
      this.worthWaiting = Promise.race([this.latest, sleep(LONGEST_WAIT_MS)]);
    }
    await this.worthWaiting;
  }

  /** For an answer that a script acts on: it reads ahead of time, and waits for the end. */
  async afresh(): Promise<void> {
    if (this.dueMs < Infinity && (this.ageMs ?? Infinity) > SHORTEST_PAUSE_ON_DEMAND_MS) this.dueMs = 0;
    await this.freshen();
    await this.latest;
  }

  private async readNow(): Promise<void> {
    let rows = 0;
    try {
      rows = await this.read();
      this.succeededMs = performance.now();
      this.failure = undefined;
    } catch (error) {
      this.failure = LeafmintError.from(error);
    }
    this.dueMs = performance.now() + Math.max(SHORTEST_PAUSE_MS, rows * this.pausePerRowMs);
  }
}
