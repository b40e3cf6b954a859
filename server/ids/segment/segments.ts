import type { Clock } from '../../../core/clock.js';
import { LeafmintError } from '../../../core/errors.js';
import { checkKeyName } from '../../../core/requests.js';
import type { WaitOptions } from '../../../core/waiters.js';
import { WAIT_LIMITS } from '../allocator.js';
import type { Report } from '../events.js';
import { DateClock } from '../format/date-clock.js';
import { StoreHealth } from '../store-health.js';
import { ActiveKey, type KeyAllocator, type KeyContext } from './active-key.js';
import { BufferedAllocator, FetchPolicy } from './buffered-allocator.js';
import { KeyAdmin } from './key-admin.js';
import { KeyFollower } from './key-follower.js';
import { KeyReader } from './key-reader.js';
import { keyNotFound, refusalOf } from './key-rules.js';
import type { KeyStore } from './key-store.js';
import { ScrambledAllocator, Slicer } from './scrambled-allocator.js';
import { StrictAllocator } from './strict-allocator.js';
import { WriteHealth } from './write-health.js';

export const MAX_ACTIVE_KEYS = 1_000_000;
const POLL_EVERY_MS = 2_000;

export interface SegmentsOptions {
  keys: KeyStore;
  clock: Clock;
  report: Report;
  /** A clock that runs on while the host sleeps. */
  uptimeMs?: () => number;
}

/** The keys that this node serves. It opens each on first use, and keeps them in step with the store. */
export class Segments {
  readonly admin: KeyAdmin;
  readonly health: StoreHealth;
  private readonly active = new Map<string, ActiveKey>();
  private readonly context: KeyContext;
  /** Apart from the reader of active keys, so that a flood of unknown keys cannot hold up a refill. */
  private readonly lookups: KeyReader;
  private readonly slicer: Slicer;
  private readonly fetchPolicy = new FetchPolicy();
  private readonly follower: KeyFollower;
  private cancelPoll: (() => void) | undefined;
  private closedWith: LeafmintError | undefined;

  constructor({ keys, clock, report, uptimeMs }: SegmentsOptions) {
    const dates = new DateClock(clock, () => keys.now(), uptimeMs);
    this.admin = new KeyAdmin(
      keys,
      (name) => this.find(name)?.refresh(),
      () => dates.confirm(),
    );
    this.health = new StoreHealth('segment', report);
    const reader = new KeyReader(keys, clock, 2 * MAX_ACTIVE_KEYS);
    this.context = { clock, dates, keys, report, reader, writes: new WriteHealth(keys, clock) };
    this.lookups = new KeyReader(keys, clock, WAIT_LIMITS.maxWaiters);
    this.follower = new KeyFollower(keys);
    this.slicer = new Slicer(clock);
  }

  /** Every key that has been asked for since the node started. */
  get keys(): ReadonlyMap<string, ActiveKey> {
    return this.active;
  }

  /** IDs can be reserved, or there is stock to ride out the time until they can. */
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
    const refusal = this.closedWith ?? refusalOf(record, this.context.keys.region);
    if (refusal) throw refusal;
    if (this.active.size >= MAX_ACTIVE_KEYS) {
      throw new LeafmintError('RESOURCE_EXHAUSTED', `this server already serves ${MAX_ACTIVE_KEYS} keys`);
    }
    const key = new ActiveKey(record, this.context, (key) => this.allocatorFor(key));
    this.active.set(name, key);
    this.follower.add(key);
    return key;
  }

  private allocatorFor(key: ActiveKey): KeyAllocator {
    const { kind } = key.record;
    if (kind.type === 'strict') return new StrictAllocator(key, this.context.clock);
    const buffered = new BufferedAllocator(key, this.context.clock, this.fetchPolicy);
    return kind.type === 'scrambled' ? new ScrambledAllocator(buffered, key.numbering, this.slicer) : buffered;
  }

  private async poll(): Promise<void> {
    const outcomes = await Promise.allSettled([this.follower.poll(), this.checkStores()]);
    const failed = outcomes.find((outcome) => outcome.status === 'rejected');
    if (this.closedWith) return;
    if (failed) this.health.failed(LeafmintError.from(failed.reason));
    else this.health.succeeded();
  }

  private async checkStores(): Promise<void> {
    await this.context.keys.check();
    this.context.dates.keepUp();
    await this.context.writes.check();
    // A locked row is its key's own trouble, unless that leaves no key in use that can be reserved.
    let failure: LeafmintError | undefined;
    for (const key of this.active.values()) {
      if (key.refusal) continue;
      failure = key.failure;
      if (!failure) return;
    }
    if (failure) throw failure;
  }
}
