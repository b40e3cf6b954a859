import type { IncomingMessage, ServerResponse } from 'node:http';
import { LeafmintError } from '../../core/errors.js';
import type { IdRange } from '../../core/ranges.js';
import { type Mode, quote } from '../../core/requests.js';
import { decimalLines } from '../ids/decimal-lines.js';
import { Hangup } from '../service/hangup.js';
import { SMALL_REPLY_IDS } from '../service/reply-budget.js';
import type { Service } from '../service/service.js';
import { sendIds } from './replies.js';

// Leaf's routes. Its Snowflake route has a key too, and ignores it.
export const SEGMENT_ROUTE = '/api/segment/get/';
export const SNOWFLAKE_ROUTE = '/api/snowflake/get';

/** Answers one bare decimal, or with `?count=N` one a line. It returns a promise only if it has to wait. */
export function serveIds(
  service: Service,
  request: IncomingMessage,
  response: ServerResponse,
  mode: Mode,
): Promise<void> | undefined {
  const url = request.url as string;
  const queryAt = url.indexOf('?');
  const key = mode === 'segment' ? decodeKey(url.slice(SEGMENT_ROUTE.length, queryAt < 0 ? url.length : queryAt)) : '';
  const asked = queryAt < 0 ? undefined : countOf(url.slice(queryAt));
  const count = asked ?? 1;
  service.access.checkDraw(request.headers.authorization, mode, key);
  if (count > SMALL_REPLY_IDS) whenOver(response, request, service.replies.hold(request.socket, count));

  const ranges = service.allocators.tryIssue(mode, key, count);
  if (ranges) return send(response, ranges, asked);
  const hangup = new Hangup();
  whenOver(response, request, hangup.abort);
  return service.allocators.issue({ mode, key, count }, hangup).then((issued) => send(response, issued, asked));
}

function send(response: ServerResponse, ranges: IdRange[], asked: number | undefined): undefined {
  sendIds(response, asked === undefined ? `${(ranges[0] as IdRange).start}` : decimalLines(ranges));
}

/** A pipelined reply that was never started is not told when the connection closes, but its request is. */
function whenOver(response: ServerResponse, request: IncomingMessage, action: () => void): void {
  response.on('close', action);
  if (!response.socket) request.on('close', action);
}

function decodeKey(encoded: string): string {
  if (!encoded.includes('%')) return encoded;
  try {
    return decodeURIComponent(encoded);
  } catch {
    throw new LeafmintError('INVALID_ARGUMENT', `the key ${quote(encoded)} is not percent-encoded UTF-8`);
  }
}

function countOf(query: string): number | undefined {
  const text = new URLSearchParams(query).get('count');
  if (text === null) return undefined;
  if (/^\d+$/.test(text.trim())) return Number(text);
  throw new LeafmintError('INVALID_ARGUMENT', `count must be a whole number (got ${quote(text)})`);
}
