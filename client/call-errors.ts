import { type ServiceError, status } from '@grpc/grpc-js';
import { type ErrorCode, LeafmintError } from '../core/errors.js';

/** No server answered: the address could not be reached, or the connection broke during the call. */
export class ConnectionError extends LeafmintError {}

const CODES: Partial<Record<status, ErrorCode>> = {
  [status.ALREADY_EXISTS]: 'ALREADY_EXISTS',
  [status.FAILED_PRECONDITION]: 'FAILED_PRECONDITION',
  [status.INVALID_ARGUMENT]: 'INVALID_ARGUMENT',
  [status.NOT_FOUND]: 'NOT_FOUND',
  [status.OUT_OF_RANGE]: 'OUT_OF_RANGE',
  [status.PERMISSION_DENIED]: 'PERMISSION_DENIED',
  [status.RESOURCE_EXHAUSTED]: 'RESOURCE_EXHAUSTED',
  [status.UNAUTHENTICATED]: 'UNAUTHENTICATED',
  [status.UNAVAILABLE]: 'UNAVAILABLE',
};

/** The statuses that grpc-js makes up when a connection fails. */
const TRANSPORT_STATUSES = new Set([status.UNAVAILABLE, status.CANCELLED, status.INTERNAL, status.UNKNOWN]);

/** grpc-js reports why a connection failed only as text. */
const REASONS: [RegExp, string][] = [
  [/ECONNREFUSED/, 'connection refused'],
  [/ENOTFOUND|EAI_AGAIN|Name resolution failed/, 'no such host'],
  [/EHOSTUNREACH|ENETUNREACH/, 'no route to host'],
  [/ETIMEDOUT|Channel closed before call started/, 'connection timed out'],
  [/wrong version number|packet length too long/, 'the server does not speak TLS'],
  [/certificate required/, 'the server wants a client certificate'],
  [/Protocol error/, 'it does not speak gRPC (is this the HTTP port?)'],
  [/Last error: (Failed to connect|.*ECONNRESET)/, 'the server closed the connection (does it expect TLS?)'],
  [/ECONNRESET|EPIPE|RST_STREAM|Connection dropped|Call cancelled/, 'the connection was lost'],
];

export interface FailedCall {
  address: string;
  timeoutMs: number;
  connected: boolean;
}

/** Turns the failure of a call that its caller did not cancel into one plain line. */
export function explain(error: ServiceError, { address, timeoutMs, connected }: FailedCall): LeafmintError {
  const unreachable = (reason: string): LeafmintError =>
    new ConnectionError('UNAVAILABLE', `cannot reach ${address}: ${reason}`, { cause: error });
  if (error.code === status.DEADLINE_EXCEEDED) {
    return connected
      ? new LeafmintError('DEADLINE_EXCEEDED', `${address} did not answer within ${timeoutMs} ms`, { cause: error })
      : unreachable(`no connection within ${timeoutMs} ms`);
  }
  const details = oneLine(error.details);
  // A server's refusal comes with its response headers, and a status that was made up here with none.
  if (TRANSPORT_STATUSES.has(error.code) && error.metadata.get('content-type').length === 0) {
    return unreachable(reasonIn(details));
  }
  const code = CODES[error.code];
  return code
    ? new LeafmintError(code, details, { cause: error })
    : new LeafmintError('INTERNAL', `${address} answered ${status[error.code]}: ${details}`, { cause: error });
}

function reasonIn(details: string): string {
  const known = REASONS.find(([pattern]) => pattern.test(details));
  return known?.[1] ?? details.replace(/^.*Last error: (Error: )?|\.? Resolution note:.*$| \(\d{4}-\S+Z\)/g, '');
}

function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}
