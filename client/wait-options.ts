import { LeafmintError } from '../core/errors.js';
import { cancelled, MAX_TIMEOUT_MS, type WaitOptions } from '../core/waiters.js';

/** Throws if the options make no sense, or the call is cancelled already. */
export function checkWaitOptions(options: WaitOptions): void {
  if (typeof options !== 'object' || options === null) {
    throw new LeafmintError('INVALID_ARGUMENT', `options must be an object of timeoutMs and signal (got ${options})`);
  }
  const { timeoutMs, signal } = options;
  if (timeoutMs !== undefined && !isTimeout(timeoutMs)) {
    throw new LeafmintError(
      'INVALID_ARGUMENT',
      `timeoutMs must be a number from 0 to ${MAX_TIMEOUT_MS}, or Infinity (got ${timeoutMs})`,
    );
  }
  if (signal !== undefined && typeof signal?.addEventListener !== 'function') {
    throw new LeafmintError('INVALID_ARGUMENT', 'signal must be an AbortSignal');
  }
  if (signal?.aborted) throw cancelled(signal);
}

function isTimeout(ms: number): boolean {
  return typeof ms === 'number' && ms >= 0 && (ms <= MAX_TIMEOUT_MS || ms === Infinity);
}
