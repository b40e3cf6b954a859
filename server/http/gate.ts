import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { type Connection, type ConnectionLimits, Connections } from '../service/connections.js';
import type { Exchange } from './exchange.js';

/** A connection's first call is part of its own bookkeeping, so only those that are pipelined behind it count. */
const LIMITS: ConnectionLimits = {
  connections: 20_000,
  crowdedCalls: 10_000,
  calls: 15_000,
  requestBytes: 32 * 2 ** 20,
};
const STOP_PARSING = 2;

/** Counts every connection and every pipelined request. */
export class Gate {
  private readonly connections = new Connections(LIMITS);
  private readonly bySocket = new Map<Socket, Pick<Exchange, 'connection' | 'onNextSign'>>();

  guard(server: Server, connected: 'connection' | 'secureConnection'): void {
    const { connections, bySocket } = this;
    server.maxConnections = connections.maxSockets;
    server.on(connected, (socket: Socket) => {
      const connection = connections.add(() => cut(socket));
      const onNextSign: Exchange['onNextSign'] = [];
      bySocket.set(socket, { connection, onNextSign });
      socket.once('close', () => {
        connections.remove(connection);
        bySocket.delete(socket);
        runAll(onNextSign);
      });
    });
  }

  /** Undefined if the request's connection has been dropped. */
  admit(request: IncomingMessage, response: ServerResponse): Exchange | undefined {
    const caller = this.bySocket.get(request.socket);
    if (!caller) return undefined;
    const { connection, onNextSign } = caller;
    runAll(onNextSign);
    this.connections.use(connection);
    if (!response.socket) this.holdUntilItsTurn(connection, request, response);
    return connection.open ? { request, response, connection, onNextSign } : undefined;
  }

  private holdUntilItsTurn(connection: Connection, request: IncomingMessage, response: ServerResponse): void {
    const bytes = request.rawHeaders.reduce((sum, text) => sum + text.length, (request.url as string).length);
    const hold = (sign: 1 | -1): void => {
      this.connections.hold(connection, 'calls', sign);
      this.connections.hold(connection, 'requestBytes', sign * bytes);
    };
    hold(1);
    // It counts until the event loop has come round, so that pipelines cannot keep other callers waiting for long.
    response.once('socket', () => setImmediate(hold, -1));
    if (connection.calls > this.connections.share) connection.drop();
  }
}

function runAll(actions: (() => void)[]): void {
  while (actions.length > 0) actions.pop()?.();
}

function cut(socket: Socket & { parser?: { onIncoming: () => number } }): void {
  // Node would go on to parse and queue all that it has read, which can be 2,000 requests on each connection.
  if (socket.parser) socket.parser.onIncoming = () => STOP_PARSING;
  // A reset also frees what the kernel holds unsent. Node offers it only for a plain socket that is not yet closing.
  if (socket instanceof TLSSocket || !socket.writable) socket.destroy();
  else socket.resetAndDestroy();
}
