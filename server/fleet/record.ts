import * as z from 'zod/mini';
import { LeafmintError } from '../../core/errors.js';
import type { WorkerRange } from '../ids/snowflake/choose-slot.js';
import { Layout, type LayoutSpec, PRESETS } from '../ids/snowflake/layout.js';

export const recordSchema = z.object({
  id: z.string(),
  /** Rises when a store is added or replaced. */
  generation: z.number(),
  /** Rises with every other change. */
  revision: z.number(),
  /** The identity of each store, and where it was when it joined. */
  stores: z.array(z.object({ id: z.string(), place: z.string() })),
  layout: z.object({
    epochMs: z.number(),
    tickMs: z.number(),
    timeBits: z.number(),
    workerBits: z.number(),
    datacenterBits: z.number(),
    sequenceBits: z.number(),
  }),
  datacenter: z.number(),
  workerRange: z.object({ first: z.number(), last: z.number() }),
  workerSource: z.enum(['stores', 'fixed']),
  /** No Snowflake ID may carry an earlier time, since reservations up to then may have been forgotten. */
  notBeforeMs: z.number(),
  /** Only for a fleet that began in format 1. */
  format1: z.optional(
    z.object({
      /** Format-1 servers may still be running. */
      mixed: z.boolean(),
      /** The first store's identity as those servers, their clients and Leaf's fences know it. */
      storeId: z.string(),
      /** Where those servers take worker IDs. */
      workers: z.string(),
      /** Those servers use a ZooKeeper tree. */
      tree: z.boolean(),
    }),
  ),
});

/** Whatever decides how a fleet makes IDs. Each of its stores holds a copy. */
export type FleetRecord = z.infer<typeof recordSchema>;

export type FleetSettings = Pick<FleetRecord, 'layout' | 'datacenter' | 'workerRange' | 'workerSource'>;

/** What the flags say of those settings. Whatever they leave out follows the record. */
export interface Wishes {
  layout: Partial<LayoutSpec>;
  datacenter?: number | undefined;
  workerRange?: WorkerRange | undefined;
  workerSource?: FleetRecord['workerSource'] | undefined;
}

export function newestOf(records: readonly (FleetRecord | undefined)[]): FleetRecord | undefined {
  const present = records.filter((record) => record !== undefined);
  return present.sort((a, b) => b.generation - a.generation || b.revision - a.revision)[0];
}

/** The settings that these wishes amount to. */
export function settingsFor(wishes: Wishes): FleetSettings {
  const layout = new Layout({ ...PRESETS.default, ...wishes.layout });
  const { datacenters, workers } = layout;
  const { datacenter, workerRange = { first: 0, last: workers - 1 }, workerSource = 'stores' } = wishes;
  if (datacenters === 1 && datacenter)
    throw invalid('--datacenter needs --datacenter-bits, such as 3 for eight regions');
  if (datacenters > 1 && !(Number(datacenter) < datacenters)) {
    throw invalid(`with these --datacenter-bits, --datacenter must be given, from 0 to ${datacenters - 1}`);
  }
  if (workerRange.last >= workers) throw invalid(`--worker-range must lie within 0-${workers - 1}`);
  return { layout: layout.spec, datacenter: datacenter ?? 0, workerRange, workerSource };
}

/** Refuses flags that contradict the record. A worker range within the recorded one does not. */
export function checkWishes(record: FleetSettings, wishes: Wishes): void {
  const { datacenter = record.datacenter, workerRange = record.workerRange, workerSource } = wishes;
  const [recorded, wished] = [record.layout, { ...record.layout, ...wishes.layout }].map(Layout.textOf);
  if (recorded !== wished || datacenter !== record.datacenter) {
    throw refusal(
      `the fleet records the layout "${recorded}" in datacenter ${record.datacenter}, but the flags give ` +
        `"${wished}" in datacenter ${datacenter}. These never change: leave the flags out to follow the record`,
    );
  }
  const { first, last } = record.workerRange;
  if (workerRange.first < first || workerRange.last > last) {
    throw refusal(
      `the fleet records the worker range ${first}-${last}: leave --worker-range out, ` +
        `or run \`leafmint configure --worker-range ${workerRange.first}-${workerRange.last}\` with these store flags`,
    );
  }
  if (workerSource && workerSource !== record.workerSource) {
    const [mend, change] =
      workerSource === 'fixed'
        ? ['come from its stores: leave --worker-id out', '--all-stopped` with these flags']
        : [
            'are fixed: give each server its own --worker-id',
            '--worker-id stores --all-stopped` with these store flags',
          ];
    throw refusal(`the fleet's worker IDs ${mend}, or stop every server and run \`leafmint configure ${change}`);
  }
}

export function refusal(message: string): LeafmintError {
  return new LeafmintError('FAILED_PRECONDITION', message);
}

function invalid(message: string): LeafmintError {
  return new LeafmintError('INVALID_ARGUMENT', message);
}
