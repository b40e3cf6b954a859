import type { ServerResponse } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LeafmintError } from '../../core/errors.js';
import { type IdRange, type Ids, slicesOf } from '../../core/ranges.js';
import { type Mode, quote } from '../../core/requests.js';
import { decimalLines, lengthOfLines, MAX_LINE_BYTES } from '../ids/decimal-lines.js';
import type { Format } from '../ids/format/format.js';
import { Hangup } from '../service/hangup.js';
import { SMALL_REPLY_IDS, weightOf } from '../service/reply-budget.js';
import type { Service } from '../service/service.js';
import { type Exchange, whenOver, whenRead } from './exchange.js';
import { PLAIN_TEXT, startIds } from './replies.js';

// Leaf's routes. Its Snowflake route has a key too, and ignores it.
export const SEGMENT_ROUTE = '/api/segment/get/';
export const SNOWFLAKE_ROUTE = '/api/snowflake/get';

/** A larger batch is written in slices, with other callers served between them. */
const SLICE_IDS = 4_096;
const ACCEPTS_TEXT = /text\/plain|(?:text|\*)\/\*/i;
const ACCEPTS_JSON = /application\/json/i;

/** Answers one bare ID, or with `?count=N` one a line. It returns a promise only if it has to wait. */
export function serveIds(
  service: Service,
  exchange: Exchange,
  mode: Mode,
  path: string,
  query: string,
): Promise<void> | undefined {
  const { allocators } = service;
  const key = mode === 'segment' ? decodeKey(path.slice(SEGMENT_ROUTE.length)) : '';
  const parameters = query === '' ? undefined : new URLSearchParams(query);
  const asked = parameters && countOf(parameters);
  const count = asked ?? 1;
  const allowance = service.access.checkDraw(exchange.request.headers.authorization, mode, key);
  service.replies.makeRoom(exchange.connection, count);
  const alphabet = parameters?.get('alphabet') ?? '';
  const format = allocators.formatOf(mode, key, alphabet);

  const ranges = allocators.tryIssue(mode, key, count, allowance);
  if (ranges) return send(service, exchange, ranges, asked, format);
  const hangup = new Hangup();
  whenOver(exchange, hangup.abort);
  return allocators
    .issue({ mode, key, count, allowance }, hangup)
    .then((issued) => send(service, exchange, issued, asked, allocators.formatOf(mode, key, alphabet)));
}

function send(
  service: Service,
  exchange: Exchange,
  ranges: Ids[],
  asked: number | undefined,
  format: Format | undefined,
): undefined {
  const { request, response, connection } = exchange;
  if (asked === undefined) {
    const { start } = ranges[0] as IdRange;
    const id = format ? format.textOf(start) : `${start}`;
    if (format) startIds(response, PLAIN_TEXT, format.template.bytes);
    else startIds(response, typeOfOneId(request.headers.accept), id.length);
    // `end(id)` would queue an empty chunk behind the ID, and writing the two as a list costs a tenth of the request.
    response.write(id, format && id.length < format.template.bytes ? 'utf8' : 'latin1');
    response.socket?.uncork();
    response.end();
    return;
  }
  const length = format ? asked * format.lineBytes : lengthOfLines(ranges);
  if (asked > SMALL_REPLY_IDS) whenRead(exchange, service.replies.hold(connection, format ? weightOf(length) : asked));
  startIds(response, format ? PLAIN_TEXT : 'text/plain', length);
  if (asked <= SLICE_IDS) response.end(format ? format.lines(ranges) : decimalLines(ranges));
  else void sendInSlices(response, ranges, format);
}

async function sendInSlices(response: ServerResponse, ids: Ids[], format: Format | undefined): Promise<void> {
  const room = Buffer.allocUnsafe(SLICE_IDS * (format?.lineBytes ?? MAX_LINE_BYTES));
  for (const slice of slicesOf(ids, SLICE_IDS)) {
    const lines = format ? format.lines(slice, room) : decimalLines(slice, room);
    const failure = await new Promise((sent) => response.write(lines, sent));
    if (failure) return;
    await nextTurn();
  }
  response.end();
}

/**
 * Spring reads a `Long` only from JSON, and Leaf labels its digits so. Whoever also takes text gets text, since a
 * JavaScript client would parse JSON by itself and round the ID.
 */
function typeOfOneId(accept: string | undefined): string {
  return accept !== undefined && ACCEPTS_JSON.test(accept) && !ACCEPTS_TEXT.test(accept)
    ? 'application/json'
    : 'text/plain';
}

function decodeKey(encoded: string): string {
  if (!encoded.includes('%')) return encoded;
  try {
    return decodeURIComponent(encoded);
  } catch {
    throw new LeafmintError('INVALID_ARGUMENT', `the key ${quote(encoded)} is not percent-encoded UTF-8`);
  }
}

function countOf(parameters: URLSearchParams): number | undefined {
  const text = parameters.get('count');
  if (text === null) return undefined;
  if (/^\d+$/.test(text.trim())) return Number(text);
  throw new LeafmintError('INVALID_ARGUMENT', `count must be a whole number (got ${quote(text)})`);
}
