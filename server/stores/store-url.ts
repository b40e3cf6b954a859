import { LeafmintError } from '../../core/errors.js';
import type { HostPort } from '../../core/host-port.js';
import { UrlParameters } from './url-parameters.js';

export interface StoreUrl {
  readonly scheme: string;
  readonly servers: readonly [HostPort, ...HostPort[]];
  readonly user: string;
  readonly password: string;
  /** Without its slash. */
  readonly path: string;
  /** All but the user and the password. */
  readonly parameters: UrlParameters;
  /** `host:port/path`, which is safe to show. */
  readonly place: string;
}

export interface UrlForm {
  readonly product: string;
  readonly scheme: RegExp;
  readonly defaultPort: number;
  /** Whether it may list several servers, with commas between them. */
  readonly severalServers?: boolean;
  readonly path: RegExp;
  readonly example: string;
}

const PARTS = /^(?:jdbc:)?(?<start>[\w+]+:\/\/(?:[^/?#]*@)?)(?<hosts>[^/?#]+)(?<rest>.*)$/i;

/** No message here repeats the text, since a malformed URL can have its password anywhere. */
export function parseStoreUrl(text: string, form: UrlForm): StoreUrl {
  const parts = partsOf(text.trim(), form.defaultPort);
  const fits = parts && form.scheme.test(parts.scheme) && form.path.test(parts.path);
  if (!fits || (parts.servers.length > 1 && !form.severalServers)) {
    throw new LeafmintError(
      'INVALID_ARGUMENT',
      `a ${form.product} URL looks like ${form.example}, with any / ? # or % in the password percent-encoded`,
    );
  }
  const parameters = new UrlParameters(form.product, parts.search);
  const [user, password] = [parameters.take('user', 'username'), parameters.take('password')];
  return { ...parts, user: user ?? parts.user, password: password ?? parts.password, parameters };
}

function partsOf(
  text: string,
  defaultPort: number,
): (Omit<StoreUrl, 'parameters'> & { search: URLSearchParams }) | undefined {
  const { start, hosts = '', rest } = PARTS.exec(text)?.groups ?? {};
  try {
    const urls = hosts.split(',').map((host) => new URL(`${start}${host.trim()}${rest}`));
    const url = urls[0] as URL;
    const besidesCredentials = url.pathname + url.search.replace(/[?&](user|username|password)=[^&]*/gi, '');
    // Either means that an unescaped character ended the password early.
    if (url.hash || besidesCredentials.includes('@') || urls.some(({ hostname }) => !hostname)) return undefined;
    const portOf = ({ port }: URL): number => Number(port || defaultPort);
    const servers = urls.map((url) => ({ host: url.hostname.replace(/^\[(.*)\]$/, '$1'), port: portOf(url) }));
    return {
      scheme: url.protocol.slice(0, -1),
      servers: servers as [HostPort, ...HostPort[]],
      user: decodeURIComponent(url.username),
      password: decodeURIComponent(url.password),
      path: decodeURIComponent(url.pathname.slice(1)),
      search: url.searchParams,
      place: urls.map((url) => `${url.hostname}:${portOf(url)}`).join() + url.pathname,
    };
  } catch {
    return undefined;
  }
}
