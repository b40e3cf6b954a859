import { isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import {
  type CallOptions,
  Channel,
  type ChannelCredentials,
  type ChannelOptions,
  type ClientOptions,
  type ClientUnaryCall,
  connectivityState,
  credentials,
  Metadata,
  type requestCallback,
} from '@grpc/grpc-js';
import { LeafmintError } from '../core/errors.js';
import { addressOf, type HostPort, parseHostPort } from '../core/host-port.js';
import { quote } from '../core/requests.js';
import { cancelled, type WaitOptions } from '../core/waiters.js';
import { explain } from './call-errors.js';
import { RenewedChannel } from './renewed-channel.js';

export const DEFAULT_TIMEOUT_MS = 10_000;
const DEFAULT_PORT = 7410;

/** Certificates and keys are PEM text, not file names. */
export interface TlsOptions {
  /** The authority that signed the server's certificate. By default, those that Node trusts. */
  ca?: string | Buffer | undefined;
  /** This client's certificate and its key, for mutual TLS. */
  cert?: string | Buffer | undefined;
  key?: string | Buffer | undefined;
  /** The name in the server's certificate, when that is not the address's host. */
  serverName?: string | undefined;
}

export interface ConnectionOptions {
  /** A bearer token, sent with every call. */
  token?: string | undefined;
  tls?: boolean | TlsOptions | undefined;
}

type RequestOf<Method> = Method extends (request: infer Request, callback: never) => ClientUnaryCall ? Request : never;
type ReplyOf<Method> = Method extends (request: never, callback: requestCallback<infer Reply>) => ClientUnaryCall
  ? Reply
  : never;
type UnaryMethod<Request, Reply> = (
  request: Request,
  metadata: Metadata,
  options: CallOptions,
  callback: requestCallback<Reply>,
) => ClientUnaryCall;

const CHANNEL_OPTIONS: ChannelOptions = {
  'grpc.service_config': JSON.stringify({ loadBalancingConfig: [{ round_robin: {} }] }),
  'grpc.service_config_disable_resolution': 1,
  'grpc.dns_min_time_between_resolutions_ms': 1_000,
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 1_000,
  'grpc.keepalive_time_ms': 10_000,
  'grpc.keepalive_timeout_ms': 5_000,
  'grpc.enable_channelz': 0,
  // A lease of 100,000 long texts passes the usual 4 MB.
  'grpc.max_receive_message_length': 64 * 2 ** 20,
  // With the usual 64 KB, a large lease would wait for a dozen round trips.
  'grpc-node.flow_control_window': 4 * 2 ** 20,
  // A shared pool would keep the socket open after close().
  'grpc.use_local_subchannel_pool': 1,
};

/** The channel to one address. It connects on the first call, reconnects by itself, and is no reason to stay alive. */
export class ServerChannel {
  /** As `host:port`. */
  readonly address: string;
  // Private at run time too, so that logging a client does not print its token.
  readonly #metadata: Metadata;
  readonly #credentials: ChannelCredentials;
  readonly #channel: RenewedChannel;
  readonly #calls = new Set<ClientUnaryCall>();
  #closed = false;

  constructor(address: string, { token, tls }: ConnectionOptions = {}) {
    const { host, port } = serverAt(address);
    const security = tls ? secure(host, tls === true ? {} : tls) : { credentials: credentials.createInsecure() };
    this.address = addressOf({ host, port });
    this.#metadata = metadataFor(token);
    this.#credentials = security.credentials;
    const options = {
      ...CHANNEL_OPTIONS,
      ...security.options,
      // No proxy can reach this host's loopback.
      'grpc.enable_http_proxy': /^(localhost|127\.[\d.]+|::1)$/.test(host) ? 0 : 1,
    };
    this.#channel = new RenewedChannel(() => new Channel(`dns:${this.address}`, security.credentials, options));
  }

  /** A stub of any service, such as grpc.health.v1, on this channel. */
  stub<Stub>(Service: new (address: string, credentials: ChannelCredentials, options: ClientOptions) => Stub): Stub {
    return new Service(this.address, this.#credentials, { channelOverride: this.#channel });
  }

  /**
   * Makes one unary call with the token, as in `call(connection.ids, 'nextId', { appkey })`.
   * It fails with a LeafmintError, which is a ConnectionError when no server answered.
   */
  call<Stub, Name extends keyof Stub>(
    stub: Stub,
    method: Name,
    request: RequestOf<Stub[Name]>,
    { timeoutMs = DEFAULT_TIMEOUT_MS, signal }: WaitOptions = {},
  ): Promise<ReplyOf<Stub[Name]>> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw closedError();
      if (signal?.aborted) throw cancelled(signal);
      const send = stub[method] as UnaryMethod<typeof request, ReplyOf<Stub[Name]>>;
      const call = send.call(stub, request, this.#metadata, { deadline: Date.now() + timeoutMs }, (error, reply) => {
        this.#calls.delete(call);
        signal?.removeEventListener('abort', cancel);
        if (!error) resolve(reply as ReplyOf<Stub[Name]>);
        else if (this.#closed) reject(closedError());
        else if (signal?.aborted) reject(cancelled(signal));
        else reject(explain(error, { address: this.address, timeoutMs, connected: this.connected }));
      });
      const cancel = (): void => call.cancel();
      this.#calls.add(call);
      signal?.addEventListener('abort', cancel);
    });
  }

  get connected(): boolean {
    return this.#channel.getConnectivityState(false) === connectivityState.READY;
  }

  /** Cancels the calls under way and drops the connection. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    for (const call of this.#calls) call.cancel();
    this.#channel.close();
  }
}

export function closedError(): LeafmintError {
  return new LeafmintError('CANCELLED', 'the client is closed');
}

function serverAt(address: string): HostPort {
  const server = typeof address === 'string' ? parseHostPort(address, DEFAULT_PORT) : undefined;
  if (server?.port) return server;
  const shown = quote(String(address).replace(/[^/]*@/, '…@'));
  throw new LeafmintError('INVALID_ARGUMENT', `an address is host:port, such as 127.0.0.1:7410 (got ${shown})`);
}

function metadataFor(token: string | undefined): Metadata {
  const metadata = new Metadata();
  if (token === undefined) return metadata;
  // Checked here, because grpc-js would put a bad token into its message.
  if (typeof token !== 'string' || !/^[!-~]+$/.test(token.trim())) {
    throw new LeafmintError('INVALID_ARGUMENT', 'a token is one or more printable ASCII characters with no spaces');
  }
  metadata.set('authorization', `Bearer ${token.trim()}`);
  return metadata;
}

interface Security {
  credentials: ChannelCredentials;
  options?: ChannelOptions;
}

function secure(host: string, { ca, cert, key, serverName = host }: TlsOptions): Security {
  if ((cert === undefined) !== (key === undefined)) {
    throw new LeafmintError('INVALID_ARGUMENT', 'a TLS client certificate and its key must be given together');
  }
  const pems = [pem('CA', ca), pem('key', key), pem('certificate', cert)] as const;
  try {
    return {
      credentials: credentials.createSsl(...pems, {
        checkServerIdentity: (_, certificate) => checkServerIdentity(serverName, certificate),
      }),
      // TLS forbids an IP address as the name that the client announces. The certificate is still checked against it.
      options: { 'grpc.ssl_target_name_override': isIP(serverName) ? 'leafmint.invalid' : serverName },
    };
  } catch (cause) {
    throw new LeafmintError('INVALID_ARGUMENT', `bad TLS certificate or key: ${(cause as Error).message}`, { cause });
  }
}

function pem(what: string, content: string | Buffer | undefined): Buffer | null {
  if (content === undefined) return null;
  if (content.includes('-----BEGIN ')) return Buffer.from(content);
  throw new LeafmintError('INVALID_ARGUMENT', `the TLS ${what} must be the content of a PEM file`);
}
