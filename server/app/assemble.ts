import { randomUUID } from 'node:crypto';
import { uptime } from 'node:os';
import type { Mode } from '../../core/requests.js';
import type { Audit } from '../audit/change.js';
import { fixedHome } from '../fleet/fixed-workers.js';
import type { Fleet } from '../fleet/fleet.js';
import { Keys } from '../fleet/keys.js';
import { Mender } from '../fleet/mender.js';
import type { FleetRecord } from '../fleet/record.js';
import { fleetHome, type SlotHome, Workers } from '../fleet/workers.js';
import { Allocators } from '../ids/allocators.js';
import type { Report } from '../ids/events.js';
import { Segments } from '../ids/segment/segments.js';
import { Layout } from '../ids/snowflake/layout.js';
import { Reservation } from '../ids/snowflake/reservation.js';
import { Snowflake } from '../ids/snowflake/snowflake.js';
import { FIXED_TERMS } from '../ids/snowflake/terms.js';
import type { Access } from '../service/access.js';
import type { Certificates } from '../service/certificates.js';
import { Service } from '../service/service.js';
import { fixedIdOf, lockWorker, openFixedWorker } from './fixed-worker.js';
import type { StoreSettings } from './store-settings.js';

export interface ServerParts {
  settings: StoreSettings;
  fleet: Fleet;
  access: Access;
  certificates: Certificates | undefined;
  report: Report;
  onBug(cause: unknown): void;
  audit: Audit;
}

const uptimeMs = (): number => uptime() * 1_000;

/** Wires the allocators to the fleet's stores. Nothing runs until it is started. */
export function assemble({ settings, fleet, access, certificates, report, onBug, audit }: ServerParts): {
  service: Service;
  mender: Mender;
} {
  const [{ counters, label }, witness] = fleet.stores;
  const keys = counters && new Keys(fleet, counters, report);
  const both = witness ? `${label}, witnessed by ${witness.label}` : label;
  const local = settings.wishes.workerSource === 'fixed';
  const service = new Service({
    allocators: new Allocators(keys && new Segments({ keys, clock: fleet.clock, report, uptimeMs }), undefined),
    access,
    certificates,
    storeLabels: {
      segment: keys && both,
      snowflake: settings.snowflake ? (local ? `the data directory ${settings.dataDir}` : both) : undefined,
    },
    fleet: () => fleet.record,
    storeId: (mode, record) => storeIdOf(mode, record, settings),
    onBug,
    audit,
  });
  return { service, mender: new Mender(fleet, keys, report) };
}

/** Its layout is the fleet's, so it can only be made once the record has been read. */
export async function assembleSnowflake(
  { settings, fleet, report }: ServerParts,
  record: FleetRecord,
): Promise<Snowflake> {
  const { clock } = fleet;
  const layout = new Layout(record.layout);
  // Segment IDs outlive the layout.
  if (!(fleet.stores[0].counters && layout.hasRunOut(clock.wallMs()))) layout.checkCovers(clock.wallMs());
  const slots = new Workers(await homeOf(settings, fleet, record));
  return new Snowflake(
    layout,
    record.datacenter,
    new Reservation({ slots, holder: randomUUID(), clock, report }),
    clock,
  );
}

async function homeOf(settings: StoreSettings, fleet: Fleet, record: FleetRecord): Promise<SlotHome> {
  const fixed = fixedIdOf(settings, record);
  if (!fixed) return fleetHome(fleet, settings.wishes.workerRange);
  await lockWorker(fixed.id, `${Layout.textOf(record.layout)} ${record.datacenter}`);
  if (record.workerSource === 'stores') return fleetHome(fleet, { first: fixed.id, last: fixed.id }, FIXED_TERMS);
  return fixedHome(fleet, await openFixedWorker(fixed.id, settings.dataDir));
}

/** Names whatever keeps a mode's IDs apart between servers. Clients that outlive an upgrade see no change in it. */
function storeIdOf(mode: Mode, { id, format1 }: FleetRecord, { fixed }: StoreSettings): string {
  if (mode === 'segment') return id;
  if (fixed !== undefined) return 'fixed';
  return (format1?.workers === 'mysql' && format1.storeId) || id;
}
