import { LeafmintError } from '../../core/errors.js';
import { STORE_DEADLINE_MS } from '../fleet/store.js';

const MAX_WAITING_CALLS = 20_000;

/** Refuses one more call to a store for which `waiting` calls are already queued. */
export function checkRoom(label: string, waiting: number): void {
  if (waiting < MAX_WAITING_CALLS) return;
  throw new LeafmintError('RESOURCE_EXHAUSTED', `${MAX_WAITING_CALLS} calls are already waiting for ${label}`);
}

/** Gives up on `work` after `timeoutMs`. The work itself goes on, and may still take effect. */
export function withDeadline<T>(label: string, work: Promise<T>, timeoutMs = STORE_DEADLINE_MS): Promise<T> {
  return new Promise((resolve, reject) => {
    const expire = () => reject(new LeafmintError('UNAVAILABLE', `${label} did not answer in time`));
    const timer = setTimeout(expire, timeoutMs);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
