import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Connection } from '../service/connections.js';

/** One request, with its reply and its connection. */
export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  connection: Connection;
  /** What to run when the connection next brings a request, or closes. */
  onNextSign: (() => void)[];
}

/** Runs `action` once the reply is sent or its caller is gone, and perhaps once more. */
export function whenOver({ request, response }: Exchange, action: () => void): void {
  if (request.socket.destroyed) {
    action();
    return;
  }
  response.on('close', action);
  // A pipelined reply that was never started is not told when the connection closes, but its request is.
  if (!response.socket) request.on('close', action);
}

/**
 * Runs `action` once the caller has probably read the reply. A reply that is sent may only have moved to the kernel,
 * which takes megabytes for each socket, so this also waits for the caller to ask again.
 */
export function whenRead(exchange: Exchange, action: () => void): void {
  whenOver(exchange, () => {
    if (exchange.connection.open) exchange.onNextSign.push(action);
    else action();
  });
}
