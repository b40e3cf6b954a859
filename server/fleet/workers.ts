import { LeafmintError } from '../../core/errors.js';
import type { WorkerRange } from '../ids/snowflake/choose-slot.js';
import { STOPPED_REACH_MS, type Terms, termsFor } from '../ids/snowflake/terms.js';
import {
  type Claim,
  type Grant,
  ReservationsLost,
  type Rules,
  type Slot,
  type WorkerSlots,
} from '../ids/snowflake/worker-slots.js';
import type { Fleet } from './fleet.js';
import { format1Slots } from './format-1.js';
import type { Registers } from './registers.js';
import { SlotCopies } from './slots.js';

const MAX_RACES = 5;

/** Where a process reserves Snowflake time: in its fleet's stores, or for a fixed worker ID in its data directory. */
export interface SlotHome {
  stores(): Registers[];
  now(): Promise<number>;
  rules(): Promise<Rules>;
  /** To be called after a reservation's writes. It returns the earliest time that an ID may now carry. */
  confirm(startedMs: number): Promise<number>;
  /** A store has forgotten a reservation of this process. If `wholly`, none is left that knows of it. */
  forgot(wholly: boolean): Promise<void>;
}

export class Workers implements WorkerSlots {
  /** Set until the home has been told. */
  private forgotten = false;

  constructor(private readonly home: SlotHome) {}

  now(): Promise<number> {
    return this.home.now();
  }

  async rules(): Promise<Rules> {
    if (this.forgotten) await this.home.forgot(true);
    this.forgotten = false;
    return this.home.rules();
  }

  async list(holder: string): Promise<Slot[]> {
    const [slots, storeMs] = await Promise.all([SlotCopies.list(this.home.stores()), this.home.now()]);
    return slots.map((slot) => slot.view(holder, storeMs));
  }

  async reserve(id: number, claim: Claim): Promise<Grant | undefined> {
    for (let race = 0; race < MAX_RACES; race++) {
      const slot = await SlotCopies.read(this.home.stores(), id);
      if (claim.held?.worker === id) await this.checkRemembered(slot, claim.holder, claim.held);
      const fromMs = Math.max(slot.freeFromMs(claim.holder), claim.notBeforeMs);
      if (fromMs > claim.startByMs) return undefined;
      const grant = await slot.reserve(claim, fromMs);
      if (!grant) continue;
      if ((await this.home.confirm(claim.startedMs)) <= fromMs) return grant;
      throw new LeafmintError('UNAVAILABLE', 'the stores were re-seeded');
    }
    return undefined;
  }

  async giveBack(id: number, holder: string, usedUntilMs: number): Promise<void> {
    // Stores that refuse a reservation, such as a fenced one, still take this: it frees only what they say is ours.
    await this.home.rules().catch((error) => {
      if (LeafmintError.from(error).retryable) throw error;
    });
    await (await SlotCopies.read(this.home.stores(), id)).giveBack(holder, usedUntilMs);
  }

  /** A rightful successor starts where our grant ends, so a store that ends earlier has gone back. */
  private async checkRemembered({ id, copies }: SlotCopies, holder: string, held: Grant): Promise<void> {
    const short = copies.filter(({ untilMs }) => untilMs < held.untilMs);
    if (short.length === 0) return;
    if (short.length < copies.length || copies.some((copy) => copy.holder === holder)) return this.home.forgot(false);
    this.forgotten = true;
    throw new ReservationsLost(`the reservation of worker ID ${id} has been forgotten`, 'UNAVAILABLE');
  }
}

/** The witness comes first, so that ZooKeeper is the one to decide who gets a worker ID. */
export function slotStoresOf(fleet: Fleet): Registers[] {
  return [...format1Slots(fleet.stores, fleet.record), ...fleet.stores.map(({ registers }) => registers).reverse()];
}

/** Worker IDs that the fleet's stores hand out, within `range` if that is narrower than the fleet's. */
export function fleetHome(fleet: Fleet, range: WorkerRange | undefined, fixedTerms?: Terms): SlotHome {
  const shortTerms = (): boolean => !fleet.stores[1] || (fleet.record?.format1?.mixed ?? false);
  return {
    stores: () => slotStoresOf(fleet),
    now: () => fleet.now(),
    async rules() {
      const { workerRange, workerSource } = await fleet.check();
      if (workerSource !== 'stores')
        throw new ReservationsLost("the fleet's worker IDs are now fixed: give --worker-id");
      const { first, last } = range ?? workerRange;
      return {
        range: { first: Math.max(first, workerRange.first), last: Math.min(last, workerRange.last) },
        notBeforeMs: fleet.notBeforeMs,
        terms: (spare) => fixedTerms ?? termsFor(shortTerms() ? 0 : spare),
      };
    },
    confirm: (startedMs) => fleet.confirm(startedMs).then(() => fleet.notBeforeMs),
    async forgot(wholly) {
      fleet.onRestore();
      if (wholly) await holdBack(fleet, false, fleet.stores.length);
    },
  };
}

/** How far ahead of the stores' clock servers may have stamped IDs, or may yet if they are still running. */
export function reachMs(storeCount: number, allStopped: boolean): number {
  return STOPPED_REACH_MS + (allStopped ? 0 : termsFor(storeCount > 1 ? Infinity : 0).longestMs);
}

/** Keeps every server from the times that forgotten reservations may cover. */
export async function holdBack(fleet: Fleet, allStopped: boolean, storeCount = 1): Promise<void> {
  const notBeforeMs = (await fleet.now()) + reachMs(storeCount, allStopped);
  await fleet.revise((record) => ({
    notBeforeMs: allStopped ? notBeforeMs : Math.max(notBeforeMs, record.notBeforeMs),
  }));
}
