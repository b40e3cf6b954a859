import { Backoff } from '../../../core/backoff.js';
import { type Clock, sleep } from '../../../core/clock.js';
import { LeafmintError } from '../../../core/errors.js';
import type { Report } from '../events.js';
import { StoreHealth } from '../store-health.js';
import { chooseSlot, type WorkerRange } from './choose-slot.js';
import { GeneratorClock, MAX_SKEW_MS } from './generator-clock.js';
import type { Slot, SlotStore } from './slot-store.js';

/** No ID is stamped further ahead of the generator's clock than this. */
export const MAX_LEAD_MS = 100;
export const LONGEST_RESERVATION_MS = 3_600_000;
/** How far ahead of the store's clock a node that has stopped may have stamped IDs: its skew, and its lead. */
export const STOPPED_REACH_MS = MAX_SKEW_MS + 2_000;
/** The same for a node that may still be running. */
export const FORGOTTEN_REACH_MS = STOPPED_REACH_MS + LONGEST_RESERVATION_MS;
const MAX_RACES = 20;
/** A start waits this long for a slot, rather than report that it has none. */
const WORTH_WAITING_MS = 10_000;

export interface Terms {
  renewEveryMs: number;
  /** How far ahead to reserve. */
  horizonMs(uptimeMs: number): number;
  /** The node has one worker ID and no other, so it waits for an earlier process's reservation to end. */
  fixed: boolean;
}

/** Short at first, so that a crash loop ties up few slots; an hour once settled, to ride out a long outage. */
export const SHARED_TERMS: Terms = {
  renewEveryMs: 3_000,
  horizonMs: (uptimeMs) => Math.min(30_000 + 4 * uptimeMs, LONGEST_RESERVATION_MS),
  fixed: false,
};

export const FIXED_TERMS: Terms = { renewEveryMs: 1_000, horizonMs: () => 3_000, fixed: true };

export interface StoreGuard {
  /** Reservations that the store has forgotten may reach up to this time. Fails if the store cannot be trusted. */
  notBefore(): Promise<number>;
  /** Stops all nodes from taking slots that only look free. */
  reportForgetting(): Promise<void>;
}

export interface ReservationOptions extends StoreGuard {
  slots: SlotStore;
  range: WorkerRange;
  terms: Terms;
  /** A token that no other process has, or ever had. */
  holder: string;
  clock: Clock;
  report: Report;
}

/** The times, from `fromMs` up to but not including `untilMs`, that are this process's alone for one worker ID. */
export interface Grant {
  readonly worker: number;
  readonly fromMs: number;
  readonly untilMs: number;
}

/**
 * Reserves time for a worker ID, and keeps renewing it.
 *
 * A slot is only written by compare-and-set. A new holder starts where the last one's reservation ends, and a grant
 * changes only after the store has confirmed the write. So grants of one worker ID never overlap, whatever any
 * clock says and however long a process was frozen.
 */
export class Reservation {
  readonly time: GeneratorClock;
  readonly health: StoreHealth;
  grant: Grant | undefined;
  private name = '';
  private startedMs = 0;
  private readonly backoff: Backoff;
  private renewal: Promise<void> | undefined;
  private cancelTimer: (() => void) | undefined;
  private released = false;
  /** Set until the store has been told. */
  private sawForgetting = false;

  constructor(readonly options: ReservationOptions) {
    this.time = new GeneratorClock(options.clock, options.report);
    this.health = new StoreHealth('snowflake', options.report);
    this.backoff = new Backoff(options.clock);
  }

  /** Returns after the first try, whose outcome is in `health`, and goes on in the background. */
  start(name: string): Promise<void> {
    this.name = name;
    this.startedMs = this.options.clock.monotonicMs();
    this.renewal = this.keepRenewing();
    return this.renewal;
  }

  /** Gives back the time from `usedUntilMs` on. The caller must have stopped issuing for good. */
  async release(usedUntilMs: number): Promise<void> {
    this.released = true;
    this.cancelTimer?.();
    await this.renewal;
    const slot = await this.ownSlot();
    this.grant = undefined;
    if (!slot) return;
    await this.options.slots.swap(slot, { ...slot, holder: '', untilMs: Math.max(slot.fromMs, usedUntilMs) });
  }

  private async keepRenewing(): Promise<void> {
    try {
      await this.renew();
      this.backoff.reset();
      this.health.succeeded();
    } catch (caught) {
      const error = LeafmintError.from(caught);
      this.backoff.fail(error);
      this.health.failed(error);
    }
    if (this.released) return;
    const delayMs = this.backoff.failure ? this.backoff.remainingMs : this.options.terms.renewEveryMs;
    this.cancelTimer = this.options.clock.after(delayMs, () => {
      this.renewal = this.keepRenewing();
    });
  }

  private async renew(): Promise<void> {
    const { slots, terms, holder, clock, report } = this.options;
    const notBeforeMs = await this.checkStore();
    if (this.grant && this.grant.fromMs < notBeforeMs) this.loseGrant();
    const renewedMs = await this.time.follow(() => slots.now());
    if (!this.grant) await this.waitUntilFree(notBeforeMs);

    for (let race = 0; race < MAX_RACES && !this.released; race++) {
      const slot = (await this.ownSlot()) ?? (await this.findSlot(race));
      if (!slot) continue;
      const fromMs = Math.max(slot.holder === holder ? slot.fromMs : slot.untilMs, notBeforeMs);
      const wantedMs = Math.ceil(this.time.nowMs() + terms.horizonMs(clock.monotonicMs() - this.startedMs));
      const untilMs = Math.max(wantedMs, fromMs, slot.untilMs, this.grant?.untilMs ?? 0);
      if (!(await slots.swap(slot, { holder, name: this.name, fromMs, untilMs, renewedMs }))) continue;
      // A store that was wiped since the first check shows slots as free that running nodes still hold.
      if ((await this.checkStore()) > fromMs) throw new LeafmintError('UNAVAILABLE', 'the store was re-seeded');
      if (!this.grant) report({ type: 'worker-acquired', worker: slot.id });
      this.grant = { worker: slot.id, fromMs, untilMs };
      return;
    }
    if (!this.released) throw new LeafmintError('UNAVAILABLE', 'other servers kept taking the free worker IDs first');
  }

  /** A store that is merely away still keeps our reservation. One that is unsafe may have given it to another node. */
  private async checkStore(): Promise<number> {
    try {
      if (this.sawForgetting) await this.options.reportForgetting();
      this.sawForgetting = false;
      return await this.options.notBefore();
    } catch (error) {
      if (LeafmintError.from(error).code === 'FAILED_PRECONDITION') this.loseGrant();
      throw error;
    }
  }

  /** The slot of our grant as it is stored now, unless another process has taken it over. */
  private async ownSlot(): Promise<Slot | undefined> {
    const { grant } = this;
    const slot = grant && (await this.options.slots.read(grant.worker));
    if (!grant || slot?.holder === this.options.holder) return slot;
    this.loseGrant();
    // A rightful successor starts where our grant ends. Anything less, and other nodes' grants may be forgotten too.
    if (slot && slot.untilMs >= grant.untilMs) return undefined;
    this.sawForgetting = true;
    await this.checkStore();
    throw new LeafmintError('UNAVAILABLE', `the store has forgotten the reservation of worker ID ${grant.worker}`);
  }

  private findSlot(race: number): Promise<Slot | undefined> {
    const { slots, holder, range, clock } = this.options;
    const freeByMs = this.time.nowMs() + MAX_LEAD_MS;
    return chooseSlot(slots, { holder, name: this.name, range, freeByMs, pick: race === 0 ? 0 : clock.random() });
  }

  /** Waits out forgotten reservations, and for a fixed worker ID, the reservation of the process before. */
  private async waitUntilFree(notBeforeMs: number): Promise<void> {
    const { slots, range, terms, holder, clock } = this.options;
    const previous = terms.fixed ? await slots.read(range.first) : undefined;
    const heldUntilMs = previous && previous.holder !== holder ? previous.untilMs : 0;
    this.time.catchUp(heldUntilMs - terms.horizonMs(0));
    const waitMs = Math.max(notBeforeMs, heldUntilMs) - this.time.nowMs();
    if (waitMs > WORTH_WAITING_MS) {
      const until = new Date(notBeforeMs).toISOString();
      throw new LeafmintError(
        'UNAVAILABLE',
        `Snowflake IDs are held back until ${until}, when forgotten reservations have ended`,
      );
    }
    if (waitMs > 0) await sleep(clock, waitMs);
  }

  private loseGrant(): void {
    if (this.grant) this.options.report({ type: 'worker-lost', worker: this.grant.worker });
    this.grant = undefined;
  }
}
