import type { Clock } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { ReservationsLost } from '../ids/snowflake/worker-slots.js';
import { holdBackOfFormat1, stampFormat } from './format-1.js';
import {
  checkHazards,
  checkMembers,
  FENCE_REGISTER,
  FORMAT,
  fenceOf,
  type Membership,
  membershipsOf,
  RECORD_REGISTER,
} from './membership.js';
import { type FleetRecord, newestOf, refusal } from './record.js';
import { readOne } from './registers.js';
import type { Store, Stores } from './store.js';

/** A server reserves for at most this long after it last saw that its stores are the fleet's. */
export const TRUST_MS = 5_000;
/** Between the two writes of a slower reservation, both stores could have been restored, one after the other. */
export const LONGEST_WRITE_MS = 15_000;

export const NO_FLEET =
  'these stores hold no fleet. Check the store flags and volumes; if the fleet is new, run `leafmint init` with them';

/** A fleet as one process knows it: its record, and whether the stores that it was given still are that fleet's. */
export class Fleet {
  /** The newest record seen, even if that shut this process out. So no restore can let it back in. */
  record: FleetRecord | undefined;
  /** Stands until a check succeeds: a store that has since gone away does not lift it. */
  refusal: LeafmintError | undefined;
  /** Called when a store is seen to have gone back. */
  onRestore: () => void = () => {};
  private format1NotBeforeMs = 0;
  /** When the last good check began. The monotonic clock stands still while the host sleeps, so both clocks count. */
  private checked = { monotonicMs: Number.NaN, wallMs: Number.NaN };
  private admission: Promise<void> | undefined;

  constructor(
    readonly stores: Stores,
    readonly clock: Clock,
    /** Runs before the first check, until it succeeds. */
    private readonly admit: () => Promise<void> = async () => {},
  ) {}

  /** The earliest time that a Snowflake ID may carry. */
  get notBeforeMs(): number {
    return Math.max(this.record?.notBeforeMs ?? 0, this.format1NotBeforeMs);
  }

  /** The time by the clock that all servers share. */
  now(): Promise<number> {
    const stores: readonly Store[] = this.stores;
    return (stores.findLast(({ local }) => !local) ?? this.stores[0]).now();
  }

  /** Fails unless the stores are this fleet's and fit for use. A copy of the record that is behind is raised. */
  check(): Promise<FleetRecord> {
    return this.verify(true);
  }

  /** The same, but at no cost while a recent check holds. To be called before a reservation. */
  async trust(): Promise<FleetRecord> {
    const { clock, checked } = this;
    const ageMs = Math.max(clock.monotonicMs() - checked.monotonicMs, clock.wallMs() - checked.wallMs);
    return !this.refusal && ageMs < TRUST_MS ? (this.record as FleetRecord) : this.check();
  }

  /** Fails if the stores were never accepted, or are refused now. It needs no store that is away. */
  async known(): Promise<FleetRecord> {
    return this.refusal || !this.record ? this.check() : this.record;
  }

  /**
   * To be called after a reservation's writes. The witness is read after them, or else the only store. So whoever has
   * fenced it finds every write that passes here, even of a machine that was paused with its clocks.
   */
  async confirm(startedMs: number): Promise<void> {
    const [, witness] = this.stores;
    if (!witness) return void (await this.verify(false));
    const [record, fence] = await Promise.all([this.trust(), readOne(witness.registers, FENCE_REGISTER)]);
    if (fenceOf(fence?.value, record.stores[1]?.id)) await this.check();
    if (this.clock.monotonicMs() - startedMs <= LONGEST_WRITE_MS) return;
    throw new LeafmintError('UNAVAILABLE', 'a reservation took too long, and was thrown away');
  }

  /** Records a change in both stores. */
  async revise(change: (record: FleetRecord) => Partial<FleetRecord>): Promise<FleetRecord> {
    for (;;) {
      const record = await this.check();
      const [first] = (await membershipsOf([this.stores[0]])) as [Membership];
      if (!sameRecord(first.record, record)) continue;
      const revised = { ...record, ...change(record), revision: record.revision + 1 };
      if (await writeRecord(first, revised)) return this.check();
    }
  }

  private async verify(thorough: boolean): Promise<FleetRecord> {
    this.admission ??= this.admit().catch((error) => {
      this.admission = undefined;
      throw error;
    });
    await this.admission;
    const started = { monotonicMs: this.clock.monotonicMs(), wallMs: this.clock.wallMs() };
    try {
      const record = await this.agree();
      if (record.format1?.mixed) this.format1NotBeforeMs = await holdBackOfFormat1(this.stores, record);
      if (thorough) {
        await checkHazards(this.stores);
        this.refusal = undefined;
        this.checked = started;
      }
      return record;
    } catch (error) {
      if (LeafmintError.from(error).code === 'FAILED_PRECONDITION') this.refusal = error as LeafmintError;
      throw error;
    }
  }

  /** The newest record, once every store holds it. */
  private async agree(): Promise<FleetRecord> {
    for (;;) {
      const known = this.record;
      const members = await membershipsOf(this.stores);
      const ours = members.flatMap(({ record }) => (record && record.id === (known ?? record).id ? record : []));
      const record = newestOf([...ours, this.record]);
      if (!record) throw refusal(NO_FLEET);
      if (known) this.record = record;
      try {
        checkMembers(members, record);
      } catch (error) {
        throw known && ours.length === 0 ? new ReservationsLost((error as Error).message) : error;
      }
      const behind = members.filter((member) => !sameRecord(member.record, record));
      if (behind.some((member) => newestOf([member.record, known]) !== member.record)) this.onRestore();
      if ((await Promise.all(behind.map((member) => writeRecord(member, record)))).includes(false)) continue;
      for (const { store, format } of members)
        if (format !== FORMAT && !record.format1?.mixed) await stampFormat(store);
      this.record = newestOf([record, this.record]);
      return record;
    }
  }
}

/** The newest record that these stores hold. */
export function recordOf(members: readonly Membership[]): FleetRecord {
  const record = newestOf(members.map(({ record }) => record));
  if (!record) throw refusal(NO_FLEET);
  return record;
}

/** False if the store's record has changed since it was read. */
export async function writeRecord({ store, recordRegister }: Membership, record: FleetRecord): Promise<boolean> {
  return (await store.registers.swap(RECORD_REGISTER, recordRegister, JSON.stringify(record))) !== undefined;
}

function sameRecord(a: FleetRecord | undefined, b: FleetRecord): boolean {
  return a?.generation === b.generation && a.revision === b.revision;
}
