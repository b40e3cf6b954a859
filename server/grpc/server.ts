import { logVerbosity, Server, ServerCredentials, setLogVerbosity } from '@grpc/grpc-js';
import { LeafmintError } from '../../core/errors.js';
import { addressOf } from '../../core/host-port.js';
import { cannotListen, type Listener, type ListenOptions } from '../service/listener.js';
import type { Service } from '../service/service.js';
import { addAdminService } from './admin-service.js';
import { addIdService } from './id-service.js';
import { IdStreams } from './id-streams.js';
import { addHealth, addReflection } from './standard-services.js';

const MAX_REQUEST_BYTES = 64 * 1024;
/** Clients queue further calls by themselves. */
const MAX_CALLS_PER_CONNECTION = 10_000;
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
  const streams = new IdStreams(service);
  addIdService(server, service, streams);
  addAdminService(server, service);
  addReflection(server);
  const updateHealth = addHealth(server, service);
  updateHealth();
  service.onPhase(updateHealth);

  const port = await new Promise<number>((resolve, reject) => {
    server.bindAsync(addressOf(options), credentialsOf(options), (error, bound) =>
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

function credentialsOf({ tls }: ListenOptions): ServerCredentials {
  if (!tls) return ServerCredentials.createInsecure();
  const identity = { cert_chain: Buffer.from(tls.cert), private_key: Buffer.from(tls.key) };
  return ServerCredentials.createSsl(tls.clientCa ? Buffer.from(tls.clientCa) : null, [identity], !!tls.clientCa);
}
