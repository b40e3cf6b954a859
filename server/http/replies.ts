import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { ErrorCode, LeafmintError } from '../../core/errors.js';

export const PLAIN_TEXT = 'text/plain; charset=utf-8';

const STATUS_OF: Record<ErrorCode, number> = {
  INVALID_ARGUMENT: 400,
  UNAUTHENTICATED: 401,
  PERMISSION_DENIED: 403,
  NOT_FOUND: 404,
  ALREADY_EXISTS: 409,
  FAILED_PRECONDITION: 409,
  OUT_OF_RANGE: 410,
  RESOURCE_EXHAUSTED: 429,
  CANCELLED: 499,
  INTERNAL: 500,
  UNAVAILABLE: 503,
  DEADLINE_EXCEEDED: 504,
};

/** What a route other than the ID routes answers with. */
export interface Page {
  status?: number;
  type: string;
  body: string | Buffer;
  headers?: OutgoingHttpHeaders;
}

/** Every reply says `no-store`: a cached ID is a repeat. No caller's text is in the body, so it needs nothing more. */
export function startIds(response: ServerResponse, type: string, length: number): void {
  response.writeHead(200, ['Cache-Control', 'no-store', 'Content-Type', type, 'Content-Length', `${length}`]);
}

export function sendPage(response: ServerResponse, { status = 200, type, body, headers }: Page): void {
  response.writeHead(status, {
    'Cache-Control': 'no-store',
    'Content-Type': type,
    'Content-Length': Buffer.byteLength(body),
    'X-Content-Type-Options': 'nosniff',
    ...headers,
  });
  response.end(body);
}

export function errorPage(error: LeafmintError, authScheme: 'Bearer' | 'Basic'): Page {
  const headers = {
    ...(error.code === 'UNAUTHENTICATED' && { 'WWW-Authenticate': `${authScheme} realm="leafmint"` }),
    ...(error.retryable && { 'Retry-After': 1 }),
  };
  return { status: STATUS_OF[error.code], type: PLAIN_TEXT, body: `${error.code}: ${error.message}\n`, headers };
}
