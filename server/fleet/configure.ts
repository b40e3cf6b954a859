import type { Fleet } from './fleet.js';
import { type FleetRecord, refusal, settingsFor, type Wishes } from './record.js';
import { holdBack } from './workers.js';

/** Changes what may change in a fleet's record: its worker range and, with every server stopped, its source of worker IDs. */
export async function configure(
  fleet: Fleet,
  { workerRange, workerSource }: Wishes,
  allStopped: boolean,
): Promise<FleetRecord> {
  const record = await fleet.check();
  const wished = { workerRange: workerRange ?? record.workerRange, workerSource: workerSource ?? record.workerSource };
  settingsFor({ ...record, ...wished });
  if (wished.workerSource !== record.workerSource) {
    if (record.format1?.mixed) throw refusal('format-1 servers may still be running: run `leafmint upgrade` first');
    if (!allStopped) throw refusal('to change where worker IDs come from, stop every server and add --all-stopped');
    // Neither source knows what the other has reserved.
    await holdBack(fleet, true);
  }
  return fleet.revise(() => wished);
}
