import type { Cancellation } from '../../core/waiters.js';

/**
 * Says that a call's caller is gone. Node's AbortController would cost more than all the rest of a strict call.
 * A call waits in one place at a time, so there is one listener at most.
 */
export class Hangup implements Cancellation {
  aborted = false;
  private listener: (() => void) | undefined;

  readonly abort = (): void => {
    this.aborted = true;
    this.listener?.();
  };

  addEventListener(_type: 'abort', listener: () => void): void {
    this.listener = listener;
  }

  removeEventListener(): void {
    this.listener = undefined;
  }
}
