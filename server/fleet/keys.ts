import { LeafmintError } from '../../core/errors.js';
import type { IdRange } from '../../core/ranges.js';
import { quote } from '../../core/requests.js';
import type { Report } from '../ids/events.js';
import type { KeyChanges, KeyRecord } from '../ids/segment/key.js';
import { formOf, keyRefused } from '../ids/segment/key-rules.js';
import type { KeyStore } from '../ids/segment/key-store.js';
import type { KeyRegion, Region } from '../ids/segment/region.js';
import type { Fleet } from './fleet.js';
import { withFormat1Marks } from './format-1.js';
import { GENTLY, KeyPairs, type Reach } from './key-pairs.js';
import { LoneRanges } from './lone-ranges.js';
import { Marks } from './marks.js';
import { type FleetRecord, refusal } from './record.js';
import { regionOfFleet } from './regions.js';
import { readOne } from './registers.js';
import type { Counters } from './store.js';
import { WitnessedRanges } from './witnessed-ranges.js';

const MAX_RACES = 20;
/** It is written only to learn whether the witness takes writes. */
const PROBE_REGISTER = 'probe';

/** A fleet's keys. Every change is made in both stores, and only while they are known to be the fleet's. */
export class Keys implements KeyStore {
  readonly pairs: KeyPairs;
  private readonly ranges: WitnessedRanges | LoneRanges;

  constructor(
    private readonly fleet: Fleet,
    private readonly counters: Counters,
    report: Report,
  ) {
    const { stores, clock } = fleet;
    const marks =
      stores[1] &&
      new Marks(
        withFormat1Marks(stores[1].registers, () => fleet.record),
        clock,
      );
    const onRollback = (key: string, mark: bigint): void => {
      report({ type: 'rollback-healed', key, mark });
      fleet.onRestore();
    };
    const halt = async (key: string): Promise<void> => {
      report({ type: 'key-halted', key });
      await this.update(key, () => ({ halted: true }));
    };
    this.pairs = new KeyPairs(counters, marks, onRollback);
    this.ranges = marks ? new WitnessedRanges(counters, marks, clock, onRollback) : new LoneRanges(counters, halt);
  }

  get region(): Region | undefined {
    const { record } = this.fleet;
    return record && !record.format1?.mixed ? regionOfFleet(record) : undefined;
  }

  async regionForNewKey(): Promise<KeyRegion> {
    const record = await this.currentRecord();
    const region = regionOfFleet(record);
    if (!region) return 'unstated';
    return record.format1?.mixed ? 'older' : region;
  }

  /** A file's clock is this host's as it was at the start, so it must not outvote a correction. */
  async now(): Promise<number> {
    const { stores, clock } = this.fleet;
    return stores.every(({ local }) => local) ? clock.wallMs() : this.fleet.now();
  }

  async check(): Promise<void> {
    await this.fleet.check();
  }

  async changeToken(): Promise<string> {
    await this.fleet.known();
    return this.counters.changeToken().catch(this.explain);
  }

  async read(names: readonly string[]): Promise<KeyRecord[]> {
    await this.fleet.known();
    const rows = await this.counters.read(names).catch(this.explain);
    if (rows.length === names.length || !this.pairs.marks) return rows;
    const present = new Set(rows.map(({ name }) => name));
    const lost = await this.pairs.marks.read(names.filter((name) => !present.has(name)));
    return lost.size === 0 ? rows : [...rows, ...(await this.mend([...lost.keys()]))];
  }

  async list(after: string, limit: number): Promise<KeyRecord[]> {
    await this.fleet.known();
    return this.counters.list(after, limit).catch(this.explain);
  }

  async mend(names: readonly string[], reach: Reach = GENTLY): Promise<KeyRecord[]> {
    await this.fleet.trust();
    const pairs = await this.pairs.read(names).catch(this.explain);
    if (!pairs.some((pair) => this.pairs.needsMending(pair, reach))) return pairs.flatMap(({ row }) => row ?? []);
    // A store that has just been wiped also lacks keys, and must be refused rather than filled.
    await this.fleet.check();
    await this.pairs.mend(pairs, reach);
    return this.counters.read(names);
  }

  async reserve(key: KeyRecord, count: number, last?: bigint): Promise<IdRange | undefined> {
    await this.fleet.trust();
    const startedMs = this.fleet.clock.monotonicMs();
    const range = await this.ranges.reserve(key, count, last).catch(this.explain);
    await (range ? this.fleet.confirm(startedMs) : this.mend([key.name]));
    return range;
  }

  async probe(name: string): Promise<void> {
    await this.fleet.trust();
    await this.counters.claim(name, 0).catch(this.explain);
    const witness = this.fleet.stores[1]?.registers;
    await witness?.swap(PROBE_REGISTER, await readOne(witness, PROBE_REGISTER), 'written');
  }

  async create(key: KeyRecord): Promise<boolean> {
    const { name } = key;
    if ((await this.mend([name])).length > 0) return false;
    if (key.format && (await this.currentRecord()).format1?.mixed) {
      throw refusal('format-1 servers would ignore a format, and may still be running: run `leafmint upgrade` first');
    }
    const mark = (await this.pairs.marks?.read([name]))?.get(name);
    if (mark?.form && mark.form !== formOf(key)) {
      throw keyRefused(
        name,
        'was used before with other scramble settings or another format, whose IDs it could repeat: use another name',
      );
    }
    const startedMs = this.fleet.clock.monotonicMs();
    if (!(await this.counters.create({ ...key, revision: 1, form: formOf(key) }))) return false;
    await this.settle(name, 1, startedMs);
    return true;
  }

  async update(name: string, change: (key: KeyRecord) => KeyChanges): Promise<KeyRecord | undefined> {
    for (let race = 0; race < MAX_RACES; race++) {
      const [key] = await this.mend([name]);
      if (!key) return undefined;
      const revision = key.revision + 1;
      const startedMs = this.fleet.clock.monotonicMs();
      if (await this.counters.update(key, { ...change(key), revision })) return this.settle(name, revision, startedMs);
    }
    throw new LeafmintError('UNAVAILABLE', `others kept changing key ${quote(name)} first`);
  }

  async raise(name: string, to: bigint): Promise<void> {
    await this.mend([name], () => to);
  }

  /** A mixed fleet may have been upgraded a moment ago. */
  private async currentRecord(): Promise<FleetRecord> {
    const record = await this.fleet.known();
    return record.format1?.mixed ? this.fleet.check() : record;
  }

  /** A store that has just been wiped fails in its own words, such as of a missing table. The fleet's name the cure. */
  private readonly explain = async (error: unknown): Promise<never> => {
    if (LeafmintError.from(error).code === 'FAILED_PRECONDITION') await this.fleet.check();
    throw error;
  };

  /** Carries a change that the first store has taken over to the witness. */
  private async settle(name: string, revision: number, startedMs: number): Promise<KeyRecord> {
    const [key] = await this.mend([name]);
    await this.fleet.confirm(startedMs);
    if (key && key.revision >= revision) return key;
    throw new LeafmintError('UNAVAILABLE', `the store lost the change to key ${quote(name)}: make it again`);
  }
}
