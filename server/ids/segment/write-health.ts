import type { Clock } from '../../../core/clock.js';
import { LeafmintError } from '../../../core/errors.js';
import type { KeyStore } from './key-store.js';

/** How long the outcome of a reservation, or of a probe in its place, stands for the present. */
const PROBE_AFTER_MS = 5_000;
const MAX_PROBES_PER_CHECK = 100;

/**
 * Whether reservations succeed. A store that answers every read can still refuse them, under a lock or without a grant.
 * Where there is no traffic to tell, a probe does, so a fault shows and clears with no caller's help.
 */
export class WriteHealth {
  /** The keys whose latest reservation failed. The one that was tried longest ago comes first. */
  private readonly failures = new Map<string, { error: LeafmintError; atMs: number }>();
  private probeDueMs = 0;
  private storesRefuse = false;

  constructor(
    private readonly keys: KeyStore,
    private readonly clock: Clock,
  ) {}

  failureOf(name: string): LeafmintError | undefined {
    return this.failures.get(name)?.error;
  }

  /** Notes how a reservation of the key ends. */
  async track<Outcome>(name: string, reservation: Promise<Outcome>): Promise<Outcome> {
    try {
      const outcome = await reservation;
      this.failures.delete(name);
      this.probeDueMs = this.clock.monotonicMs() + PROBE_AFTER_MS;
      return outcome;
    } catch (error) {
      this.failures.delete(name);
      this.failures.set(name, { error: LeafmintError.from(error), atMs: this.clock.monotonicMs() });
      this.probeDueMs = 0;
      throw error;
    }
  }

  /** Fails if the stores would take no reservation at all. The trouble of single keys stays their own. */
  async check(): Promise<void> {
    if (this.storesRefuse || this.clock.monotonicMs() >= this.probeDueMs) await this.probeStores();
    for (let probes = 0; probes < MAX_PROBES_PER_CHECK; probes++) {
      const [oldest] = this.failures;
      if (!oldest || this.clock.monotonicMs() - oldest[1].atMs < PROBE_AFTER_MS) return;
      const [name] = oldest;
      // A probe that waits for a lock ties up a connection, so the first to fail ends the round.
      await this.track(name, this.keys.probe(name)).catch(() => {});
      if (this.failures.has(name)) return;
    }
  }

  private async probeStores(): Promise<void> {
    const refusedBefore = this.storesRefuse;
    this.storesRefuse = true;
    await this.keys.probe('');
    this.storesRefuse = false;
    this.probeDueMs = this.clock.monotonicMs() + PROBE_AFTER_MS;
    if (refusedBefore) this.failures.clear();
  }
}
