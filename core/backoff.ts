import type { Clock } from './clock.js';
import type { LeafmintError } from './errors.js';

const FIRST_DELAY_MS = 50;
const LONGEST_DELAY_MS = 2_000;
const OUTDATED_AFTER_MS = 10_000;

/** Remembers a run of failures, and spaces the retries further apart the longer it lasts. */
export class Backoff {
  /** The latest failure, until something succeeds. */
  failure: LeafmintError | undefined;
  private delayMs = 0;
  private retryAtMs = 0;

  constructor(private readonly clock: Clock) {}

  /** How long to hold off before the next try. */
  get remainingMs(): number {
    return this.failure ? Math.max(0, this.retryAtMs - this.clock.monotonicMs()) : 0;
  }

  fail(failure: LeafmintError): void {
    this.failure = failure;
    this.delayMs = Math.min(LONGEST_DELAY_MS, Math.max(FIRST_DELAY_MS, this.delayMs * 2));
    this.retryAtMs = this.clock.monotonicMs() + this.delayMs * (1 - this.clock.random() / 2);
  }

  /** A failure that nobody has retried for a long while says nothing about the present. */
  forgetIfOutdated(): void {
    if (this.failure && this.clock.monotonicMs() - this.retryAtMs > OUTDATED_AFTER_MS) this.reset();
  }

  /** Allows the next try at once. */
  expire(): void {
    this.retryAtMs = Math.min(this.retryAtMs, this.clock.monotonicMs());
  }

  reset(): void {
    this.failure = undefined;
    this.delayMs = 0;
  }
}
