import { RangeQueue } from '../../core/ranges.js';
import { LoneLedger } from '../../server/ids/segment/lone-ledger.js';
import { Segments } from '../../server/ids/segment/segments.js';
import { StrictAllocator } from '../../server/ids/segment/strict-allocator.js';
import { Reservation, type ReservationOptions } from '../../server/ids/snowflake/reservation.js';
import type { SlotStore } from '../../server/ids/snowflake/slot-store.js';
import type { Kind } from './checks.js';
import type { Tampering } from './tampering.js';

export interface PlantedBug {
  name: string;
  /** What the simulation has to report. */
  causes: Kind;
  tampering: Tampering;
}

/** Reserves a few IDs more, and gives them to callers that came while the increment was under way. */
class UnsealedAllocator extends StrictAllocator {
  async serveBatch(): Promise<void> {
    const ids = new RangeQueue(await this.key.reserve((left) => Math.min(left, 80)));
    if (ids.size < 80) return super.serveBatch();
    for (const waiter of this.refiller.waiters)
      if (ids.left >= waiter.ask.least) waiter.resolve(ids.take(waiter.ask.least));
  }
}

class UnsealedSegments extends Segments {
  allocatorFor(key) {
    return key.record.kind.type === 'strict' ? new UnsealedAllocator(key, this.context.clock) : super.allocatorFor(key);
  }
}

class CarelessRelease extends Reservation {
  release(): Promise<void> {
    return super.release(0);
  }
}

function withSlots(replace: (real: SlotStore, options: ReservationOptions) => Partial<SlotStore>): Tampering {
  return {
    reservation: (options) =>
      new Reservation({ ...options, slots: { ...options.slots, ...replace(options.slots, options) } }),
  };
}

export const PLANTED_BUGS: PlantedBug[] = [
  {
    name: 'a range used before the counter store confirms it',
    causes: 'repeat',
    tampering: {
      counters: (real) => ({
        ...real,
        async claim(name, count) {
          const [key] = await real.read([name]);
          real.claim(name, count).catch(() => {});
          return key && key.assigned + 1n;
        },
      }),
    },
  },
  {
    name: 'a range used before the witness confirms it',
    causes: 'repeat',
    tampering: {
      witness: (real) => ({
        ...real,
        async swap(...write) {
          real.swap(...write).catch(() => {});
          return true;
        },
      }),
    },
  },
  {
    name: 'no compare-and-set on the mark',
    causes: 'repeat',
    tampering: {
      witness: (real) => ({ ...real, swap: async (name, _, next) => real.swap(name, await real.read(name), next) }),
    },
  },
  { name: 'no witness', causes: 'repeat', tampering: { ledger: (counters) => new LoneLedger(counters, () => {}) } },
  {
    name: 'no turn for a slow node',
    causes: 'no progress',
    tampering: { witness: (real) => ({ ...real, askPriority: async () => true }) },
  },
  { name: 'an unsealed strict batch', causes: 'out of order', tampering: { Segments: UnsealedSegments } },
  {
    name: 'a claim that skips a value',
    causes: 'gap',
    tampering: { counters: (real) => ({ ...real, claim: (name, count) => real.claim(name, count + 1) }) },
  },
  {
    name: 'a node that never learns of a change to a key',
    causes: 'out of bounds',
    tampering: { counters: (real) => ({ ...real, revision: async () => 'the same' }) },
  },
  {
    name: 'time used before the slot store confirms it',
    causes: 'repeat',
    tampering: withSlots((real) => ({
      async swap(seen, next) {
        real.swap(seen, next).catch(() => {});
        return true;
      },
    })),
  },
  {
    name: 'no compare-and-set on the slot',
    causes: 'repeat',
    tampering: withSlots((real) => ({
      swap: async (seen, next) => real.swap((await real.read(seen.id)) ?? seen, next),
    })),
  },
  {
    name: 'no hold-back after a wipe',
    causes: 'repeat',
    tampering: { reservation: (options) => new Reservation({ ...options, notBefore: async () => 0 }) },
  },
  {
    name: 'a clean stop that gives used time back',
    causes: 'repeat',
    tampering: { reservation: (options) => new CarelessRelease(options) },
  },
  {
    name: 'a wall clock that is never doubted',
    causes: 'ahead of time',
    tampering: withSlots((_, { clock }) => ({ now: async () => clock.wallMs() })),
  },
  {
    name: 'a node that never finds a worker ID',
    causes: 'too little traffic',
    tampering: withSlots(() => ({ growTo: async () => {} })),
  },
];
