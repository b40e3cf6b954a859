import { LeafmintError } from '../../../core/errors.js';

export interface ZooKeeperAddress {
  readonly servers: readonly { host: string; port: number }[];
  /** The node under which all of Leafmint's nodes live. */
  readonly root: string;
  /** The address in a fixed form. */
  readonly label: string;
}

const SERVER = /^(?:\[(?<ipv6>[\da-f:.]+)\]|(?<name>[\w.-]+))(?::(?<port>\d{1,5}))?$/i;
const ROOT = /^(\/(?!\.\.?(\/|$))[\w.:@-]+)+$/;

/** Reads a connect string, `host:port,host:port/root`. */
export function parseAddress(text: string): ZooKeeperAddress {
  const [hosts = '', ...path] = text.split('/');
  const root = `/${path.join('/').trim().replace(/\/$/, '') || 'leafmint'}`;
  const names = hosts.split(',').map((name) => name.trim().toLowerCase());
  const servers = names.map((server) => {
    const { ipv6, name, port = '2181' } = SERVER.exec(server)?.groups ?? {};
    const host = ipv6 ?? name;
    if (host && Number(port) > 0 && Number(port) < 65_536 && ROOT.test(root)) return { host, port: Number(port) };
    throw new LeafmintError('INVALID_ARGUMENT', '--zookeeper must look like host:2181,host:2181/root');
  });
  return { servers, root, label: `${names.toSorted().join(',')}${root}` };
}
