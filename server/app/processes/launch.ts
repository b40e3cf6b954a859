import cluster from 'node:cluster';
import { LeafmintError } from '../../../core/errors.js';
import { MAX_PROCESSES, type ServeFlags } from '../../cli/serve-flags.js';
import { Log } from '../log.js';
import { usableCores } from './count.js';
import { processNumber } from './number.js';
import { Supervisor } from './supervisor.js';

/** `leafmint serve`: serves in this process, or supervises several that each run the same command. */
export async function launch(flags: ServeFlags): Promise<void> {
  const count = processNumber ? 1 : countOf(flags);
  if (count > 1) await new Supervisor(new Log(flags.logLevel)).start(count);
  // A supervisor stays small by never loading the server.
  else await (await import('../serve.js')).serve(flags);
}

function countOf({ processes }: ServeFlags): number {
  if (processes === 1) return 1;
  if (!cluster.isPrimary) {
    throw new LeafmintError('INVALID_ARGUMENT', "--processes cannot run inside a process manager's own cluster mode");
  }
  return processes === 'auto' ? Math.min(usableCores(), MAX_PROCESSES) : processes;
}
