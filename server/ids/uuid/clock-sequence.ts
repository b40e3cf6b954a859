import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { LeafmintError } from '../../../core/errors.js';

export const CLOCK_SEQUENCES = 2 ** 14;

const FIRST_DYNAMIC_PORT = 49_152;
const MAX_TRIES = 100;

/**
 * A clock sequence that no other live process with this MAC address holds.
 *
 * There are exactly as many dynamic ports as sequences, so a loopback UDP port serves as the lock. Unlike a file or a
 * process ID it has the same scope as the MAC address, in containers too, and it is released when the process dies.
 */
export async function holdClockSequence(): Promise<number> {
  let cause: unknown;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const sequence = randomInt(CLOCK_SEQUENCES);
    const lock = createSocket('udp4');
    try {
      await once(
        lock.bind({ address: '127.0.0.1', port: FIRST_DYNAMIC_PORT + sequence, exclusive: true }),
        'listening',
      );
      lock.unref();
      return sequence;
    } catch (error) {
      cause = error;
      lock.close();
    }
  }
  const message = 'cannot bind a loopback UDP port, which keeps UUIDs with the real MAC address unique on this host';
  throw new LeafmintError('FAILED_PRECONDITION', message, { cause });
}
