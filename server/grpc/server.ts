import type { Http2SecureServer, Http2Server } from 'node:http2';
import { logVerbosity, Server, ServerCredentials, setLogVerbosity } from '@grpc/grpc-js';
import { LeafmintError } from '../../core/errors.js';
import { addressOf } from '../../core/host-port.js';
import type { TlsFiles } from '../service/certificates.js';
import { cannotListen, type Listener, type ListenOptions } from '../service/listener.js';
import type { Service } from '../service/service.js';
import { addAdminService } from './admin-service.js';
import { Gate } from './gate.js';
import { addIdService } from './id-service.js';
import { IdStreams } from './id-streams.js';
import { Replies } from './replies.js';
import { addHealth, addReflection } from './standard-services.js';
import { MAX_CALLS_PER_CONNECTION } from './throttle.js';

const MAX_REQUEST_BYTES = 64 * 1024;
const HEALTH_EVERY_MS = 250;
const KEEPALIVE_EVERY_MS = 60_000;
/** How long the calls on an aged connection may go on. */
const AGED_CONNECTION_GRACE_MS = 30_000;

export async function listenGrpc(service: Service, options: ListenOptions): Promise<Listener> {
  // grpc-js would print its own line for a port that is taken, beside ours.
  if (!process.env.GRPC_VERBOSITY) setLogVerbosity(logVerbosity.NONE);
  const server = new Server({
    'grpc.enable_channelz': 0,
    'grpc.max_receive_message_length': MAX_REQUEST_BYTES,
    'grpc.max_concurrent_streams': MAX_CALLS_PER_CONNECTION,
    'grpc.keepalive_time_ms': KEEPALIVE_EVERY_MS,
    ...(options.maxConnectionAgeMs && {
      'grpc.max_connection_age_ms': options.maxConnectionAgeMs,
      'grpc.max_connection_age_grace_ms': AGED_CONNECTION_GRACE_MS,
    }),
  });
  const gate = new Gate();
  onHttp2Server(server, (http2) => {
    gate.guard(http2);
    options.tls?.keepCurrent(http2 as unknown as Http2SecureServer, { ciphers: process.env.GRPC_SSL_CIPHER_SUITES });
  });
  const replies = new Replies(service.replies, gate);
  const streams = new IdStreams(service, replies);
  addIdService(server, service, streams, replies);
  addAdminService(server, service, replies);
  addReflection(server, service, replies);
  const updateHealth = addHealth(server, options.health);
  updateHealth();
  service.onPhase(updateHealth);

  const port = await new Promise<number>((resolve, reject) => {
    server.bindAsync(addressOf(options), credentialsOf(options.tls?.files), (error, bound) =>
      error ? reject(cannotListen('--listen', options, error)) : resolve(bound),
    );
  });
  const healthTimer = setInterval(updateHealth, HEALTH_EVERY_MS);
  return {
    port,
    drain: () =>
      new Promise((resolve) => {
        server.tryShutdown(() => resolve());
        streams.failAll(new LeafmintError('UNAVAILABLE', 'the server is shutting down'));
      }),
    close() {
      clearInterval(healthTimer);
      server.forceShutdown();
    },
  };
}

/** grpc-js has no public way to the HTTP/2 servers that it makes. Were this method renamed, no server would start. */
function onHttp2Server(server: Server, action: (http2: Http2Server) => void): void {
  const inner = server as unknown as { createHttp2Server(credentials: ServerCredentials): Http2Server };
  const create = inner.createHttp2Server.bind(server);
  inner.createHttp2Server = (credentials) => {
    const http2 = create(credentials);
    action(http2);
    return http2;
  };
}

function credentialsOf(tls: TlsFiles | undefined): ServerCredentials {
  if (!tls) return ServerCredentials.createInsecure();
  const identity = { cert_chain: Buffer.from(tls.cert), private_key: Buffer.from(tls.key) };
  return ServerCredentials.createSsl(tls.clientCa ? Buffer.from(tls.clientCa) : null, [identity], !!tls.clientCa);
}
