import { type Command, InvalidArgumentError } from 'commander';
import type { HostPort } from '../../core/host-port.js';
import { checkKeyName } from '../../core/requests.js';
import { duration, envOption, hostPort, oneOf, wholeNumber } from './arguments.js';
import { addSecretFlag } from './secrets.js';
import { addStoreFlags, type StoreFlags } from './store-flags.js';

const LOG_LEVELS = ['error', 'warn', 'info', 'debug'] as const;
export const MAX_PROCESSES = 64;
export const DEFAULT_LISTEN = '127.0.0.1:7410';
const DEFAULT_HTTP = '127.0.0.1:7411';

export interface ServeFlags extends StoreFlags {
  listen: HostPort;
  http: HostPort | 'off';
  processes: number | 'auto';
  warm: string[];
  drainDelay: number;
  maxConnectionAge?: number;
  logLevel: (typeof LOG_LEVELS)[number];
  tlsCert?: string;
  tlsKey?: string;
  tlsClientCa?: string;
  clientToken?: string;
  clientTokenFile?: string;
  adminToken?: string;
  adminTokenFile?: string;
  allowAnonymous?: boolean;
}

export function addServeFlags(command: Command): Command {
  const running = [
    envOption('--listen <host:port>', 'serve gRPC here')
      .argParser(hostPort)
      .default(hostPort(DEFAULT_LISTEN), DEFAULT_LISTEN),
    envOption('--http <host:port|off>', 'serve HTTP, metrics and the status page here')
      .argParser((text) => (text.trim().toLowerCase() === 'off' ? 'off' : hostPort(text)))
      .default(hostPort(DEFAULT_HTTP), DEFAULT_HTTP),
    envOption('--processes <n|auto>', 'run this many servers behind the same ports; auto is one for each usable core')
      .argParser((text) => (text.trim().toLowerCase() === 'auto' ? 'auto' : wholeNumber(1, MAX_PROCESSES)(text)))
      .default(1),
    envOption('--warm <keys>', 'fetch stock for these keys before reporting ready')
      .argParser(keyList)
      .default([], 'none'),
    envOption('--drain-delay <duration>', 'on SIGTERM, report not ready but go on serving this long')
      .argParser(duration)
      .default(0),
    envOption('--max-connection-age <duration>', 'ask clients to reconnect this often').argParser(duration),
    envOption('--log-level <level>', LOG_LEVELS.join(', ')).argParser(oneOf(LOG_LEVELS)).default('info'),
  ];
  for (const option of running) command.addOption(option);

  addStoreFlags(command)
    .optionsGroup('Access:')
    .addOption(envOption('--tls-cert <file>', 'serve gRPC and HTTP over TLS with this certificate chain'))
    .addOption(envOption('--tls-key <file>', 'its private key'))
    .addOption(envOption('--tls-client-ca <file>', 'require client certificates signed by this CA'));
  addSecretFlag(command, 'client-token', 'tokens', '"TOKEN SCOPE..." with keys, prefix*, @snowflake or @watch');
  addSecretFlag(command, 'admin-token', 'tokens', 'tokens that may do anything; several go between semicolons');
  return command.addOption(envOption('--allow-anonymous', 'let callers with no token draw IDs, but not manage keys'));
}

function keyList(text: string, earlier: string[]): string[] {
  const names = text.split(/[\s,]+/).filter(Boolean);
  try {
    names.forEach(checkKeyName);
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
  return [...earlier, ...names];
}
