import { setTimeout as sleep } from 'node:timers/promises';
import { LeafmintError } from '../../core/errors.js';
import { fail } from '../cli/failure.js';
import type { FleetRecord } from '../fleet/record.js';
import { assembleSnowflake, type ServerParts } from './assemble.js';
import { fixedIdOf } from './fixed-worker.js';
import { type RunningNode, shutDown } from './shutdown.js';

const RETRY_MS = 1_000;

/**
 * Joins the fleet and starts the allocators. It returns after the first try: a store that is away is waited for in
 * the background, until `ready`. A store that refuses this server ends it, then or later.
 */
export async function startAllocators(
  parts: ServerParts,
  node: RunningNode,
  name: string,
): Promise<{ ready: Promise<void> }> {
  const { allocators } = node.service;
  const attempt = async (): Promise<boolean> => {
    try {
      await startOn(await parts.fleet.check(), parts, node, name);
      return true;
    } catch (caught) {
      const error = LeafmintError.from(caught);
      if (!error.retryable) return shutDown(node).then(() => Promise.reject(caught));
      allocators.awaiting = error;
      node.log.writeSparingly('warn', 'waiting for the stores', { error: error.message });
      return false;
    }
  };
  allocators.awaiting = new LeafmintError('UNAVAILABLE', 'the server is starting');
  const [, done] = await Promise.all([allocators.segments?.start(), attempt()]);
  const refusal = allocators.segments?.health.failure;
  if (refusal && !refusal.retryable) return shutDown(node).then(() => Promise.reject(refusal));
  const keepTrying = async (): Promise<void> => {
    do await sleep(RETRY_MS);
    while (node.service.phase === 'draining' || !(await attempt()));
  };
  return { ready: done ? Promise.resolve() : keepTrying().catch(fail) };
}

async function startOn(
  record: FleetRecord,
  parts: ServerParts,
  { service, mender, log }: RunningNode,
  name: string,
): Promise<void> {
  const { settings } = parts;
  const snowflake = settings.snowflake ? await assembleSnowflake(parts, record) : undefined;
  service.allocators.snowflake = snowflake;
  service.allocators.awaiting = undefined;
  await snowflake?.reservation.start(name);
  const refusal = snowflake?.reservation.health.failure;
  if (refusal && !refusal.retryable) throw refusal;
  void mender.run();

  log.write('info', 'joined the fleet', { fleet: record.id });
  const fixed = record.workerSource === 'stores' && fixedIdOf(settings, record);
  if (fixed) log.write('warn', `worker ID ${fixed.id} is not coordinated: ${fixed.duty}`);
  if (record.format1?.mixed) log.write('warn', 'once every server runs this release, run `leafmint upgrade`');
}
