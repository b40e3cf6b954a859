import { hostname } from 'node:os';
import { addressOf, type HostPort } from '../../core/host-port.js';
import { DEFAULT_LISTEN } from '../cli/serve-flags.js';
import type { Identity } from '../monitoring/fleet-watch.js';
import { processNumber } from './processes/number.js';

const EVERY_ADDRESS = new Set(['0.0.0.0', '::']);

export function identityOf(grpc: HostPort, http: HostPort | undefined, tls: boolean): Identity {
  const reachable = ({ host, port }: HostPort): string =>
    addressOf({ host: EVERY_ADDRESS.has(host) ? hostname() : host, port });
  const address = reachable(grpc);
  const program = process.env.npm_command ? 'npx leafmint' : 'leafmint';
  const flags = `${address === DEFAULT_LISTEN ? '' : ` --addr ${address}`}${tls ? ' --tls' : ''}`;
  return {
    name: `${hostname()}:${grpc.port}${processNumber ? `#${processNumber}` : ''}`,
    address,
    url: http ? `${tls ? 'https' : 'http'}://${reachable(http)}/` : '',
    // Flags go before a `--`, after which every word is an argument.
    command: (words) => `${program} ${words.replace(/ -- |$/, (end) => flags + end)}`,
  };
}
