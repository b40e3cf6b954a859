import type { Clock } from './clock.js';
import { LeafmintError } from './errors.js';

export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** The part of an AbortSignal that is used. */
export interface Cancellation {
  readonly aborted: boolean;
  readonly reason?: unknown;
  addEventListener(type: 'abort', listener: () => void): void;
  removeEventListener(type: 'abort', listener: () => void): void;
}

export interface WaitOptions {
  /** Give up after this long. */
  timeoutMs?: number | undefined;
  /** Give up when this aborts. */
  signal?: Cancellation | undefined;
}

/** A waiting call. Settling it takes it out of its queue; settling it again does nothing. */
export interface Waiter<Ask, Answer> {
  readonly ask: Ask;
  resolve(answer: Answer): void;
  reject(error: LeafmintError): void;
}

/** One timer for the calls that began within a millisecond and have the same timeout. */
interface Deadline {
  readonly timeoutMs: number;
  readonly sinceMs: number;
  readonly calls: { reject(error: LeafmintError): void }[];
  waiting: number;
  cancel(): void;
}

/** A class, since closures for each of thousands of calls keep the garbage collector busy. */
class Call<Ask, Answer> implements Waiter<Ask, Answer> {
  deadline: Deadline | undefined;

  constructor(
    readonly ask: Ask,
    readonly signal: Cancellation | undefined,
    private readonly leave: (call: Call<Ask, Answer>) => void,
    private readonly succeed: (answer: Answer) => void,
    private readonly fail: (error: LeafmintError) => void,
  ) {}

  resolve(answer: Answer): void {
    this.leave(this);
    this.succeed(answer);
  }

  reject(error: LeafmintError): void {
    this.leave(this);
    this.fail(error);
  }
}

/** A bounded queue of calls, oldest first, that each leave when they time out or are cancelled. */
export class Waiters<Ask, Answer> {
  private readonly queue = new Set<Waiter<Ask, Answer>>();
  /** Calls that share a signal share one listener, since Node warns past ten and adds each in linear time. */
  private readonly watches = new Map<Cancellation, { waiters: Set<Waiter<Ask, Answer>>; onAbort: () => void }>();
  private latestDeadline: Deadline | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly limit: number,
    /** What a call that times out fails with, when more is known than that it timed out. */
    private readonly explainTimeout?: () => LeafmintError | undefined,
    /** Called when the last call has left. */
    private readonly onEmpty?: () => void,
  ) {}

  get size(): number {
    return this.queue.size;
  }

  get oldest(): Waiter<Ask, Answer> | undefined {
    return this.queue.values().next().value;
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
      if (timeoutMs === 0) throw this.timedOut(timeoutMs);
      const call = new Call(ask, signal, this.leave, resolve, reject);
      // Node would fire a longer timer at once.
      if (timeoutMs !== undefined && timeoutMs <= MAX_TIMEOUT_MS) {
        call.deadline = this.deadlineIn(timeoutMs);
        call.deadline.calls.push(call);
        call.deadline.waiting++;
      }
      if (signal) this.watch(signal, call);
      this.queue.add(call);
    });
  }

  rejectAll(error: LeafmintError): void {
    for (const waiter of this.queue) waiter.reject(error);
  }

  private readonly leave = (call: Call<Ask, Answer>): void => {
    if (!this.queue.delete(call)) return;
    const { deadline, signal } = call;
    if (deadline && --deadline.waiting === 0) {
      deadline.cancel();
      if (deadline === this.latestDeadline) this.latestDeadline = undefined;
    }
    if (signal) this.unwatch(signal, call);
    if (this.queue.size === 0) this.onEmpty?.();
  };

  private deadlineIn(timeoutMs: number): Deadline {
    const sinceMs = this.clock.monotonicMs();
    const latest = this.latestDeadline;
    if (latest?.timeoutMs === timeoutMs && sinceMs - latest.sinceMs < 1) return latest;
    const calls: Deadline['calls'] = [];
    const cancel = this.clock.after(timeoutMs, () => {
      const error = this.timedOut(timeoutMs);
      for (const call of calls) call.reject(error);
    });
    this.latestDeadline = { timeoutMs, sinceMs, calls, waiting: 0, cancel };
    return this.latestDeadline;
  }

  private timedOut(timeoutMs: number): LeafmintError {
    return this.explainTimeout?.() ?? new LeafmintError('DEADLINE_EXCEEDED', `no ID came within ${timeoutMs} ms`);
  }

  private watch(signal: Cancellation, waiter: Waiter<Ask, Answer>): void {
    if (this.watches.get(signal)?.waiters.add(waiter)) return;
    const waiters = new Set([waiter]);
    const onAbort = (): void => {
      const error = cancelled(signal);
      for (const each of waiters) each.reject(error);
    };
    signal.addEventListener('abort', onAbort);
    this.watches.set(signal, { waiters, onAbort });
  }

  private unwatch(signal: Cancellation, waiter: Waiter<Ask, Answer>): void {
    const watch = this.watches.get(signal);
    if (!watch?.waiters.delete(waiter) || watch.waiters.size > 0) return;
    signal.removeEventListener('abort', watch.onAbort);
    this.watches.delete(signal);
  }
}

export function cancelled(signal: Cancellation | undefined): LeafmintError {
  return new LeafmintError('CANCELLED', 'the call was cancelled', { cause: signal?.reason });
}
