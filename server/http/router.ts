import type { IncomingMessage, ServerResponse } from 'node:http';
import { LeafmintError } from '../../core/errors.js';
import { addressOf } from '../../core/host-port.js';
import type { Mode } from '../../core/requests.js';
import type { Access } from '../service/access.js';
import { Refusal } from '../service/refusal.js';
import type { Service } from '../service/service.js';
import { checkBrowser } from './browser-guard.js';
import { type Exchange, whenOver } from './exchange.js';
import { SEGMENT_ROUTE, SNOWFLAKE_ROUTE, serveIds } from './id-routes.js';
import { errorPage, type Page, PLAIN_TEXT, sendPage } from './replies.js';
import type { Routes } from './routes.js';

/** It grants no other origin anything, so a browser's preflight fails. */
const METHODS: Page = { type: PLAIN_TEXT, body: '', headers: { Allow: 'GET, HEAD, POST, PUT, PATCH, DELETE' } };
/** A watcher's page takes about as much room as this many IDs. */
const PAGE_IDS = 10_000;
/** What Spring, and so Leaf, passes over in a path: `;parameters`, a doubled slash and a trailing one. */
const UNTIDY = /;|\/\/|.\/$/;

export class Router {
  constructor(
    private readonly service: Service,
    private readonly routes: Routes,
  ) {}

  /** Like Leaf, it answers every method as it does GET. */
  handle(exchange: Exchange): void {
    const url = exchange.request.url as string;
    const queryAt = url.indexOf('?');
    const path = tidy(queryAt < 0 ? url : url.slice(0, queryAt));
    const query = queryAt < 0 ? '' : url.slice(queryAt);
    const mode = modeOf(path);
    if (exchange.request.method === 'OPTIONS') sendPage(exchange.response, METHODS);
    else if (mode) this.handleIds(exchange, mode, path, query);
    else void this.handlePage(exchange, path, query);
  }

  private handleIds(exchange: Exchange, mode: Mode, path: string, query: string): void {
    const { request, response } = exchange;
    const stopTimer = this.service.calls.http.start();
    try {
      checkBrowser(request, this.service.access);
      serveIds(this.service, exchange, mode, path, query)?.catch((error) => this.fail(response, error, 'Bearer'));
    } catch (error) {
      this.fail(response, error, 'Bearer');
    }
    if (stopTimer && response.writableEnded) stopTimer();
    else if (stopTimer) whenOver(exchange, stopTimer);
  }

  private async handlePage(exchange: Exchange, path: string, query: string): Promise<void> {
    const { request, response, connection } = exchange;
    const { access, replies } = this.service;
    const route = Object.hasOwn(this.routes, path) ? this.routes[path] : undefined;
    if (!route) return sendPage(response, NO_SUCH_ROUTE);
    try {
      if (route.audience !== 'anyone') checkBrowser(request, access);
      if (route.audience === 'caller') access.identify(asBearer(request.headers.authorization));
      if (route.audience === 'watcher') {
        checkWatcher(request, access);
        whenOver(exchange, replies.hold(connection, PAGE_IDS));
      }
      sendPage(response, await route.answer(new URLSearchParams(query)));
    } catch (error) {
      this.fail(response, error, 'Basic');
    }
  }

  private fail(response: ServerResponse, error: unknown, authScheme: 'Bearer' | 'Basic'): void {
    const { remoteAddress: host, remotePort: port = 0 } = response.req.socket;
    sendPage(response, errorPage(this.service.failed(error, host && addressOf({ host, port })), authScheme));
  }
}

const NO_SUCH_ROUTE = errorPage(
  new LeafmintError('NOT_FOUND', `no such route; IDs are at ${SEGMENT_ROUTE}KEY and ${SNOWFLAKE_ROUTE}/KEY`),
  'Bearer',
);

function tidy(path: string): string {
  if (!UNTIDY.test(path)) return path;
  const segments = path.split('/').map((segment) => segment.replace(/;.*/, ''));
  return `/${segments.filter(Boolean).join('/')}`;
}

function modeOf(path: string): Mode | undefined {
  if (path.startsWith(SEGMENT_ROUTE) || `${path}/` === SEGMENT_ROUTE) return 'segment';
  return path === SNOWFLAKE_ROUTE || path.startsWith(`${SNOWFLAKE_ROUTE}/`) ? 'snowflake' : undefined;
}

/** A browser asks for another token only after a 401, so a person never gets a 403. */
function checkWatcher({ headers }: IncomingMessage, access: Access): void {
  try {
    access.checkWatch(asBearer(headers.authorization));
  } catch (error) {
    if (!(error instanceof Refusal && headers.accept?.includes('text/html'))) throw error;
    const how = 'Reload the page, and give an admin token or one with @watch as the password, with any user name';
    throw new Refusal('UNAUTHENTICATED', `${error.message}.\n${how}.`, error.caller);
  }
}

/** A browser can only send a token by Basic authentication, so pages take it as the password, or as a lone user name. */
function asBearer(header: string | undefined): string | undefined {
  if (!header || !/^basic /i.test(header)) return header;
  const credentials = Buffer.from(header.slice('basic '.length), 'base64').toString();
  return `Bearer ${credentials.slice(credentials.indexOf(':') + 1) || credentials.slice(0, -1)}`;
}
