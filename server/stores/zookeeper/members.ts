import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect } from 'node:net';
import type { HostPort } from '../../../core/host-port.js';

/** A member that has not said in this time how it is gets the benefit of the doubt. */
const STATUS_WAIT_MS = 500;

/** One name can stand for a whole ensemble. The native client would block on DNS, so names are looked up here. */
export async function membersAt({ host, port }: HostPort): Promise<HostPort[]> {
  const found = await lookup(host, { all: true });
  return found.map(({ address }) => ({ host: address, port })).sort((a, b) => a.host.localeCompare(b.host));
}

/** Fails if the member is down or has no quorum. The native client would say nothing of either, and go on trying. */
export async function checkServing(member: HostPort, signal: AbortSignal): Promise<void> {
  const socket = connect(member);
  try {
    await once(socket, 'connect', { signal });
    socket.write('srvr');
    const [status] = await once(socket, 'data', { signal: AbortSignal.timeout(STATUS_WAIT_MS) }).catch(() => ['']);
    if (String(status).includes('not currently serving')) throw new Error('it has no quorum');
  } finally {
    socket.destroy();
  }
}
