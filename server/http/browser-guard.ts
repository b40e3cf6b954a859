import type { IncomingMessage } from 'node:http';
import { LeafmintError } from '../../core/errors.js';
import type { Access } from '../service/access.js';

const LOOPBACK_HOST = /^(?:127(?:\.\d{1,3}){3}|(?:[\w-]+\.)*localhost\.?|\[::1\])(?::\d+)?$/i;
const STATUS_PAGE = /^\/(?:\?|$)/;

/** Keeps a web page from another origin from using the visitor's browser to reach this server. */
export function checkBrowser({ headers, url }: IncomingMessage, access: Access): void {
  // A page can point its own name at 127.0.0.1, and the browser then takes this server for the page's own.
  if (access.trustsLocalCallers && !(access.hasTokens && headers.authorization)) checkHost(headers.host);

  const site = headers['sec-fetch-site'];
  const foreign =
    site === undefined ? isForeign(headers.origin, headers.host) : site !== 'same-origin' && site !== 'none';
  // A link to the status page may be followed from anywhere: the page that holds the link cannot read it.
  if (!foreign || (STATUS_PAGE.test(url as string) && headers['sec-fetch-dest'] === 'document')) return;
  throw new LeafmintError('PERMISSION_DENIED', 'requests from a web page of another origin are refused');
}

function checkHost(host: string | undefined): void {
  if (host === undefined || LOOPBACK_HOST.test(host)) return;
  throw new LeafmintError('PERMISSION_DENIED', 'without a token, this server answers only to localhost or 127.0.0.1');
}

function isForeign(origin: string | undefined, host: string | undefined): boolean {
  return origin !== undefined && URL.parse(origin)?.host !== host;
}
