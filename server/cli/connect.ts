import { type Command, InvalidArgumentError } from 'commander';
import type { ConnectionOptions } from '../../client/channel.js';
import type { Call, Servers } from '../../client/servers.js';
import { LeafmintError } from '../../core/errors.js';
import { duration, envOption, readTextFile } from './arguments.js';

const DEFAULT_ADDRESS = '127.0.0.1:7410';

export interface ConnectionFlags {
  addr: string[];
  /** In milliseconds. */
  timeout: number;
  fleet?: string;
  token?: string;
  tokenFile?: string;
  tls?: boolean;
  tlsCa?: string;
  tlsClientCert?: string;
  tlsClientKey?: string;
  tlsServerName?: string;
}

export function addConnectionOptions(command: Command, defaultTimeout = '5s'): void {
  const options = [
    envOption('--addr <host:port>', 'the gRPC address of a server, or several with commas')
      .argParser(addressList)
      .default([DEFAULT_ADDRESS], DEFAULT_ADDRESS),
    envOption('--fleet <id>', 'use only servers of this fleet, as `leafmint init` printed it; several with commas'),
    envOption('--timeout <duration>', 'how long a server has to answer one call')
      .argParser(timeout)
      .default(timeout(defaultTimeout), defaultTimeout),
    envOption('--token <token>', 'a bearer token; other users can see flags, so prefer the variable or a file'),
    envOption('--token-file <file>', 'a file that holds the token'),
    envOption('--tls', 'connect over TLS; each --tls-* flag implies it'),
    envOption('--tls-ca <file>', "the authority that signed the server's certificate, in PEM"),
    envOption('--tls-client-cert <file>', 'the certificate for mutual TLS, in PEM'),
    envOption('--tls-client-key <file>', 'its private key, in PEM'),
    envOption('--tls-server-name <name>', "the name in the server's certificate, if it is not the host of --addr"),
  ];
  for (const option of options) command.addOption(option.helpGroup('Connection:'));
  command.hook('preAction', preferTokenFlag);
}

function addressList(text: string): string[] {
  const addresses = text.split(/[\s,]+/).filter(Boolean);
  if (addresses.length > 0) return addresses;
  throw new InvalidArgumentError('It must be HOST:PORT, or several with commas.');
}

function timeout(text: string): number {
  const timeoutMs = duration(text);
  if (timeoutMs > 0) return timeoutMs;
  throw new InvalidArgumentError('It must be above 0.');
}

/** A token given one way by a flag beats one given the other way by a variable. */
function preferTokenFlag(command: Command): void {
  const [token, file] = ['token', 'tokenFile'].map((name) => command.getOptionValueSource(name));
  if (token === 'cli' && file === 'env') command.setOptionValue('tokenFile', undefined);
  if (token === 'env' && file === 'cli') command.setOptionValue('token', undefined);
}

/** Connects for as long as `use` takes. */
export async function withServers<Result>(
  flags: ConnectionFlags,
  use: (servers: Servers) => Promise<Result>,
): Promise<Result> {
  const options = { token: tokenOf(flags), tls: tlsOf(flags), fleet: flags.fleet };
  const { Servers } = await import('../../client/servers.js');
  const servers = new Servers(flags.addr, options, flags.timeout);
  try {
    return await use(servers);
  } finally {
    servers.close();
  }
}

/** Makes one call, on whichever server answers it. */
export function ask<Reply>(flags: ConnectionFlags, call: Call<Reply>): Promise<Reply> {
  return withServers(flags, (servers) => servers.askAny(call));
}

function tokenOf({ token, tokenFile }: ConnectionFlags): string | undefined {
  if (token && tokenFile) {
    throw new LeafmintError('INVALID_ARGUMENT', 'give either --token or --token-file (or its variable), not both');
  }
  if (!tokenFile) return token || undefined;
  const text = readTextFile(tokenFile, 'the token file').trim();
  if (/^[!-~]+$/.test(text)) return text;
  const rule = 'must hold one token, in printable ASCII with no spaces, and nothing else';
  throw new LeafmintError('INVALID_ARGUMENT', `the token file ${JSON.stringify(tokenFile)} ${rule}`);
}

export function tlsOf(flags: ConnectionFlags): ConnectionOptions['tls'] {
  const read = (path: string | undefined, what: string) => (path === undefined ? undefined : readTextFile(path, what));
  const tls = {
    ca: read(flags.tlsCa, 'the --tls-ca file'),
    cert: read(flags.tlsClientCert, 'the --tls-client-cert file'),
    key: read(flags.tlsClientKey, 'the --tls-client-key file'),
    serverName: flags.tlsServerName?.trim(),
  };
  return Object.values(tls).some((value) => value !== undefined) ? tls : flags.tls;
}
