import { Socket } from 'node:net';
import pg from 'pg';
import { LeafmintError } from '../../../core/errors.js';
import type { HostPort } from '../../../core/host-port.js';
import type { StoreAddress } from '../kind.js';
import type { Link } from '../pool.js';
import { parseStoreUrl, type StoreUrl } from '../store-url.js';
import { type Tls, tlsOf, tlsOptions } from '../url-tls.js';

export interface Target extends StoreUrl {
  readonly label: string;
  readonly tls: Tls | undefined;
  readonly schema: string | undefined;
}

/** Of several servers, one that is silent for this long is passed over. */
const PATIENCE_MS = 1_000;

export const WRITABLE = `SELECT current_setting('transaction_read_only') = 'off' AS writable`;

/** Every value stays the text that the server sent, so none is rounded. A boolean becomes 1 or 0, as in MySQL. */
const AS_TEXT = {
  getTypeParser: (type: number) =>
    type === pg.types.builtins.BOOL ? (text: string) => (text === 't' ? '1' : '0') : String,
} as pg.CustomTypesConfig;

export function targetOf({ url, tlsCa }: StoreAddress): Target {
  const parsed = parseStoreUrl(url, {
    product: 'PostgreSQL',
    scheme: /^postgres(ql)?(\+(psycopg2?|asyncpg|pg8000))?$/,
    defaultPort: 5432,
    severalServers: true,
    path: /^[^/]+$/,
    example: 'postgres://user:password@host:5432/database',
  });
  const { parameters } = parsed;
  const bound = parameters.choose('channelbinding', { require: true, prefer: false, disable: false });
  const tls = tlsOf(parameters, tlsCa, bound);
  const schema = parameters.take('schema', 'currentschema', 'searchpath');
  // Of several servers the primary is taken, whatever these say.
  for (const name of ['targetsessionattrs', 'targetservertype']) parameters.take(name);
  parameters.finish();
  const place = schema === undefined ? parsed.place : `${parsed.place}?schema=${encodeURIComponent(schema)}`;
  return { ...parsed, place, label: `PostgreSQL at ${place}`, tls, schema };
}

/** Opens connections to whichever of the target's servers takes writes, and starts with the last one that did. */
export function connectorOf(target: Target): (onLost: () => void) => Link<pg.Client> {
  const { servers } = target;
  let primary = servers[0];
  if (servers.length === 1) return (onLost) => openConnection(target, primary, onLost);

  return (onLost) => {
    let link: Link<pg.Client> | undefined;
    let destroyed = false;
    async function findPrimary(): Promise<pg.Client> {
      let failure: unknown = new LeafmintError('UNAVAILABLE', `no server of ${target.label} takes writes`);
      for (const server of new Set([primary, ...servers])) {
        if (destroyed) break;
        let chosen = false;
        link = openConnection(target, server, () => chosen && onLost());
        const timer = setTimeout(link.destroy, PATIENCE_MS);
        try {
          const client = await link.ready;
          chosen = (await client.query(WRITABLE)).rows[0].writable === '1';
          if (chosen) primary = server;
          if (chosen) return client;
        } catch (error) {
          // What a server has said, such as a wrong password, tells more than another's silence.
          if (!(failure instanceof pg.DatabaseError)) failure = error;
        } finally {
          clearTimeout(timer);
        }
        link.destroy();
      }
      throw failure;
    }
    const destroy = (): void => {
      destroyed = true;
      link?.destroy();
    };
    return { ready: findPrimary(), destroy };
  };
}

function openConnection(target: Target, { host, port }: HostPort, onLost: () => void): Link<pg.Client> {
  const { user, password, path: database, tls } = target;
  // The socket is ours because the driver's own `end` waits for the server, which may be frozen.
  const socket = new Socket();
  const client = new pg.Client({
    stream: () => socket,
    ...{ host, port, user, database },
    // For an empty text the driver would send PGPASSWORD, which was never meant for this server.
    password: () => password,
    ssl: tls && tlsOptions(tls, host),
    enableChannelBinding: true,
    application_name: 'leafmint',
    keepAlive: true,
    keepAliveInitialDelayMillis: 30_000,
    types: AS_TEXT,
  });
  client.on('error', onLost);
  socket.on('close', onLost);
  return { ready: client.connect().then(() => client), destroy: () => void socket.destroy() };
}
