import { RangeQueue } from '../../core/ranges.js';
import { Fleet } from '../../server/fleet/fleet.js';
import { init } from '../../server/fleet/founding.js';
import { Marks } from '../../server/fleet/marks.js';
import { membershipOf, membershipsOf } from '../../server/fleet/membership.js';
import { Mender } from '../../server/fleet/mender.js';
import { newestOf } from '../../server/fleet/record.js';
import { readOne } from '../../server/fleet/registers.js';
import { SlotCopies } from '../../server/fleet/slots.js';
import { WitnessedRanges } from '../../server/fleet/witnessed-ranges.js';
import { Workers } from '../../server/fleet/workers.js';
import { KeyFollower } from '../../server/ids/segment/key-follower.js';
import { StrictAllocator } from '../../server/ids/segment/strict-allocator.js';
import { GeneratorClock } from '../../server/ids/snowflake/generator-clock.js';
import { Reservation } from '../../server/ids/snowflake/reservation.js';
import type { Kind } from './checks.js';
import { MemoryCounters, MemoryRegisters, MemoryStore } from './memory-stores.js';
import { NO_WISHES, Operator } from './operator.js';
import { Process } from './process.js';
import type { Plan } from './run.js';

export interface PlantedBug {
  name: string;
  /** What the simulation has to report. */
  causes: Kind;
  /** Where to look, so that a few seeds are enough: in runs of this shape, or in the close-up of one worker ID. */
  where: Partial<Plan> | 'races';
  /** Returns the function that takes the bug out again. */
  plant(): () => void;
}

/** Replaces a method or getter. The replacement is given the object, the real one, and the arguments. */
function replace({ prototype }, name: string, instead: (self, real, ...args) => unknown): PlantedBug['plant'] {
  return () => {
    const before = Object.getOwnPropertyDescriptor(prototype, name);
    const part = before.get ? 'get' : 'value';
    function replacement(...args) {
      return instead(this, before[part].bind(this), ...args);
    }
    Object.defineProperty(prototype, name, { [part]: replacement });
    return () => Object.defineProperty(prototype, name, before);
  };
}

/** Changes how a process writes the registers whose names start so. */
function inSwaps(prefix: string, instead: (real, name, seen, value) => unknown): PlantedBug['plant'] {
  return replace(Process, 'connect', (_, connect, store) => {
    const real = connect(store);
    const swap = (name, ...rest) =>
      name.startsWith(prefix) ? instead(real.registers, name, ...rest) : real.registers.swap(name, ...rest);
    return { ...real, registers: { ...real.registers, swap } };
  });
}

/** Two stores and three servers on a good network, but for these faults. */
function among(faults: string[], parts: Partial<Plan> = {}): Partial<Plan> {
  return { stores: 2, hosts: 3, fixed: false, quiet: false, forgetful: [0], mishapRate: 0, faults, ...parts };
}

const LONE = { stores: 1 };
const LOSSY = { mishapRate: 0.08 };
const FAILOVERS = ['fail over', 'crash'];

const RESERVING: PlantedBug[] = [
  {
    name: 'a range used before the first store confirms it',
    causes: 'repeat',
    where: among(['crash'], LONE),
    plant: replace(Process, 'connect', (_, connect, store) => {
      const real = connect(store);
      const claim = async (name, count) => {
        const [key] = await real.counters.read([name]);
        real.counters.claim(name, count).catch(() => {});
        return key && key.assigned + 1n;
      };
      return { ...real, counters: { ...real.counters, claim } };
    }),
  },
  {
    name: 'a range used before the witness confirms it',
    causes: 'repeat',
    where: among(['fail over']),
    plant: inSwaps('keys/', async (real, name, seen, value) => {
      real.swap(name, seen, value).catch(() => {});
      return { value };
    }),
  },
  {
    name: 'no compare-and-set on the mark',
    causes: 'repeat',
    where: among(['fail over'], { hosts: 4 }),
    plant: inSwaps('keys/', async (real, name, _, value) => real.swap(name, await readOne(real, name), value)),
  },
  {
    name: 'a range reserved in the first store alone',
    causes: 'repeat',
    where: among(FAILOVERS),
    plant: replace(WitnessedRanges, 'reserve', (self, _, key, count) => self.claim(key, count)),
  },
  {
    name: 'time used before the stores confirm it',
    causes: 'shared time',
    where: 'races',
    plant: replace(SlotCopies, 'write', async (_, write, copies, state) => {
      write(copies, state).catch(() => {});
      return true;
    }),
  },
  {
    name: 'no compare-and-set on the slot',
    causes: 'shared time',
    where: 'races',
    plant: replace(SlotCopies, 'write', async (self, write, copies, state) => {
      const stores = copies.map(({ store }) => store);
      return write((await SlotCopies.read(stores, self.id)).copies, state);
    }),
  },
  {
    name: 'time reserved in one store alone',
    causes: 'shared time',
    where: 'races',
    plant: replace(SlotCopies, 'write', (_, write, copies, state) => write(copies.slice(-1), state)),
  },
  {
    name: 'a clean stop that gives used time back',
    causes: 'shared time',
    where: among(['stop', 'step a clock']),
    plant: replace(Reservation, 'release', (_, release) => release(0)),
  },
  {
    name: 'no hold-back after a lone store is wiped',
    causes: 'shared time',
    where: among(['wipe a lone store', 'cut off a host', 'crash'], LONE),
    plant: replace(Fleet, 'notBeforeMs', () => 0),
  },
];

const MENDING: PlantedBug[] = [
  {
    name: 'no background pass',
    causes: 'repeat',
    where: among(FAILOVERS, { forgetful: [0, 1, 0], hosts: 2 }),
    plant: replace(Mender, 'run', async () => {}),
  },
  {
    name: 'a background pass that leaves worker IDs out',
    causes: 'not mended',
    where: among(FAILOVERS),
    plant: replace(Mender, 'mendWorkers', async () => {}),
  },
  {
    name: 'mending that keeps a holder',
    causes: 'shared time',
    where: 'races',
    plant: replace(SlotCopies, 'mended', (self) => self.latest),
  },
  {
    name: 'time given back by a holder that only one store names',
    causes: 'shared time',
    where: 'races',
    plant: replace(SlotCopies, 'giveBack', async (self, _, holder, untilMs) => {
      const own = self.copies.find((copy) => copy.holder === holder);
      if (own) await self.write(self.copies, { ...own, holder: '', untilMs: Math.max(own.fromMs, untilMs) });
    }),
  },
  {
    name: 'an empty store accepted beside a full one',
    causes: 'slip accepted',
    where: among(['serve on wrong stores']),
    plant: replace(Fleet, 'verify', async (self, verify, thorough) => {
      const records = (await membershipsOf(self.stores)).map(({ record }) => record);
      if (records.every(Boolean) || !records.some(Boolean)) return verify(thorough);
      self.record = newestOf(records);
      return self.record;
    }),
  },
  {
    name: 'no fence',
    causes: 'repeat',
    where: among(['move the counters'], LONE),
    plant: inSwaps('fence', async (_real, _name, _seen, value) => ({ value })),
  },
  {
    name: 'no generation',
    causes: 'no progress',
    where: among(['move or add the witness', 'restore', 'recover']),
    plant: inSwaps('fleet', (real, name, seen, value) =>
      real.swap(name, seen, JSON.stringify({ ...JSON.parse(value), generation: 1 })),
    ),
  },
  {
    name: 'a server that trusts its stores for ever',
    causes: 'repeat',
    where: among(['move the counters'], LONE),
    plant: replace(Fleet, 'verify', async (self, verify, thorough) => self.record ?? verify(thorough)),
  },
  {
    name: 'a re-seed that does not look whether the old store still serves',
    causes: 'slip accepted',
    where: among(['make a copy']),
    plant: replace(Operator, 'reseed', (_, reseed, stores, options, wishes) =>
      reseed(stores, { ...options, lookAt: () => membershipOf(new MemoryStore('nothing')) }, wishes),
    ),
  },
];

const FOUNDING: PlantedBug[] = [
  {
    name: 'a server that founds a fleet on empty stores',
    causes: 'repeat',
    where: among(['serve on wrong stores'], { hosts: 1 }),
    plant: replace(Fleet, 'check', async (self, check) => {
      if (!self.admission) await init(self.stores, NO_WISHES, self.clock).catch(() => {});
      return check();
    }),
  },
];

const RECORDING: PlantedBug[] = [
  {
    name: 'flags that are not held against the record',
    causes: 'slip accepted',
    where: among(['serve with contrary flags']),
    plant: replace(Fleet, 'check', (self, check) => {
      self.admission = Promise.resolve();
      return check();
    }),
  },
  {
    name: "a key's settings not recorded in the witness",
    causes: 'lost setting',
    where: among(['advance a key', 'fail over']),
    plant: replace(Marks, 'swap', (_, swap, name, seen, next) => swap(name, seen, { ...next, definition: undefined })),
  },
  {
    name: 'no record that a key is scrambled',
    causes: 'not scrambled',
    where: among(['lose a secret', 'crash'], LONE),
    plant: replace(MemoryCounters, 'read', async (_, read, names) =>
      (await read(names)).map((key) => ({ ...key, form: undefined })),
    ),
  },
  {
    name: 'a fixed worker ID that is bound to no data directory',
    causes: 'shared time',
    where: among(['use a fixed worker ID twice'], { fixed: true }),
    plant: inSwaps('fixed/', async (_real, _name, _seen, value) => ({ value })),
  },
  {
    name: 'a node that never learns of a change to a key',
    causes: 'out of bounds',
    where: among(['advance a key'], LONE),
    plant: replace(KeyFollower, 'poll', async () => {}),
  },
];

const CONTRACTS: PlantedBug[] = [
  {
    name: 'a store whose compare-and-set does not compare',
    causes: 'shared time',
    where: 'races',
    plant: replace(MemoryRegisters, 'swap', async (self, _, name, _seen, value) => self.put(name, value)),
  },
  {
    name: 'a store whose list ends after its first page',
    causes: 'not mended',
    where: among(FAILOVERS),
    plant: replace(MemoryRegisters, 'list', async (_, list, ...page) => ({ names: (await list(...page)).names })),
  },
  {
    name: 'a claim that skips a value',
    causes: 'gap',
    where: among([], { quiet: true, hosts: 1 }),
    plant: replace(MemoryCounters, 'claim', (_, claim, name, count) => claim(name, count + 1)),
  },
];

const ALLOCATING: PlantedBug[] = [
  {
    name: 'no priority for a slow node',
    causes: 'no progress',
    where: among(['crash']),
    plant: replace(Marks, 'takePriority', async () => true),
  },
  {
    // It reserves a few IDs more, and gives them to callers that came while the increment was under way.
    name: 'an unsealed strict batch',
    causes: 'out of order',
    where: among(['freeze'], { ...LONE, ...LOSSY }),
    plant: replace(StrictAllocator, 'serveBatch', async (self, serveBatch) => {
      const ids = new RangeQueue(await self.key.reserve((left) => Math.min(left, 80)));
      if (ids.size < 80) return serveBatch();
      for (const waiter of self.refiller.waiters)
        if (ids.left >= waiter.ask.least) waiter.resolve(ids.take(waiter.ask.least));
    }),
  },
  {
    name: 'a wall clock that is never doubted',
    causes: 'ahead of time',
    where: among(['step a clock'], LONE),
    plant: replace(GeneratorClock, 'follow', (self, follow) => follow(async () => self.clock.wallMs())),
  },
  {
    name: 'a node that never finds a worker ID',
    causes: 'no progress',
    where: among(['crash'], { ...LONE, hosts: 1 }),
    plant: replace(Workers, 'reserve', async () => undefined),
  },
  {
    name: 'a node that never joins its fleet',
    causes: 'too little traffic',
    where: among(['crash'], { ...LONE, hosts: 1 }),
    plant: replace(Fleet, 'check', (self, check) => (self.clock.host?.name === 'a' ? new Promise(() => {}) : check())),
  },
];

export const PLANTED_BUGS: Record<string, PlantedBug[]> = {
  'reserving in both stores': RESERVING,
  'mending, and replacing a store': MENDING,
  'founding a fleet': FOUNDING,
  'recording how IDs are made': RECORDING,
  "a store's contracts": CONTRACTS,
  'the allocators': ALLOCATING,
};
