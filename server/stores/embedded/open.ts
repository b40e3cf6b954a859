import { uptime } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Store } from '../../fleet/store.js';
import type { Role, StoreAddress } from '../kind.js';
import { EmbeddedCounters } from './counters.js';
import { directoryOf, realPathOf } from './directory.js';
import { Environment } from './environment.js';
import { EmbeddedRegisters } from './registers.js';

const FILES: Record<Role, string> = { first: 'leafmint.mdb', witness: 'witness.mdb' };

/** A file in the directory that a `file:` URL names. It serves the processes of one host. */
export function openEmbedded({ url }: StoreAddress, role: Role): Store {
  const directory = directoryOf(url);
  const label = `the ${role === 'first' ? 'embedded store' : 'witness file'} in ${directory}`;
  const environment = new Environment(join(directory, FILES[role]), label);
  const bootMs = Date.now() - uptime() * 1_000;
  return {
    label,
    place: pathToFileURL(directory).href,
    local: true,
    registers: new EmbeddedRegisters(environment),
    counters: role === 'first' ? new EmbeddedCounters(environment) : undefined,
    inode: () => environment.inode,
    prepare: async () => environment.create(),
    // Counted from the host's uptime, which follows a suspend, unlike the monotonic clock, but not a clock step.
    now: async () => Math.round(bootMs + uptime() * 1_000),
    serverId: async () => join(realPathOf(directory), '/'),
    hazards: async () => [],
    close: () => environment.close(),
  };
}
