import type { Clock } from './clock.js';
import { LeafmintError } from './errors.js';

export interface WaitOptions {
  /** Give up after this long. */
  timeoutMs?: number | undefined;
  /** Give up when this aborts. */
  signal?: AbortSignal | undefined;
}

/** A waiting call. Settling it takes it out of its queue; settling it again does nothing. */
export interface Waiter<Ask, Answer> {
  readonly ask: Ask;
  resolve(answer: Answer): void;
  reject(error: LeafmintError): void;
}

/** A bounded queue of calls, oldest first, that each leave when they time out or are cancelled. */
export class Waiters<Ask, Answer> {
  private readonly queue = new Set<Waiter<Ask, Answer>>();

  constructor(
    private readonly clock: Clock,
    private readonly limit: number,
    /** What a call that times out fails with, when more is known than that it timed out. */
    private readonly explainTimeout?: () => LeafmintError | undefined,
  ) {}

  get size(): number {
    return this.queue.size;
  }

  [Symbol.iterator](): Iterator<Waiter<Ask, Answer>> {
    return this.queue.values();
  }

  wait(ask: Ask, { timeoutMs, signal }: WaitOptions): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw cancelled(signal);
      if (this.queue.size >= this.limit) {
        throw new LeafmintError('RESOURCE_EXHAUSTED', `${this.limit} calls are already waiting for IDs`);
      }
      const leave = (): void => {
        this.queue.delete(waiter);
        cancelTimer?.();
        signal?.removeEventListener('abort', onAbort);
      };
      const waiter: Waiter<Ask, Answer> = {
        ask,
        resolve(answer) {
          leave();
          resolve(answer);
        },
        reject(error) {
          leave();
          reject(error);
        },
      };
      const onAbort = (): void => waiter.reject(cancelled(signal));
      const onTimeout = (): void =>
        waiter.reject(
          this.explainTimeout?.() ?? new LeafmintError('DEADLINE_EXCEEDED', `no ID came within ${timeoutMs} ms`),
        );
      const cancelTimer = timeoutMs === undefined ? undefined : this.clock.after(timeoutMs, onTimeout);
      signal?.addEventListener('abort', onAbort);
      this.queue.add(waiter);
    });
  }

  rejectAll(error: LeafmintError): void {
    for (const waiter of this.queue) waiter.reject(error);
  }
}

export function cancelled(signal: AbortSignal | undefined): LeafmintError {
  return new LeafmintError('CANCELLED', 'the call was cancelled', { cause: signal?.reason });
}
