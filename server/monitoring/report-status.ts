import { hostname } from 'node:os';
import { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';
import type { Snowflake } from '../ids/snowflake/snowflake.js';
import type { KeyBook } from './key-book.js';
import type { KeyFigures } from './key-figures.js';
import type { EventMetrics } from './metrics.js';
import { healthOfModes, layoutSecondsOf } from './modes.js';
import type { Observer } from './observer.js';
import type { KeyStatus, KeysStatus, SnowflakeStatus, Status, Traffic } from './page/status.js';
import { keyProblem, pageProblems, troubledKeys } from './problems.js';
import { ORDERS, type Order } from './ranking.js';
import type { Rate } from './rate.js';
import { tokenUse } from './token-use.js';

const PAGE_SIZE = 25;
const MAX_FILTER_LENGTH = 256;

export interface KeyQuery {
  filter: string;
  order: Order;
  offset: number;
  /** The name of a key to show on its own. */
  key: string;
}

export function parseKeyQuery(query: URLSearchParams): KeyQuery {
  const filter = query.get('filter') ?? '';
  const order = query.get('order')?.trim().toLowerCase() || 'worst';
  const offset = query.get('offset')?.trim() || '0';
  const invalid = (message: string) => new LeafmintError('INVALID_ARGUMENT', message);
  if (filter.length > MAX_FILTER_LENGTH) throw invalid(`filter has at most ${MAX_FILTER_LENGTH} characters`);
  if (!Object.hasOwn(ORDERS, order)) {
    throw invalid(`order must be one of ${Object.keys(ORDERS).join(', ')} (got ${quote(order)})`);
  }
  if (!/^\d+$/.test(offset)) throw invalid(`offset must be a whole number (got ${quote(offset)})`);
  return { filter, order: order as Order, offset: Number(offset), key: query.get('key') ?? '' };
}

export async function reportStatus(observer: Observer, events: EventMetrics, query: KeyQuery): Promise<Status> {
  const { service, book, fleet } = observer;
  const { command } = fleet.identity;
  const { allocators } = service;
  await Promise.all([observer.freshen('person'), allocators.snowflake && observer.workerReading.freshen()]);
  const keys = book && (await keysStatus(book, query, command));
  const problems = pageProblems(observer, await book?.overview(), command);
  return {
    host: hostname(),
    phase: service.phase,
    nowMs: Date.now(),
    uptimeSeconds: process.uptime(),
    problems,
    needsToken: !service.access.anonymous?.rights.admin,
    fleet: fleet.status,
    tokens: tokenUse(service.access),
    modes: healthOfModes(service).map(({ mode, canIssue, failure }) => ({
      mode,
      store: service.storeLabels[mode] ?? '',
      canIssue,
      failure: failure?.message,
      ...traffic(allocators.issued[mode], observer.issued[mode]),
    })),
    errors: Object.fromEntries(service.errors),
    ...(await events.totals()),
    keys,
    snowflake: allocators.snowflake && snowflakeStatus(allocators.snowflake, observer),
  };
}

async function keysStatus(book: KeyBook, query: KeyQuery, command: (words: string) => string): Promise<KeysStatus> {
  const [found, overview] = await Promise.all([book.search(query.filter, query.order), book.overview()]);
  const { ageMs, failure } = book.survey;
  const lastPageOffset = Math.max(0, Math.ceil(found.keys.length / PAGE_SIZE) - 1) * PAGE_SIZE;
  const offset = query.offset < found.keys.length ? query.offset : lastPageOffset;
  const page = found.keys.slice(offset, offset + PAGE_SIZE);
  const chosen = book.find(query.key);
  for (const key of chosen ? [chosen] : page) book.keepPlotting(key);

  const show = (key: KeyFigures) => keyStatus(key, book);
  const [soonest] = overview.soonest.filter((key) => key.runoutSeconds < Infinity);
  const [leanest] = overview.leanest.filter((key) => key.stockSeconds < Infinity);
  return {
    counts: overview.counts,
    surveyAgeSeconds: ageMs === undefined ? null : ageMs / 1_000,
    surveyFailure: failure?.message,
    troubled: troubledKeys(overview).map(show),
    chosen: chosen && { ...show(chosen), problem: keyProblem(chosen, command) },
    createCommand: command('keys create order'),
    soonest: soonest && show(soonest),
    leanest: leanest && show(leanest),
    matches: found.matches,
    listed: found.keys.length,
    offset,
    pageSize: PAGE_SIZE,
    page: page.map(show),
  };
}

function keyStatus(key: KeyFigures, book: KeyBook): KeyStatus {
  const { name, description, kind, state, refusal, used } = key;
  const active = book.segments.find(name);
  return {
    name,
    description,
    kind,
    state,
    refusal,
    failure: key.failure,
    assigned: String(key.assigned),
    last: String(key.last),
    used,
    fleetRate: key.fleetPerSecond,
    fleetStock: String(key.fleetStock),
    buffers: active?.allocator.levels.map(({ size, left }) => ({ size: String(size), left: String(left) })),
    stockSeconds: finiteOrNull(key.stockSeconds),
    runoutSeconds: finiteOrNull(key.runoutSeconds),
    ...traffic(active?.issued ?? 0, key.issued),
  };
}

function snowflakeStatus(snowflake: Snowflake, { workers, workerReading }: Observer): SnowflakeStatus {
  return {
    headroomSeconds: snowflake.headroomMs / 1_000,
    layoutSeconds: layoutSecondsOf(snowflake),
    obstacle: snowflake.obstacle()?.message,
    capacity: snowflake.layout.workers,
    workers: workers.toSorted((a, b) => +b.current - +a.current || +b.alive - +a.alive || a.id - b.id),
    workersFailure: workerReading.failure?.message,
  };
}

function traffic(issued: number, rate: Rate | undefined): Traffic {
  return { issued: String(issued), perSecond: rate?.perSecond ?? 0, plot: rate?.plot ?? [] };
}

function finiteOrNull(seconds: number): number | null {
  return Number.isFinite(seconds) ? seconds : null;
}
