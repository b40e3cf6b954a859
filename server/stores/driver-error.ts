import { LeafmintError } from '../../core/errors.js';

/**
 * A driver's error as one line. It is not kept as the cause, since drivers attach the statement, which can hold a
 * password or a scramble secret.
 */
export function driverError(label: string, error: unknown, kind: 'passing' | 'lasting'): LeafmintError {
  const { message, code } = error as NodeJS.ErrnoException;
  const reason = (message || code || 'unknown error')
    .replace(/, with args beginning with.*/s, '')
    .replace(/[0-9a-f]{24,}/gi, '…')
    .replace(/\s+/g, ' ')
    .trim();
  if (/certificate/i.test(reason) || kind === 'lasting') {
    return new LeafmintError('FAILED_PRECONDITION', `cannot use ${label}: ${reason}`);
  }
  return new LeafmintError('UNAVAILABLE', `${label} is unavailable: ${reason}`);
}
