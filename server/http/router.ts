import type { IncomingMessage, ServerResponse } from 'node:http';
import { LeafmintError } from '../../core/errors.js';
import type { Mode } from '../../core/requests.js';
import type { Service } from '../service/service.js';
import { checkBrowser } from './browser-guard.js';
import { SEGMENT_ROUTE, SNOWFLAKE_ROUTE, serveIds } from './id-routes.js';
import { errorPage, type Page, PLAIN_TEXT, sendPage } from './replies.js';
import type { Routes } from './routes.js';

const ONLY_GET: Page = { status: 405, type: PLAIN_TEXT, body: 'only GET is served\n', headers: { Allow: 'GET' } };

export class Router {
  constructor(
    private readonly service: Service,
    private readonly routes: Routes,
  ) {}

  handle(request: IncomingMessage, response: ServerResponse): void {
    const mode = modeOf(request.url as string);
    // A HEAD for IDs would use them up and show none.
    if (request.method !== 'GET' && (mode || request.method !== 'HEAD')) sendPage(response, ONLY_GET);
    else if (mode) this.handleIds(request, response, mode);
    else void this.handlePage(request, response);
  }

  private handleIds(request: IncomingMessage, response: ServerResponse, mode: Mode): void {
    try {
      checkBrowser(request, this.service.access);
      serveIds(this.service, request, response, mode)?.catch((error) => this.fail(response, error, 'Bearer'));
    } catch (error) {
      this.fail(response, error, 'Bearer');
    }
  }

  private async handlePage(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { access } = this.service;
    const url = request.url as string;
    const [path = ''] = url.split('?', 1);
    const route = Object.hasOwn(this.routes, path) ? this.routes[path] : undefined;
    if (!route) return sendPage(response, NO_SUCH_ROUTE);
    try {
      if (route.audience !== 'anyone') checkBrowser(request, access);
      if (route.audience === 'caller') access.identify(asBearer(request.headers.authorization));
      if (route.audience === 'watcher') access.checkWatch(asBearer(request.headers.authorization));
      sendPage(response, await route.answer(new URLSearchParams(url.slice(path.length))));
    } catch (error) {
      this.fail(response, error, 'Basic');
    }
  }

  private fail(response: ServerResponse, error: unknown, authScheme: 'Bearer' | 'Basic'): void {
    sendPage(response, errorPage(this.service.failed(error), authScheme));
  }
}

const NO_SUCH_ROUTE = errorPage(
  new LeafmintError('NOT_FOUND', `no such route; IDs are at ${SEGMENT_ROUTE}KEY and ${SNOWFLAKE_ROUTE}/KEY`),
  'Bearer',
);

function modeOf(url: string): Mode | undefined {
  if (url.startsWith(SEGMENT_ROUTE)) return 'segment';
  const next = url.startsWith(SNOWFLAKE_ROUTE) ? url.charAt(SNOWFLAKE_ROUTE.length) : undefined;
  return next === '/' || next === '?' || next === '' ? 'snowflake' : undefined;
}

/** A browser can only send a token as the password of Basic authentication, so pages take that too. */
function asBearer(header: string | undefined): string | undefined {
  if (!header || !/^basic /i.test(header)) return header;
  const credentials = Buffer.from(header.slice('basic '.length), 'base64').toString();
  return `Bearer ${credentials.slice(credentials.indexOf(':') + 1)}`;
}
