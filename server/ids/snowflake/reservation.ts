import { Backoff } from '../../../core/backoff.js';
import { type Clock, sleep } from '../../../core/clock.js';
import { LeafmintError } from '../../../core/errors.js';
import type { Report } from '../events.js';
import { StoreHealth } from '../store-health.js';
import { chooseSlot } from './choose-slot.js';
import { GeneratorClock } from './generator-clock.js';
import { horizonMs, MAX_LEAD_MS, type Terms, termsFor } from './terms.js';
import { type Grant, ReservationsLost, type Rules, type WorkerSlots } from './worker-slots.js';

const MAX_RACES = 20;
/** A start waits this long for a slot, rather than report that it has none. */
const WORTH_WAITING_MS = 10_000;

export interface ReservationOptions {
  slots: WorkerSlots;
  /** A token that no other process has, or ever had. */
  holder: string;
  clock: Clock;
  report: Report;
}

/**
 * Reserves time for a worker ID, and keeps renewing it. The grant changes only after the stores have confirmed a write.
 * So grants of one worker ID never overlap, whatever any clock says and however long a process was frozen.
 */
export class Reservation {
  readonly time: GeneratorClock;
  readonly health: StoreHealth;
  grant: Grant | undefined;
  private name = '';
  private startedMs = 0;
  private spareWorkers = 0;
  private terms: Terms = termsFor(0);
  private readonly backoff: Backoff;
  private renewal: Promise<void> | undefined;
  private cancelTimer: (() => void) | undefined;
  private released = false;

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
    const { grant } = this;
    this.grant = undefined;
    if (grant) await this.options.slots.giveBack(grant.worker, this.options.holder, usedUntilMs);
  }

  private async keepRenewing(): Promise<void> {
    try {
      await this.renew();
      this.backoff.reset();
      this.health.succeeded();
    } catch (caught) {
      // A store that is away, or one of two that has forgotten, leaves the grant as good as it was.
      if (caught instanceof ReservationsLost) this.loseGrant();
      const error = LeafmintError.from(caught);
      this.backoff.fail(error);
      this.health.failed(error);
    }
    if (this.released) return;
    const delayMs = this.backoff.failure ? this.backoff.remainingMs : this.terms.renewEveryMs;
    this.cancelTimer = this.options.clock.after(delayMs, () => {
      this.renewal = this.keepRenewing();
    });
  }

  private async renew(): Promise<void> {
    const { slots, holder, clock } = this.options;
    const rules = await slots.rules();
    const { range, notBeforeMs } = rules;
    if (this.grant && this.grant.fromMs < notBeforeMs) this.loseGrant();
    const renewedMs = await this.time.follow(() => slots.now());
    if (!this.grant) await this.waitUntilFree(rules);

    for (let race = 0; race < MAX_RACES && !this.released; race++) {
      const { grant: held, name } = this;
      const renewing = race === 0 && held && held.worker >= range.first && held.worker <= range.last;
      const id = renewing ? held.worker : await this.findSlot(rules, race);
      this.terms = rules.terms(this.spareWorkers);
      const [nowMs, startedMs] = [this.time.nowMs(), clock.monotonicMs()];
      const startByMs = Math.max(nowMs + MAX_LEAD_MS, renewing ? held.untilMs : 0);
      const wantedMs = Math.ceil(nowMs + horizonMs(this.terms, startedMs - this.startedMs));
      const grant = await slots.reserve(id, {
        holder,
        name,
        held,
        notBeforeMs,
        startByMs,
        wantedMs,
        renewedMs,
        startedMs,
      });
      if (grant) return this.adopt(grant);
    }
    if (!this.released) throw new LeafmintError('UNAVAILABLE', 'other servers kept taking the free worker IDs first');
  }

  /** A grant that starts within the one before continues it. */
  private adopt(next: Grant): void {
    if (this.grant?.worker !== next.worker) this.loseGrant();
    const { grant } = this;
    if (!grant) this.options.report({ type: 'worker-acquired', worker: next.worker });
    this.grant = grant && next.fromMs <= grant.untilMs ? { ...next, fromMs: grant.fromMs } : next;
  }

  private async findSlot({ range }: Rules, race: number): Promise<number> {
    const { slots, holder, clock } = this.options;
    const all = await slots.list(holder);
    const freeByMs = this.time.nowMs() + MAX_LEAD_MS;
    const { id, spare } = chooseSlot(all, { name: this.name, range, freeByMs, pick: race === 0 ? 0 : clock.random() });
    this.spareWorkers = spare;
    return id;
  }

  /** Waits out forgotten reservations, and for a fixed worker ID, the reservation of the process before. */
  private async waitUntilFree({ range, notBeforeMs, terms }: Rules): Promise<void> {
    const { slots, holder, clock } = this.options;
    const { fixed, firstMs } = terms(0);
    const previous = fixed ? (await slots.list(holder)).find(({ id }) => id === range.first) : undefined;
    const heldUntilMs = previous?.freeFromMs ?? 0;
    this.time.catchUp(heldUntilMs - firstMs);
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
