import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

// Below the ephemeral range, so that no outgoing connection takes a port while its server restarts.
const FIRST_PORT = 12_000;
const LAST_PORT = 32_000;

/** A free TCP port. This process keeps the UDP port of the same number, which warns other test processes off. */
export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    const marker = createSocket('udp4').unref();
    try {
      await once(marker.bind(port, LOOPBACK), 'listening');
      const trial = createServer().listen(port, LOOPBACK);
      await once(trial, 'listening');
      await once(trial.close(), 'close');
      return port;
    } catch {
      marker.close();
    }
  }
  throw new Error(`found no free port from ${FIRST_PORT} to ${LAST_PORT}`);
}

/** Sends `request` to a loopback port and gives the first piece of the answer, or '' if none comes. */
export function ask(port: number, request: string): Promise<string> {
  return new Promise((resolve) => {
    const socket = connect(port, LOOPBACK, () => socket.write(request));
    socket.setTimeout(1_000, () => socket.destroy());
    socket.on('data', (answer) => {
      resolve(answer.toString());
      socket.destroy();
    });
    socket.on('error', () => {}).on('close', () => resolve(''));
  });
}
