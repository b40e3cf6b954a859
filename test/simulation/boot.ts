import { sleep } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { type FixedWorker, fixedHome } from '../../server/fleet/fixed-workers.js';
import { join } from '../../server/fleet/founding.js';
import { Keys } from '../../server/fleet/keys.js';
import { Mender } from '../../server/fleet/mender.js';
import type { Wishes } from '../../server/fleet/record.js';
import { fleetHome, Workers } from '../../server/fleet/workers.js';
import { Allocators } from '../../server/ids/allocators.js';
import type { IdEvent } from '../../server/ids/events.js';
import { Segments } from '../../server/ids/segment/segments.js';
import { Layout } from '../../server/ids/snowflake/layout.js';
import { Reservation } from '../../server/ids/snowflake/reservation.js';
import { Snowflake } from '../../server/ids/snowflake/snowflake.js';
import type { MemoryStore } from './memory-stores.js';
import type { Process } from './process.js';

export interface Flags {
  readonly stores: readonly MemoryStore[];
  readonly wishes: Wishes;
  readonly fixed?: FixedWorker;
}

export interface Server {
  readonly allocators: Allocators;
  readonly keys: Keys;
  /** Fails if the server is refused, which ends it. */
  readonly started: Promise<void>;
}

/** Puts a server together and starts it, as server/app/ does. `onError` hears of every failure in the background. */
export function boot(
  clock: Process,
  { stores, wishes, fixed }: Flags,
  onError: (error: LeafmintError) => void,
): Server {
  const report = (event: IdEvent): void => void ('error' in event && onError(event.error));
  const reached = stores.map((store) => clock.connect(store));
  const fleet = join(reached, wishes, clock);
  const keys = new Keys(fleet, reached[0].counters, report);
  const mender = new Mender(fleet, keys, report);
  const allocators = new Allocators(new Segments({ keys, clock, report }), undefined);

  const start = async (): Promise<void> => {
    try {
      const { layout, datacenter } = await fleet.check();
      const slots = new Workers(fixed ? fixedHome(fleet, fixed) : fleetHome(fleet, wishes.workerRange));
      const reservation = new Reservation({ slots, holder: clock.name, clock, report });
      allocators.snowflake = new Snowflake(new Layout(layout), datacenter, reservation, clock);
      await reservation.start(clock.host.name);
      void mender.run();
    } catch (error) {
      if (!LeafmintError.from(error).retryable) throw error;
      return sleep(clock, 1_000).then(start);
    }
  };
  void allocators.segments.start();
  return { allocators, keys, started: start() };
}
