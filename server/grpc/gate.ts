import type { Http2Server, Http2Session, ServerHttp2Stream } from 'node:http2';
import { type Connection, type ConnectionLimits, Connections } from '../service/connections.js';
import { Throttle } from './throttle.js';

const LIMITS: ConnectionLimits = {
  connections: 5_000,
  crowdedCalls: 10_000,
  calls: 15_000,
  requestBytes: 64 * 2 ** 20,
};

/** What a call may send before the server has read it. */
const WINDOW_BYTES = 16 * 1024;
/** Requests and headers up to these sizes are part of a call's own bookkeeping. */
const SMALL_REQUEST_BYTES = 256;
const SMALL_HEADERS_BYTES = 1_024;
/** grpc-js decodes at once every message that it reads, and a short message grows about this much. */
const DECODED_GROWTH = 32;

/** Counts every connection and call beneath grpc-js, which limits calls only for each connection. */
export class Gate {
  private readonly connections = new Connections(LIMITS);
  private readonly byPeer = new Map<string, Connection>();

  guard(server: Http2Server): void {
    server.maxConnections = this.connections.maxSockets;
    server.updateSettings({ initialWindowSize: WINDOW_BYTES });
    server.on('session', (session) => this.admit(session));
  }

  /** Undefined once the connection has closed. */
  connectionOf(call: { getPeer(): string }): Connection | undefined {
    return this.byPeer.get(call.getPeer());
  }

  private admit(session: Http2Session): void {
    const { connections, byPeer } = this;
    const connection = connections.add(() => session.destroy());
    const peer = `${session.socket.remoteAddress}:${session.socket.remotePort}`;
    byPeer.set(peer, connection);
    session.once('close', () => {
      connections.remove(connection);
      if (byPeer.get(peer) === connection) byPeer.delete(peer);
    });

    const throttle = new Throttle(session, connection, connections);
    session.on('stream', (stream: ServerHttp2Stream, _headers: unknown, _flags: number, rawHeaders: string[]) => {
      this.count(connection, stream, rawHeaders);
      throttle.narrowIfCrowded();
    });
  }

  private count(connection: Connection, stream: ServerHttp2Stream, rawHeaders: string[]): void {
    const { connections } = this;
    let headerBytes = 0;
    for (const text of rawHeaders) headerBytes += text.length;
    let unansweredBytes = 0;
    let heldBytes = 0;
    const holdBytes = (bytes: number): void => {
      if (bytes !== heldBytes) connections.hold(connection, 'requestBytes', bytes - heldBytes);
      heldBytes = bytes;
    };
    const weigh = (): void =>
      holdBytes(
        (headerBytes > SMALL_HEADERS_BYTES ? headerBytes : 0) +
          (unansweredBytes > SMALL_REQUEST_BYTES ? unansweredBytes * DECODED_GROWTH : 0),
      );

    stream.on('data', (chunk: Buffer) => {
      // grpc-js reads on from a stream only when it has handed on all the messages before.
      unansweredBytes = (stream.headersSent ? 0 : unansweredBytes) + chunk.length;
      connections.use(connection);
      weigh();
    });
    stream.on('close', () => {
      connections.hold(connection, 'calls', -1);
      holdBytes(0);
      // A closed stream lives until a full collection, and through its listeners so would all of grpc-js's call.
      stream.removeAllListeners();
    });
    connections.hold(connection, 'calls', 1);
    weigh();
  }
}
