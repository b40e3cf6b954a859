import { LeafmintError } from '../../../core/errors.js';
import { type HostPort, parseHostPort } from '../../../core/host-port.js';

export interface ZooKeeperAddress {
  readonly servers: readonly HostPort[];
  /** The node under which all of Leafmint's nodes live. */
  readonly root: string;
  /** The address in a fixed form. */
  readonly label: string;
}

const DEFAULT_PORT = 2181;
const ROOT = /^(\/(?!\.\.?(\/|$))[\w.:@-]+)+$/;

/** Reads a connect string, `host:port,host:port/root`, which may start with `zookeeper://`. */
export function parseAddress(text: string): ZooKeeperAddress {
  const [hosts = '', ...path] = text.replace(/^\s*(zookeeper:\/\/\s*)+/i, '').split('/');
  const root = `/${path.join('/').trim().replace(/\/$/, '') || 'leafmint'}`;
  const names = hosts.split(',').map((name) => name.trim().toLowerCase());
  const servers = names.map((name) => {
    const server = parseHostPort(name, DEFAULT_PORT);
    if (server?.port && ROOT.test(root)) return server;
    throw new LeafmintError('INVALID_ARGUMENT', '--zookeeper must look like host:2181,host:2181/root');
  });
  return { servers, root, label: `${names.toSorted().join(',')}${root}` };
}
