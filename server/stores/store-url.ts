import { LeafmintError } from '../../core/errors.js';

export interface StoreUrl {
  readonly scheme: string;
  readonly host: string;
  readonly port: number;
  readonly user: string;
  readonly password: string;
  /** Without its slash. */
  readonly path: string;
  readonly parameters: URLSearchParams;
  /** `host:port/path`, which is safe to show. */
  readonly place: string;
}

export interface UrlForm {
  readonly product: string;
  readonly schemes: readonly string[];
  readonly defaultPort: number;
  readonly path: RegExp;
  readonly example: string;
}

/** No message here repeats the text, since a malformed URL can have its password anywhere. */
export function parseStoreUrl(text: string, form: UrlForm): StoreUrl {
  const parsed = partsOf(text.trim(), form.defaultPort);
  if (parsed?.host && form.schemes.includes(parsed.scheme) && form.path.test(parsed.path)) return parsed;
  throw new LeafmintError(
    'INVALID_ARGUMENT',
    `a ${form.product} URL looks like ${form.example}, with any / ? # or % in the password percent-encoded`,
  );
}

function partsOf(text: string, defaultPort: number): StoreUrl | undefined {
  try {
    const url = new URL(text);
    // Either means that an unescaped character ended the password early.
    if (url.hash || `${url.pathname}${url.search}`.includes('@')) return undefined;
    const port = Number(url.port || defaultPort);
    return {
      scheme: url.protocol.slice(0, -1),
      host: url.hostname.replace(/^\[(.*)\]$/, '$1'),
      port,
      user: decodeURIComponent(url.username),
      password: decodeURIComponent(url.password),
      path: decodeURIComponent(url.pathname.slice(1)),
      parameters: url.searchParams,
      place: `${url.hostname}:${port}${url.pathname}`,
    };
  } catch {
    return undefined;
  }
}
