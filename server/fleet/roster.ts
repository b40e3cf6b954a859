import { LeafmintError } from '../../core/errors.js';
import type { Fleet } from './fleet.js';
import { type Description, type Entry, Seats, SLACK_MS } from './seats.js';

export interface Listed extends Entry {
  /** `unknown` is silence that this process cannot judge, since it has trouble with a store itself. */
  readonly presence: 'present' | 'vanished' | 'unknown';
}

/** The servers of a fleet. Each describes itself in both stores, and either is enough. No ID depends on any of this. */
export class Roster {
  /** Why the latest reading missed a store, if it did. */
  failure: LeafmintError | undefined;
  private readonly stores: { seats: Seats; entries: Entry[] }[];

  constructor(private readonly fleet: Pick<Fleet, 'stores' | 'clock' | 'record'>) {
    this.stores = fleet.stores.map((store) => ({ seats: new Seats(store, fleet), entries: [] }));
  }

  /** To be called often. It writes only now and then, or when `news` changes, and never fails. */
  async keep(description: Description, news: string): Promise<void> {
    await Promise.all(this.stores.map(({ seats }) => seats.keep(description, news)));
  }

  async leave(description: Description): Promise<void> {
    await Promise.all(this.stores.map(({ seats }) => seats.leave(description)));
  }

  async dismiss(instance: string): Promise<void> {
    await Promise.all(this.stores.map(({ seats }) => seats.dismiss(instance)));
  }

  /** Brings `servers` up to date, with each store's answer as it comes. */
  async read(): Promise<void> {
    const reads = this.stores.map(async (store) => {
      store.entries = await store.seats.read();
    });
    const failed = (await Promise.allSettled(reads)).find((read) => read.status === 'rejected');
    this.failure = failed && LeafmintError.from(failed.reason);
  }

  /** Those that have not stopped cleanly, as last read. */
  get servers(): Listed[] {
    const copies = new Map<string, Entry[]>();
    for (const entry of this.stores.flatMap(({ entries }) => entries)) {
      copies.set(entry.instance, [...(copies.get(entry.instance) ?? []), entry]);
    }
    const lastStarts = new Map<string, number>();
    for (const [{ name, writtenMs, uptimeMs }] of copies.values() as Iterable<[Entry]>) {
      lastStarts.set(name, Math.max(writtenMs - uptimeMs, lastStarts.get(name) ?? Number.NEGATIVE_INFINITY));
    }
    // When a store comes back, the others too need a moment to write again.
    const troubledMs = Math.max(...this.stores.map(({ seats }) => seats.failedMs));
    const canJudge = !this.failure && this.fleet.clock.monotonicMs() - troubledMs > SLACK_MS;

    return [...copies.values()].flatMap((entries) => {
      const latest = entries.reduce((a, b) => (b.writtenMs > a.writtenMs ? b : a));
      const restarted = latest.writtenMs < (lastStarts.get(latest.name) as number);
      // A seat is given away only after its server has stopped, which the other store may never have heard.
      const unseated = latest.silent && entries.length < this.stores.length;
      if (restarted || unseated || entries.some(({ phase }) => phase === 'stopped')) return [];
      const silence = canJudge ? 'vanished' : 'unknown';
      const lost = this.failure !== undefined && this.stores.every(({ seats }) => seats.failedMs > latest.writtenMs);
      return { ...latest, presence: latest.silent || lost ? silence : 'present' };
    });
  }
}
