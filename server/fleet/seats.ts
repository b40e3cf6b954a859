import * as z from 'zod/mini';
import { LeafmintError } from '../../core/errors.js';
import type { Fleet } from './fleet.js';
import { membershipOf } from './membership.js';
import { type Register, type Registers, readFolder } from './registers.js';
import type { Store } from './store.js';

const SERVERS_FOLDER = 'servers';
/** A register cannot be deleted, and pods change their names. So servers take numbered seats, which are used again. */
export const MAX_SEATS = 1_000;
/** How long a server that has fallen silent is remembered. */
export const REMEMBER_MS = 3_600_000;
const MAX_RACES = 10;
const LOOK_AROUND_EVERY_MS = 60_000;
/** Writes come further apart as seats are added, so that a store gets about three a second from up to 100 servers. */
const WRITE_EVERY_MS = { least: 5_000, perSeat: 300, most: 30_000 };
/** Time for a write that is slow, or fails once. */
export const SLACK_MS = 6_000;

const entrySchema = z.object({
  /** Random, for each process. */
  instance: z.string(),
  fleet: z.string(),
  name: z.string(),
  version: z.string(),
  address: z.string(),
  url: z.string().check(z.regex(/^(https?:\/\/.+)?$/)),
  phase: z.string(),
  problems: z.array(z.string()),
  uptimeMs: z.number(),
  perSecond: z.number(),
  /** The keys that matter most, each with its rate, its steady pace and the stock that this server holds. */
  keys: z.array(z.tuple([z.string(), z.number(), z.number(), z.number()])),
  /** It also holds stock of keys that are not listed. */
  moreKeys: z.boolean(),
  /** When it was written, by the store's clock, so that the servers' own clocks need not agree. */
  atMs: z.number(),
  everyMs: z.number(),
});

/** What a server says of itself. The phase of one that was stopped cleanly is `stopped`. */
export type Description = Omit<z.infer<typeof entrySchema>, 'fleet' | 'atMs' | 'everyMs'>;

export interface Entry extends Description {
  /** On this process's monotonic clock. */
  readonly writtenMs: number;
  /** It had missed two writes when it was read. */
  readonly silent: boolean;
}

interface Seat {
  readonly name: string;
  readonly register?: Register | undefined;
  /** Absent if the seat is unused, damaged, forgotten or another fleet's. */
  readonly entry?: Entry | undefined;
}

/** The servers' registers in one store. */
export class Seats {
  /** When a call to the store last failed. */
  failedMs = Number.NEGATIVE_INFINITY;
  private own: Seat | undefined;
  private written = { dueMs: 0, news: '' };
  private writing: Promise<void> | undefined;
  private known: { fleet: string; storeAheadMs: number; everyMs: number; untilMs: number } | undefined;

  constructor(
    private readonly store: Store,
    private readonly fleet: Pick<Fleet, 'clock' | 'record'>,
  ) {}

  async read(): Promise<Entry[]> {
    return (await this.noting(this.readSeats())).flatMap(({ entry }) => entry ?? []);
  }

  /** Writes if that is due, or if `news` has changed. It never fails: the next call tries again. */
  keep(description: Description, news: string): Promise<void> {
    if (news !== this.written.news || this.fleet.clock.monotonicMs() >= this.written.dueMs) {
      this.writing ??= this.noting(this.write(description, news))
        .catch(() => {})
        .finally(() => {
          this.writing = undefined;
        });
    }
    return this.writing ?? Promise.resolve();
  }

  async leave(description: Description): Promise<void> {
    await this.writing;
    if (this.own) await this.keep({ ...description, phase: 'stopped', keys: [] }, 'stopped');
  }

  /** Frees the seat of a server that will never say itself that it has stopped. */
  async dismiss(instance: string): Promise<void> {
    for (const { name, register, entry } of await this.readSeats()) {
      if (!register || entry?.instance !== instance) continue;
      await this.store.registers.swap(
        name,
        register,
        JSON.stringify({ ...JSON.parse(register.value), phase: 'stopped' }),
      );
    }
  }

  private async write(description: Description, news: string): Promise<void> {
    const { clock } = this.fleet;
    const sit = async ({ name, register: seen }: Seat): Promise<boolean> => {
      const { fleet, storeAheadMs, everyMs } = await this.lookAround();
      const nowMs = clock.monotonicMs();
      const text = JSON.stringify({ ...description, fleet, atMs: Math.round(nowMs + storeAheadMs), everyMs });
      const register = await this.store.registers.swap(name, seen, text);
      this.own = register && { name, register };
      if (register) this.written = { dueMs: nowMs + everyMs, news };
      return register !== undefined;
    };
    if (this.own && (await sit(this.own))) return;
    // The seat was lost, so the store may have been wiped.
    this.known = undefined;
    const free = freeSeats(await this.readSeats(), description);
    for (let race = 0; race < MAX_RACES && free.length > 0; race++) {
      // Servers that start together spread out further after each race that they lose.
      const [seat] = free.splice(Math.floor(clock.random() * Math.min(2 ** race, free.length)), 1);
      if (await sit(seat as Seat)) return;
    }
    throw new LeafmintError('RESOURCE_EXHAUSTED', `${this.store.label} has no free seat for this server`);
  }

  private async readSeats(): Promise<Seat[]> {
    const { fleet, storeAheadMs } = await this.lookAround();
    const nowMs = this.fleet.clock.monotonicMs();
    return [...(await readFolder(this.store.registers, SERVERS_FOLDER))].map(([number, register]) => {
      const seat = { name: `${SERVERS_FOLDER}/${number}`, register };
      const stored = parse(register.value);
      if (stored?.fleet !== fleet) return seat;
      const writtenMs = stored.atMs - storeAheadMs;
      const silent = nowMs - writtenMs > 2 * stored.everyMs + SLACK_MS;
      return nowMs - writtenMs > REMEMBER_MS ? seat : { ...seat, entry: { ...stored, writtenMs, silent } };
    });
  }

  /** It asks this store alone, so that a server is seen here even while the other store is away. */
  private async lookAround(): Promise<NonNullable<Seats['known']>> {
    const { store } = this;
    const { clock, record: ours } = this.fleet;
    if (this.known && clock.monotonicMs() < this.known.untilMs) return this.known;
    const { record, fence } = await membershipOf(store);
    if (!record || fence || record.id !== (ours ?? record).id) {
      throw new LeafmintError('FAILED_PRECONDITION', `${store.label} does not hold this fleet`);
    }
    const seats = await countSeats(store.registers);
    const { least, perSeat, most } = WRITE_EVERY_MS;
    this.known = {
      fleet: record.id,
      storeAheadMs: (await store.now()) - clock.monotonicMs(),
      everyMs: Math.min(most, Math.max(least, seats * perSeat)),
      untilMs: clock.monotonicMs() + LOOK_AROUND_EVERY_MS,
    };
    return this.known;
  }

  private noting<Result>(call: Promise<Result>): Promise<Result> {
    return call.catch((error) => {
      this.failedMs = this.fleet.clock.monotonicMs();
      throw error;
    });
  }
}

async function countSeats(registers: Registers, cursor = ''): Promise<number> {
  const { names, next } = await registers.list(SERVERS_FOLDER, cursor);
  return names.length + (next === undefined ? 0 : await countSeats(registers, next));
}

/** The best first: its own, then those that nobody would miss, then new ones, and last those of silent servers. */
function freeSeats(seats: Seat[], { instance, name }: Description): Seat[] {
  const taken = new Set(seats.map((seat) => seat.name));
  const all = Array.from({ length: MAX_SEATS }, (_, number) => ({ name: `${SERVERS_FOLDER}/${number}` }));
  return [
    ...seats.filter(({ entry }) => entry?.instance === instance),
    ...seats.filter(({ entry }) => !entry || entry.phase === 'stopped' || (entry.silent && entry.name === name)),
    ...all.filter((seat) => !taken.has(seat.name)),
    ...seats.filter(({ entry }) => entry?.silent),
  ];
}

function parse(text: string): z.infer<typeof entrySchema> | undefined {
  try {
    return entrySchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
