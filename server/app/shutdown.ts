import { setTimeout as sleep } from 'node:timers/promises';
import { LeafmintError } from '../../core/errors.js';
import type { Mender } from '../fleet/mender.js';
import type { Stores } from '../fleet/store.js';
import type { Listener } from '../service/listener.js';
import type { Service } from '../service/service.js';
import type { Log } from './log.js';
import { closeStores } from './open-stores.js';
import { onStopSignal } from './signals.js';

/** An open health watch would hold a drain for ever. */
const DRAIN_MS = 2_000;
const RELEASE_MS = 4_000;
const FLUSH_MS = 100;

export interface RunningNode {
  service: Service;
  mender: Mender;
  listeners: Listener[];
  stores: Stores;
  log: Log;
}

/** A second signal, or a bug, ends the process at once. That is always safe: it only leaves a gap. */
export function stopOnSignals(node: RunningNode, drainDelayMs: number): void {
  const stop = async (signal: NodeJS.Signals): Promise<void> => {
    node.log.write('info', 'stopping', { signal });
    node.service.enter('draining');
    await sleep(drainDelayMs);
    await shutDown(node);
    node.log.write('info', 'stopped');
    process.exit(0);
  };
  onStopSignal((signal) => void stop(signal));
  process.on('uncaughtException', (error) => {
    node.log.write('error', 'crashed', { error: error.stack });
    process.exit(1);
  });
}

/** Finishes the calls under way, gives the worker ID back and closes the stores, each within its own time. */
export async function shutDown({ service, mender, listeners, stores, log }: RunningNode): Promise<void> {
  service.enter('draining');
  mender.stop();
  const drained = Promise.all(listeners.map((listener) => listener.drain()));
  await Promise.race([drained, sleep(DRAIN_MS)]);

  const released = service.allocators.close().catch((error) => {
    log.write('warn', 'could not give the worker ID back', { error: LeafmintError.from(error).message });
  });
  await Promise.race([drained, sleep(FLUSH_MS)]);
  for (const listener of listeners) listener.close();
  await Promise.race([Promise.all([released, service.servers.leave()]), sleep(RELEASE_MS)]);
  await closeStores(stores);
}
