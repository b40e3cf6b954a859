import { Backoff } from './backoff.js';
import type { Clock } from './clock.js';
import { LeafmintError } from './errors.js';
import { Waiters, type WaitOptions } from './waiters.js';

export interface WaitLimits {
  /** How long callers wait while fetches fail for a passing reason, before they get that failure. */
  graceMs: number;
  maxWaiters: number;
}

/**
 * Runs one fetch at a time on behalf of waiting callers, and backs off when it fails.
 * It retries only while someone waits, so an idle key puts no load on a store that is down.
 */
export class Refiller<Ask, Answer> {
  readonly waiters: Waiters<Ask, Answer>;
  private readonly backoff: Backoff;
  private fetching = false;
  private failingSinceMs = 0;
  private cancelRetry: (() => void) | undefined;
  private closedWith: LeafmintError | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly limits: WaitLimits,
    /** Fetches once and settles the waiters that it can. */
    private readonly fetch: () => Promise<void>,
    /** Called after each fetch that succeeded, once another may start. */
    private readonly afterFetch?: () => void,
  ) {
    this.backoff = new Backoff(clock);
    // Once the last caller has left, a pending retry would only keep the process alive.
    this.waiters = new Waiters(
      clock,
      limits.maxWaiters,
      () => this.failure,
      () => this.dropRetry(),
    );
  }

  /** Why the last fetch failed, if it did. */
  get failure(): LeafmintError | undefined {
    return this.closedWith ?? this.backoff.failure;
  }

  get closed(): boolean {
    return this.closedWith !== undefined;
  }

  wait(ask: Ask, options: WaitOptions = {}): Promise<Answer> {
    if (this.closedWith) return Promise.reject(this.closedWith);
    if (!this.fetching) this.backoff.forgetIfOutdated();
    const refusal = this.refusal();
    if (refusal && this.backoff.remainingMs > 0) return Promise.reject(refusal);
    // The retry may hang as the last try did, so nobody waits out its whole deadline.
    const timeoutMs = refusal?.retryable
      ? Math.min(options.timeoutMs ?? Infinity, this.limits.graceMs)
      : options.timeoutMs;
    const answer = this.waiters.wait(ask, { timeoutMs, signal: options.signal });
    this.start();
    return answer;
  }

  /** Fetches now, unless a fetch is under way or it is too soon after a failure. */
  start(): void {
    if (this.fetching || this.closedWith || this.cancelRetry) return;
    const delayMs = this.backoff.remainingMs;
    if (delayMs === 0) void this.run();
    else if (this.waiters.size > 0) this.cancelRetry = this.clock.after(delayMs, () => this.retry());
  }

  /** Ends the pause after a failure, because its time is up or its cause may be gone. */
  retry(): void {
    this.dropRetry();
    this.backoff.expire();
    if (this.waiters.size > 0) this.start();
  }

  close(error: LeafmintError): void {
    this.closedWith = error;
    this.waiters.rejectAll(error);
  }

  private dropRetry(): void {
    this.cancelRetry?.();
    this.cancelRetry = undefined;
  }

  private async run(): Promise<void> {
    this.fetching = true;
    const startedMs = this.clock.monotonicMs();
    try {
      await undefined; // Callers that arrive in the same tick share this fetch.
      await this.fetch();
      this.backoff.reset();
    } catch (error) {
      if (!this.backoff.failure) this.failingSinceMs = startedMs;
      this.backoff.fail(LeafmintError.from(error));
      const refusal = this.refusal();
      if (refusal) this.waiters.rejectAll(refusal);
    }
    this.fetching = false;
    if (this.waiters.size > 0) this.start();
    else if (!this.failure) this.afterFetch?.();
  }

  /** The failure that callers should get, once waiting for it to pass is no use. */
  private refusal(): LeafmintError | undefined {
    const { failure } = this.backoff;
    const mayPass = failure?.retryable && this.clock.monotonicMs() - this.failingSinceMs < this.limits.graceMs;
    return mayPass ? undefined : failure;
  }
}
