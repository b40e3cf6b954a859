import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { cannotListen, type Listener, type ListenOptions } from '../service/listener.js';
import type { Service } from '../service/service.js';
import { Gate } from './gate.js';
import { Router } from './router.js';
import { basicRoutes, type Routes } from './routes.js';

/** Longer than the idle timeout of common load balancers, so that they are the ones to close. */
const KEEP_ALIVE_MS = 75_000;
const BACKLOG = 4_096;

export async function listenHttp(service: Service, options: ListenOptions, extraRoutes: Routes): Promise<Listener> {
  const router = new Router(service, { ...basicRoutes(service, options.health), ...extraRoutes });
  const gate = new Gate();
  const aged = new WeakSet<Socket>();
  const { tls, maxConnectionAgeMs } = options;

  const handle: RequestListener = (request, response) => {
    const exchange = gate.admit(request, response);
    if (!exchange) return;
    if (service.phase === 'draining' || (maxConnectionAgeMs && aged.has(request.socket)))
      response.shouldKeepAlive = false;
    router.handle(exchange);
  };
  const secure = tls && createTlsServer({ requestCert: !!tls.files.clientCa }, handle);
  if (secure) tls.keepCurrent(secure);
  const server: Server = secure ?? createServer(handle);
  const connected = tls ? 'secureConnection' : 'connection';
  gate.guard(server, connected);
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  if (maxConnectionAgeMs) {
    server.on(connected, (socket: Socket) => {
      const timer = setTimeout(() => aged.add(socket), maxConnectionAgeMs);
      socket.once('close', () => clearTimeout(timer));
    });
  }

  server.listen({ host: options.host, port: options.port, backlog: BACKLOG });
  await once(server, 'listening').catch((error) => {
    throw cannotListen('--http', options, error);
  });
  return {
    port: (server.address() as AddressInfo).port,
    drain: () => new Promise((resolve) => server.close(() => resolve())),
    close: () => server.closeAllConnections(),
  };
}
