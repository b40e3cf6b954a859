import { LeafmintError } from '../../core/errors.js';
import { TREE_FACT } from '../stores/names.js';
import type { Facts } from '../stores/store.js';

/** A fixed worker ID counts as `embedded` when the counters are embedded too, since both then share one table. */
export type WorkerSource = 'embedded' | 'zookeeper' | 'mysql' | 'fixed';

const LAYOUT_FACT = 'layout';
const SOURCE_FACT = 'worker_source';
const FILE_FACT = 'file';
const NOT_BEFORE_FACT = 'not_before_ms';

const HOW_TO_CHANGE = 'a mixed fleet would repeat IDs. To change the fleet, see `leafmint reseed --help`';
const COPIED =
  'the embedded store was copied, moved or restored, and would repeat what the original has issued since: ' +
  'see `leafmint reseed --help`';

/** How a node is set up, as far as all nodes on one store must agree. */
export interface Membership {
  witnessed: boolean;
  /** For the embedded store: what tells its file from a copy. */
  file?: string | undefined;
  /** Absent when Snowflake is off. */
  snowflake: { layout: string; source: WorkerSource } | undefined;
}

/** What the nodes on one counter store have agreed on. The first node records it, and any that differs is refused. */
export class Fleet {
  private notBeforeMs = 0;
  private joined = false;
  private refusal: LeafmintError | undefined;

  constructor(
    private readonly facts: Facts,
    private readonly member: Membership,
  ) {}

  /** Records this node's Snowflake set-up as the fleet's, unless there is one. */
  async join(): Promise<void> {
    this.joined = true;
    await this.check();
  }

  /** Fails if this node disagrees with the fleet. Once it has joined, it also restores facts that the store lost. */
  async check(): Promise<void> {
    const difference = (await this.layoutDifference()) ?? (await this.setUpDifference());
    this.notBeforeMs = await this.readNotBefore();
    this.refusal = difference ? new LeafmintError('FAILED_PRECONDITION', difference) : undefined;
    if (this.refusal) throw this.refusal;
  }

  /** The earliest time that a Snowflake ID may carry, as of the last `check`, and so with no call to the store. */
  notBefore(): number {
    if (this.refusal) throw this.refusal;
    return this.notBeforeMs;
  }

  /** Nothing can mend this one: IDs of another layout could repeat those already issued. */
  async layoutDifference(): Promise<string | undefined> {
    const ours = this.member.snowflake?.layout;
    const theirs = ours && (await this.agreed(LAYOUT_FACT, ours));
    return theirs === ours ? undefined : `the store records the layout "${theirs}", but this node has "${ours}"`;
  }

  async setUpDifference(): Promise<string | undefined> {
    const { witnessed, snowflake, file } = this.member;
    if (file && (await this.agreed(FILE_FACT, file)) !== file) return COPIED;
    const tree = await this.facts.get(TREE_FACT);
    if (tree !== undefined && witnessed !== (tree !== '')) {
      const use = witnessed ? 'without ZooKeeper, but this node has' : 'with ZooKeeper, but this node lacks';
      return `this store is used ${use} --zookeeper: ${HOW_TO_CHANGE}`;
    }
    const ours = snowflake?.source;
    const theirs = ours && (await this.agreed(SOURCE_FACT, ours));
    if (theirs === ours) return undefined;
    return `this store's worker IDs are "${theirs}", but this node's are "${ours}": ${HOW_TO_CHANGE}`;
  }

  async holdBack(notBeforeMs: number): Promise<void> {
    await this.facts.put(NOT_BEFORE_FACT, String(notBeforeMs));
    this.notBeforeMs = notBeforeMs;
  }

  /** Makes this node's set-up the fleet's, and holds Snowflake IDs back until `notBeforeMs`. */
  async reseed(notBeforeMs: number): Promise<void> {
    const { witnessed, snowflake, file } = this.member;
    await this.holdBack(notBeforeMs);
    if (file) await this.facts.put(FILE_FACT, file);
    if (snowflake) await this.facts.put(SOURCE_FACT, snowflake.source);
    if (!witnessed && (await this.facts.get(TREE_FACT))) await this.facts.put(TREE_FACT, '');
  }

  private async agreed(name: string, ours: string): Promise<string> {
    return (await this.facts.get(name)) ?? (this.joined ? this.facts.settle(name, ours) : ours);
  }

  private async readNotBefore(): Promise<number> {
    return Number((await this.facts.get(NOT_BEFORE_FACT)) ?? 0);
  }
}
