import type { ActiveKey } from '../ids/segment/active-key.js';
import type { KeyRecord } from '../ids/segment/key.js';
import { ceilingOf, floorOf, leftOf, refusalOf } from '../ids/segment/key-rules.js';
import type { KeyKind, KeyState } from './page/status.js';
import { type Interval, Rate } from './rate.js';

// docker/alerts.yml warns at the same two limits.
const LOW_AT_SHARE = 0.8;
const LOW_AT_SECONDS = 7 * 86_400;
/** Servers reserve ten minutes of stock at once, so a counter shows their true pace only over several times that. */
const FLEET_WINDOW_SECONDS = 1_800;

/** What watchers may know of one key. It copies single fields, because a `KeyRecord` can hold a secret. */
export class KeyFigures {
  readonly name: string;
  description = '';
  kind: KeyKind = 'plain';
  assigned = 0n;
  last = 0n;
  /** The share of the key's values that servers have reserved. */
  used = 0;
  /** Absent until this node serves the key. */
  issued: Rate | undefined;
  /** How many IDs this node holds. */
  stock = 0;
  /** The number of the latest survey that met the key. */
  survey = 0;
  private storedDisabled = false;
  private storedRefusal: string | undefined;
  /** This node learns of a change sooner than a survey does, and knows of faults that the record does not show. */
  private nodeRefusal: string | undefined;
  private nodeDisabled = false;
  private stalled = false;
  private unreserved = 0;
  private fleetPerSecond = 0;
  private windowAssigned: bigint;
  private windowStartSeconds: number;

  constructor(record: KeyRecord, nowSeconds: number) {
    this.name = record.name;
    this.windowAssigned = record.assigned;
    this.windowStartSeconds = nowSeconds;
    this.adopt(record, nowSeconds);
  }

  get refusal(): string | undefined {
    return this.nodeRefusal ?? this.storedRefusal;
  }

  get disabled(): boolean {
    return this.storedDisabled || this.nodeDisabled;
  }

  get state(): KeyState {
    if (this.disabled) return 'disabled';
    if (this.refusal) return 'refused';
    if (this.unreserved + this.stock === 0) return 'used_up';
    if (this.stalled) return 'stalled';
    return this.used >= LOW_AT_SHARE || this.runoutSeconds < LOW_AT_SECONDS ? 'low' : 'ok';
  }

  get perSecond(): number {
    return this.issued?.perSecond ?? 0;
  }

  /** At this node's pace or all servers', whichever is faster. Infinite for a key that nobody draws from. */
  get runoutSeconds(): number {
    if (this.refusal) return Infinity;
    const left = this.unreserved + this.stock;
    return left === 0 ? 0 : left / Math.max(this.perSecond, this.fleetPerSecond);
  }

  /** How long this node could go on with no store. Infinite where stock is not what limits the key. */
  get stockSeconds(): number {
    const needsRefills = this.kind !== 'strict' && !this.refusal && this.unreserved > 0;
    return needsRefills && this.perSecond > 0 ? this.stock / this.perSecond : Infinity;
  }

  /** Takes on the key as the store has it. */
  adopt(record: KeyRecord, nowSeconds: number): void {
    this.description = record.description;
    this.kind = record.kind.type;
    this.storedDisabled = record.disabled;
    this.storedRefusal = refusalOf(record)?.message;
    this.adoptCounter(record);

    const windowSeconds = nowSeconds - this.windowStartSeconds;
    if (windowSeconds < FLEET_WINDOW_SECONDS) return;
    // What `keys advance` skipped is not demand.
    const from = floorOf(record) > this.windowAssigned ? floorOf(record) : this.windowAssigned;
    this.fleetPerSecond = Math.max(0, Number(record.assigned - from)) / windowSeconds;
    this.windowAssigned = record.assigned;
    this.windowStartSeconds = nowSeconds;
  }

  /** Takes on what this node has done with the key. */
  sample(key: ActiveKey, interval: Interval | undefined, storeLost: boolean): void {
    this.issued ??= new Rate();
    this.issued.sample(key.issued, interval);
    this.stock = key.allocator.levels.reduce((sum, { left }) => sum + left, 0);
    this.stalled = (storeLost || key.failure !== undefined) && this.stock === 0;
    this.nodeDisabled = key.disabled;
    this.nodeRefusal = key.refusal?.message;
    if (key.record.assigned > this.assigned) this.adoptCounter(key.record);
  }

  private adoptCounter(record: KeyRecord): void {
    const last = ceilingOf(record);
    // Most keys are as they were, and rewriting them would only make work for the collector.
    if (record.assigned === this.assigned && last === this.last && last > 0n) return;
    this.assigned = record.assigned;
    this.last = last;
    this.unreserved = leftOf(record);
    const reserved = Math.max(
      0,
      Number(record.assigned - (record.kind.type === 'scrambled' ? record.kind.first - 1n : 0n)),
    );
    this.used = this.unreserved === 0 ? 1 : reserved / (reserved + this.unreserved);
  }
}
