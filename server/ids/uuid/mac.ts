import { networkInterfaces } from 'node:os';
import { LeafmintError } from '../../../core/errors.js';

/** The six bytes of this host's first real MAC address. */
export function macAddress(): Uint8Array {
  const found = Object.values(networkInterfaces())
    .flat()
    .find((address) => address && !address.internal && address.mac !== '00:00:00:00:00:00');
  if (!found) throw new LeafmintError('FAILED_PRECONDITION', 'this host has no network interface with a MAC address');
  return Buffer.from(found.mac.replaceAll(':', ''), 'hex');
}
