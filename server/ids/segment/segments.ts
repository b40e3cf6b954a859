import type { Clock } from '../../../core/clock.js';
import { LeafmintError } from '../../../core/errors.js';
import { checkKeyName } from '../../../core/requests.js';
import type { WaitOptions } from '../../../core/waiters.js';
import { WAIT_LIMITS } from '../allocator.js';
import type { Report } from '../events.js';
import { StoreHealth } from '../store-health.js';
import { ActiveKey, type KeyAllocator, type KeyContext } from './active-key.js';
import { BufferedAllocator, FetchPolicy } from './buffered-allocator.js';
import type { CounterStore } from './counter-store.js';
import { KeyAdmin } from './key-admin.js';
import { KeyReader, MAX_NAMES_PER_READ } from './key-reader.js';
import { keyNotFound, refusalOf } from './key-rules.js';
import type { Ledger } from './ledger.js';
import { Permutation } from './permutation.js';
import { ScrambledAllocator, Slicer } from './scrambled-allocator.js';
import { StrictAllocator } from './strict-allocator.js';

export const MAX_ACTIVE_KEYS = 1_000_000;
const POLL_EVERY_MS = 2_000;

export interface SegmentsOptions {
  counters: CounterStore;
  ledger: Ledger;
  /** Fails if the witness is away, or this node no longer agrees with its fleet. It is called at every poll. */
  checkFleet(): Promise<void>;
  clock: Clock;
  report: Report;
}

/** The keys that this node serves. It opens each on first use, and keeps them in step with the store. */
export class Segments {
  private readonly counters: CounterStore;
  readonly admin: KeyAdmin;
  readonly health: StoreHealth;
  private readonly active = new Map<string, ActiveKey>();
  private readonly context: KeyContext;
  /** Apart from the reader of active keys, so that a flood of unknown keys cannot hold up a refill. */
  private readonly lookups: KeyReader;
  private readonly slicer: Slicer;
  private readonly fetchPolicy = new FetchPolicy();
  private readonly checkFleet: () => Promise<void>;
  private revision: string | undefined;
  private cancelPoll: (() => void) | undefined;
  private closedWith: LeafmintError | undefined;

  constructor({ counters, ledger, checkFleet, clock, report }: SegmentsOptions) {
    this.checkFleet = checkFleet;
    this.counters = counters;
    this.admin = new KeyAdmin(counters, ledger, (name) => this.find(name)?.refresh());
    this.health = new StoreHealth('segment', report);
    const reader = new KeyReader(counters, clock, 2 * MAX_ACTIVE_KEYS);
    this.context = { clock, ledger, report, reader, fleetRefusal: undefined };
    this.lookups = new KeyReader(counters, clock, WAIT_LIMITS.maxWaiters);
    this.slicer = new Slicer(clock);
  }

  /** Every key that has been asked for since the node started. */
  get keys(): ReadonlyMap<string, ActiveKey> {
    return this.active;
  }

  /** The stores answer, or there is stock to ride out their absence. */
  get canIssue(): boolean {
    if (this.closedWith) return false;
    if (!this.health.failure) return true;
    for (const key of this.active.values()) if (!key.refusal && key.allocator.levels.length > 0) return true;
    return false;
  }

  /** Checks the stores, now and from now on. */
  async start(): Promise<void> {
    const { clock } = this.context;
    const nextPollMs = clock.monotonicMs() + POLL_EVERY_MS;
    await this.poll();
    if (this.closedWith) return;
    this.cancelPoll = clock.after(Math.max(0, nextPollMs - clock.monotonicMs()), () => void this.start());
  }

  find(name: string): ActiveKey | undefined {
    return this.active.get(name);
  }

  async open(name: string, options?: WaitOptions): Promise<ActiveKey> {
    return this.active.get(name) ?? this.lookUp(name, options);
  }

  close(error: LeafmintError): void {
    this.closedWith = error;
    this.cancelPoll?.();
    this.lookups.close(error);
    this.context.reader.close(error);
    for (const key of this.active.values()) key.allocator.close(error);
  }

  private async lookUp(name: string, options?: WaitOptions): Promise<ActiveKey> {
    checkKeyName(name);
    const record = await this.lookups.read(name, options);
    const opened = this.active.get(name);
    if (opened) return opened;
    if (!record) throw keyNotFound(name);
    const refusal = this.closedWith ?? refusalOf(record);
    if (refusal) throw refusal;
    if (this.active.size >= MAX_ACTIVE_KEYS) {
      throw new LeafmintError('RESOURCE_EXHAUSTED', `this server already serves ${MAX_ACTIVE_KEYS} keys`);
    }
    const key = new ActiveKey(record, this.context, (key) => this.allocatorFor(key));
    this.active.set(name, key);
    return key;
  }

  private allocatorFor(key: ActiveKey): KeyAllocator {
    const { kind } = key.record;
    if (kind.type === 'strict') return new StrictAllocator(key, this.context.clock);
    const buffered = new BufferedAllocator(key, this.context.clock, this.fetchPolicy);
    return kind.type === 'scrambled' ? new ScrambledAllocator(buffered, new Permutation(kind), this.slicer) : buffered;
  }

  private async poll(): Promise<void> {
    const outcomes = await Promise.allSettled([this.followChanges(), this.followFleet()]);
    const failed = outcomes.find((outcome) => outcome.status === 'rejected');
    if (this.closedWith) return;
    if (failed) this.health.failed(LeafmintError.from(failed.reason));
    else this.health.succeeded();
  }

  /** A refusal stands until a check succeeds: a store that has since gone away does not lift it. */
  private async followFleet(): Promise<void> {
    try {
      await this.checkFleet();
      this.context.fleetRefusal = undefined;
    } catch (caught) {
      const error = LeafmintError.from(caught);
      if (error.code === 'FAILED_PRECONDITION') this.context.fleetRefusal = error;
      throw error;
    }
  }

  private async followChanges(): Promise<void> {
    const revision = await this.counters.revision();
    // A refused key fetches nothing, and mending its counter leaves the revision as it was, so it is always read.
    const keys: ActiveKey[] = [];
    for (const key of this.active.values()) {
      if (key.refusal || key.unsettled || revision !== this.revision) keys.push(key);
    }
    for (let at = 0; at < keys.length; at += MAX_NAMES_PER_READ) {
      await Promise.all(keys.slice(at, at + MAX_NAMES_PER_READ).map(settle));
    }
    this.revision = revision;
  }
}

/** A key is settled once a poll has found its bounds as they were. */
async function settle(key: ActiveKey): Promise<void> {
  const { max, floor } = key.record;
  await key.refresh();
  key.unsettled = key.record.max !== max || key.record.floor !== floor;
}
