import { greaterOf, MAX_ID } from '../../core/ranges.js';
import { Format } from '../ids/format/format.js';
import type { ActiveKey } from '../ids/segment/active-key.js';
import type { KeyKind, KeyRecord } from '../ids/segment/key.js';
import { ceilingOf, floorOf, leftOf, refusalOf } from '../ids/segment/key-rules.js';
import { type KeyState, storedStateOf, usedShareOf } from '../ids/segment/key-state.js';
import { Numbering } from '../ids/segment/numbering.js';
import type { Elsewhere } from './elsewhere.js';
import { Pace } from './pace.js';
import { type Interval, Rate } from './rate.js';

/** docker/alerts.yml warns at the same limit. */
const LOW_AT_SECONDS = 7 * 86_400;
const ISSUE_WINDOWS_SECONDS = [4, 40, 400, 4_000, 86_400];
/** Servers reserve minutes of stock at once, so a counter shows their true pace only over longer windows. */
const COUNTER_WINDOWS_SECONDS = [600, 86_400];
/** A server's description is of its latest sample, which is a little older. */
const SAMPLE_AGE_MS = 2_000;

/** What is the same for all keys. */
export interface Surroundings {
  /** Why this server can reserve no key at all. */
  readonly storeFailure: string | undefined;
  readonly elsewhere: Elsewhere;
}

/** What watchers may know of one key. It copies single fields, because a `KeyRecord` can hold a secret. */
export class KeyFigures {
  readonly name: string;
  description = '';
  kind: KeyKind['type'] = 'plain';
  assigned = 0n;
  last = 0n;
  /** What can give the key more IDs. */
  growsBy: 'update' | 'import' | undefined;
  /** Its figures are those of the present day, month or year. */
  resets = false;
  halted = false;
  /** The share of the key's values that servers have reserved. */
  used = 0;
  /** Absent until this node serves the key. */
  issued: Rate | undefined;
  /** How many IDs this node holds. */
  stock = 0;
  /** Why this node's latest reservation of the key failed. */
  ownFailure: string | undefined;
  /** The number of the latest survey that met the key. */
  survey = 0;
  private storedState: KeyState = 'ok';
  private storedRefusal: string | undefined;
  /** This node learns of a change sooner than a survey does, and knows of faults that the record does not show. */
  private nodeRefusal: string | undefined;
  private nodeDisabled = false;
  private unreserved = 0;
  private allReservedMs: number | undefined;
  private issuePace: Pace | undefined;
  /** It stands in for the servers whose descriptions have no room for this key. */
  private counterPace: Pace | undefined;
  private surveyedCounter: bigint;

  constructor(
    record: KeyRecord,
    private readonly around: Surroundings,
    private surveyedMs: number,
  ) {
    this.name = record.name;
    this.surveyedCounter = record.assigned;
    this.adopt(record, surveyedMs);
  }

  get refusal(): string | undefined {
    return this.nodeRefusal ?? this.storedRefusal;
  }

  /** Why this node cannot reserve the key. */
  get failure(): string | undefined {
    return this.ownFailure ?? this.around.storeFailure;
  }

  get disabled(): boolean {
    return this.storedState === 'disabled' || this.nodeDisabled;
  }

  get state(): KeyState {
    if (this.disabled) return 'disabled';
    if (this.refusal) return 'refused';
    if (this.unreserved === 0) return this.mayBeInStock ? 'all_reserved' : 'used_up';
    if (this.failure && this.stock === 0) return this.issued ? 'stalled' : 'unavailable';
    if (this.ownFailure) return 'failing';
    return this.runoutSeconds < LOW_AT_SECONDS ? 'low' : this.storedState;
  }

  /** On this node. */
  get perSecond(): number {
    return this.issued?.perSecond ?? 0;
  }

  /** The steady demand on this node. */
  get pace(): number {
    return this.issuePace?.perSecond ?? 0;
  }

  get fleetPerSecond(): number {
    return this.perSecond + (this.others?.perSecond ?? 0);
  }

  get fleetStock(): number {
    return this.stock + (this.others?.stock ?? 0);
  }

  /** At the steady demand on all servers. Infinite for a key that has none. */
  get runoutSeconds(): number {
    if (this.refusal) return Infinity;
    const left = this.unreserved + this.fleetStock;
    const pace = Math.max(this.pace + (this.others?.pace ?? 0), this.counterPace?.perSecond ?? 0);
    return left === 0 ? 0 : left / pace;
  }

  /** How long this node could go on with no store. Infinite where stock is not what limits the key. */
  get stockSeconds(): number {
    const needsRefills = this.kind !== 'strict' && !this.refusal && this.unreserved > 0;
    return needsRefills && this.perSecond > 0 ? this.stock / this.perSecond : Infinity;
  }

  /** Takes on the key as the store has it. */
  adopt(record: KeyRecord, nowMs: number): void {
    this.adoptRecord(record, nowMs);
    // What `keys advance` or a new period skipped is not demand.
    const skipped = greaterOf(floorOf(record), new Numbering(record, undefined).baseOf(record.assigned));
    const rise = Math.max(0, Number(record.assigned - greaterOf(skipped, this.surveyedCounter)));
    if (rise > 0) this.counterPace ??= new Pace(COUNTER_WINDOWS_SECONDS);
    this.counterPace?.add(rise, (nowMs - this.surveyedMs) / 1_000);
    if (record.assigned !== this.surveyedCounter) this.surveyedCounter = record.assigned;
    this.surveyedMs = nowMs;
  }

  /** Takes on what this node has done with the key. */
  sample(key: ActiveKey, interval: Interval, nowMs: number): void {
    this.issued ??= new Rate();
    this.issuePace ??= new Pace(ISSUE_WINDOWS_SECONDS);
    this.issuePace.add(key.issued - this.issued.count, interval.seconds);
    this.issued.sample(key.issued, interval);
    this.stock = key.allocator.levels.reduce((sum, { left }) => sum + left, 0);
    this.ownFailure = key.refusal ? undefined : key.failure?.message;
    this.nodeRefusal = key.refusal?.message;
    this.nodeDisabled = key.disabled;
    if (!key.refusal && key.record.assigned > this.assigned) this.adoptRecord(key.record, nowMs);
  }

  private get others(): ReturnType<Elsewhere['keys']['get']> {
    return this.around.elsewhere.keys.get(this.name);
  }

  /** A server that has not described itself since the last IDs were reserved may be the one that took them. */
  private get mayBeInStock(): boolean {
    if (this.kind === 'strict') return false;
    return this.fleetStock > 0 || this.around.elsewhere.completeAsOfMs < (this.allReservedMs ?? 0) + SAMPLE_AGE_MS;
  }

  private adoptRecord(record: KeyRecord, nowMs: number): void {
    const last = ceilingOf(record);
    this.description = record.description;
    this.kind = record.kind.type;
    this.halted = record.halted;
    this.resets = record.format?.timezone !== undefined;
    this.growsBy = growthOf(record);
    this.storedState = storedStateOf(record);
    this.storedRefusal = refusalOf(record)?.message;
    // Most keys are as they were, and rewriting them would only make work for the collector.
    if (!this.resets && record.assigned === this.assigned && last === this.last && last > 0n) return;
    this.assigned = record.assigned;
    this.last = last;
    this.unreserved = leftOf(record);
    this.used = usedShareOf(record);
    this.allReservedMs = this.unreserved === 0 ? (this.allReservedMs ?? nowMs) : undefined;
  }
}

function growthOf({ kind, format, max, importedMax }: KeyRecord): KeyFigures['growsBy'] {
  if (kind.type === 'scrambled' || (format && max >= Format.of(format).last)) return undefined;
  if (importedMax !== undefined && max >= importedMax) return 'import';
  return max < MAX_ID ? 'update' : undefined;
}
