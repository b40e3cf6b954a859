import { setTimeout as sleep } from 'node:timers/promises';
import { systemClock } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { addressOf } from '../../core/host-port.js';
import { followJournal } from '../audit/journal.js';
import type { ServeFlags } from '../cli/serve-flags.js';
import { join } from '../fleet/founding.js';
import { listenGrpc } from '../grpc/server.js';
import { listenHttp } from '../http/server.js';
import type { Segments } from '../ids/segment/segments.js';
import { Observer } from '../monitoring/observer.js';
import { Access } from '../service/access.js';
import { Certificates } from '../service/certificates.js';
import type { Listener } from '../service/listener.js';
import { readAccessPolicy, readTls } from './access-settings.js';
import { assemble, type ServerParts } from './assemble.js';
import { greet } from './greeting.js';
import { identityOf } from './identity.js';
import { Log } from './log.js';
import { checkWitnessNamed, openStores, serverWishes } from './open-stores.js';
import { Member } from './processes/member.js';
import { processNumber } from './processes/number.js';
import { reloadOnHangup } from './reload.js';
import { stopOnSignals } from './shutdown.js';
import { startAllocators } from './start.js';
import { readStoreSettings } from './store-settings.js';
import { tuneV8 } from './tune-v8.js';

const WARM_RETRY_MS = 1_000;

/** Starts a node. It resolves once the node listens, and the node then runs until a signal stops it. */
export async function serve(flags: ServeFlags): Promise<void> {
  tuneV8();
  const settings = readStoreSettings(flags);
  if (flags.processes !== 1 && settings.fixed !== undefined) {
    const message = '--processes cannot go with a fixed --worker-id, since each process needs a worker ID of its own';
    throw new LeafmintError('INVALID_ARGUMENT', message);
  }
  const policy = await readAccessPolicy(flags);
  const access = new Access(policy);
  const tlsFiles = readTls(flags);
  const certificates = tlsFiles && new Certificates(tlsFiles);
  const shared = { tls: certificates, maxConnectionAgeMs: flags.maxConnectionAge };
  const log = new Log(flags.logLevel);
  reloadOnHangup(flags, access, certificates, log);
  access.onRefusal = (refusal, from) => log.refusal(refusal, from);
  checkWitnessNamed(settings, policy.loopback);

  const fleet = join(await openStores(settings), serverWishes(settings), systemClock, policy.loopback);
  const parts: ServerParts = {
    settings,
    fleet,
    access,
    certificates,
    report: (event) => {
      // A refusal at the start is told once, as the reason for ending.
      if (started || event.type !== 'store-lost' || event.error.retryable) log.event(event);
      observer.note(event);
      watching?.report(event);
    },
    onBug: (cause) => log.bug(cause),
    audit: log.audit,
  };
  const { service, mender } = assemble(parts);
  const observer = new Observer(service, fleet);
  let started = false;
  const watching = flags.http === 'off' ? undefined : (await import('../monitoring/watch.js')).watch(observer);
  if (flags.warm.length > 0) service.allocators.segmentsOrFail();

  const member = processNumber ? new Member(processNumber, service, watching?.routes ?? {}) : undefined;
  const health = member ?? service;

  // Ports come before worker IDs, so that a taken port ties up no slot.
  const grpc = await listenGrpc(service, { ...flags.listen, ...shared, health });
  const http = flags.http === 'off' ? undefined : { ...flags.http, ...shared, health };
  const httpListener = http && (await listenHttp(service, http, (member ?? watching)?.routes ?? {}));
  const listeners: Listener[] = httpListener ? [grpc, httpListener] : [grpc];
  const node = { service, mender, listeners, stores: fleet.stores, log };
  stopOnSignals(node, flags.drainDelay);

  const httpAt = http && httpListener && { ...http, port: httpListener.port };
  const identity = identityOf({ ...flags.listen, port: grpc.port }, httpAt, shared.tls !== undefined);
  observer.start(identity);
  const { ready } = await startAllocators(parts, node, identity.name);
  started = true;
  if ((processNumber || 1) === 1) void ready.then(() => followJournal(fleet.stores, log.audit));
  if (!policy.loopback && !shared.tls && access.hasTokens)
    log.write('warn', 'tokens travel in the clear: see --tls-cert');

  const warming = ready
    .then(() => observer.fleet.join())
    .then(() => warm(service.allocators.segments, flags.warm, log))
    .then(() => service.enter('serving'));
  await Promise.race([warming, sleep(WARM_RETRY_MS)]);
  if (member && !(await member.started())) return;
  greet(log, service, identity, {
    grpc: addressOf({ ...flags.listen, port: grpc.port }),
    http: httpAt && `${shared.tls ? 'https' : 'http'}://${addressOf(httpAt)}`,
  });
}

/** A key that cannot be served at all is passed over: it may be waiting to be created through this very node. */
async function warm(segments: Segments | undefined, names: string[], log: Log): Promise<void> {
  const warmKey = async (key: string): Promise<void> => {
    for (;;) {
      try {
        await (await segments?.open(key))?.allocator.warm();
        return;
      } catch (caught) {
        const error = LeafmintError.from(caught);
        log.writeSparingly('warn', 'cannot warm a key', { key, error: error.message });
        if (!error.retryable) return;
        await sleep(WARM_RETRY_MS);
      }
    }
  };
  await Promise.all(names.map(warmKey));
}
