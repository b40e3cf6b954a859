import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import { LeafmintError } from '../../../core/errors.js';
import type { Facts } from '../store.js';
import { type Nodes, parseNode } from './nodes.js';
import { CLOCK, TreeClock } from './tree-clock.js';

export const WORKERS = '/workers';
export const ALIVE = '/alive';
export const MARKS = '/marks';
const RECORD = '/tree';
const SCAFFOLD = [WORKERS, ALIVE, MARKS, CLOCK];
const FORMAT = 1;

/** Long enough for running nodes to notice a wipe and say so, which they do at their next renewal. */
const WIPE_NOTICE_MS = 6_000;

const recordSchema = z.object({
  format: z.literal(FORMAT),
  /** `lineage/token`. A re-seed changes the token, so that a tree which it replaces no longer passes for the fleet's. */
  id: z.string(),
  seededMs: z.number(),
  /** An operator seeded it, so it takes the place of whatever was there. */
  reseeded: z.boolean(),
  /** A node has seen that ZooKeeper forgot something. */
  lost: z.boolean(),
  /** No Snowflake ID may carry an earlier time. */
  notBeforeMs: z.number(),
  layout: z.string(),
  datacenter: z.number(),
  /** Where the fleet's worker IDs come from. */
  workers: z.string(),
});

export type TreeRecord = z.infer<typeof recordSchema>;
type StoredRecord = TreeRecord & { version: number };

export interface TreeOptions {
  layout: string;
  datacenter: number;
  workers: string;
  /** Where the tree's identity is kept outside ZooKeeper, so that a wipe shows. */
  facts: Facts;
  factName: string;
  /** Every node of the fleet has the same `facts`. If not, they are only this host's own memory. */
  factsAreShared: boolean;
}

/** Leafmint's tree in ZooKeeper, and the check that it is still the one that holds the fleet's reservations. */
export class Tree {
  /** The record as this process last accepted it. */
  private known: TreeRecord | undefined;
  /** The facts named this tree when they were last read. */
  private bound = false;
  private readonly clock: TreeClock;

  constructor(
    readonly nodes: Nodes,
    private readonly options: TreeOptions,
  ) {
    this.clock = new TreeClock(nodes, options.facts, options.factName);
  }

  /** Names the fleet for its clients. It outlives a re-seed, if anyone remembers it. */
  get lineage(): string | undefined {
    return this.known && lineageOf(this.known.id);
  }

  /** Fails unless the tree can be trusted. The first node of a fleet plants it. */
  async verify(): Promise<TreeRecord> {
    if (!this.known && !this.options.factsAreShared) await this.clock.waitIfSilent();
    const record = (await this.read()) ?? (await this.plant());
    if (record.lost) throw this.forgetful();
    const unchanged = record.id === this.known?.id && record.seededMs === this.known.seededMs;
    if (!unchanged || !this.bound) await this.accept(record);
    return record;
  }

  /** The same, and also that the counter store has not since been given to another tree. */
  async verifyBinding(): Promise<void> {
    const { id } = await this.verify();
    await this.bindTo(id, await this.options.facts.get(this.options.factName));
  }

  /** ZooKeeper's own time. Fails if the tree has gone back. */
  async now(): Promise<number> {
    const nowMs = await this.clock.now();
    if (nowMs === undefined) throw await this.reportLoss();
    return nowMs;
  }

  /** Starts the tree afresh. `fill` runs first, while nodes still refuse it. */
  async reseed(holdBackMs: number, fill: () => Promise<void>, allStopped = false): Promise<TreeRecord> {
    const { facts, factName } = this.options;
    const before = await this.read();
    const remembered = await facts.get(factName);
    if (before) this.checkLayout(allStopped ? { ...before, workers: this.options.workers } : before);
    // Joining a sound tree keeps its identity, since other counter stores are bound to that.
    const joining = before && !before.lost && before.id !== remembered;
    const id = joining ? before.id : newId(remembered || before?.id);
    await this.buildScaffold();
    await fill();
    const record = { ...(await this.newRecord(holdBackMs)), id, reseeded: true };
    await facts.put(factName, id);
    if (!(await this.nodes.create(RECORD, JSON.stringify(record))))
      await this.nodes.set(RECORD, JSON.stringify(record));
    return record;
  }

  /** The error for a tree that has lost something. */
  forgetful(): LeafmintError {
    return new LeafmintError(
      'FAILED_PRECONDITION',
      `ZooKeeper at ${this.nodes.address.label} was wiped or restored, or is not the one that this fleet uses: ` +
        "correct --zookeeper, or run `leafmint reseed` with the servers' store flags",
    );
  }

  async read(): Promise<StoredRecord | undefined> {
    const node = await this.nodes.get(RECORD);
    if (!node) return undefined;
    const { format } = parseNode(RECORD, node, z.object({ format: z.number() }));
    if (format > FORMAT) {
      const message = `the ZooKeeper tree has format ${format}, and this release reads ${FORMAT}: upgrade Leafmint`;
      throw new LeafmintError('FAILED_PRECONDITION', message);
    }
    return { ...parseNode(RECORD, node, recordSchema), version: node.version };
  }

  checkLayout({ layout, datacenter, workers }: TreeRecord): void {
    if (workers !== this.options.workers) {
      const message = `ZooKeeper records that worker IDs are "${workers}", but this node's are "${this.options.workers}"`;
      throw new LeafmintError('FAILED_PRECONDITION', `${message}: see \`leafmint reseed --help\``);
    }
    if (layout === this.options.layout && datacenter === this.options.datacenter) return;
    throw new LeafmintError(
      'FAILED_PRECONDITION',
      `ZooKeeper records the layout "${layout}" in datacenter ${datacenter}, ` +
        `but this node has "${this.options.layout}" in datacenter ${this.options.datacenter}`,
    );
  }

  private async plant(): Promise<StoredRecord> {
    const expected = await this.options.facts.get(this.options.factName);
    await this.nodes.sync();
    const plantedMeanwhile = await this.read();
    if (plantedMeanwhile) return plantedMeanwhile;
    if (this.known || expected !== undefined) throw await this.reportLoss();

    await this.buildScaffold();
    // With nothing shared to go by, a first start looks just like a wipe under nodes that are still running.
    const record = await this.newRecord(this.options.factsAreShared ? 0 : WIPE_NOTICE_MS);
    await this.nodes.create(RECORD, JSON.stringify(record));
    const planted = await this.read();
    if (!planted) throw this.forgetful();
    return planted;
  }

  private async accept(record: StoredRecord): Promise<void> {
    const { facts, factName, factsAreShared } = this.options;
    const { known } = this;
    if (known && (record.id === known.id ? record.seededMs < known.seededMs : !record.reseeded)) {
      throw await this.reportLoss();
    }
    this.checkLayout(record);
    if (record.reseeded && !factsAreShared) await facts.put(factName, record.id);
    await this.bindTo(record.id, await facts.get(factName));
    await Promise.all(['', RECORD, ...SCAFFOLD].map((path) => this.nodes.protect(path)));
    const isLatest = await this.clock.follow(record.seededMs);
    this.known = record;
    if (!isLatest) throw await this.reportLoss();
  }

  private async bindTo(id: string, recorded: string | undefined): Promise<void> {
    this.bound = (recorded ?? (await this.options.facts.settle(this.options.factName, id))) === id;
    if (!this.bound) throw this.forgetful();
  }

  /** Marks the tree as lost, so that nodes with no memory of their own refuse it too. */
  async reportLoss(): Promise<LeafmintError> {
    const found = await this.read();
    const reseededSince = found?.reseeded && this.known && found.seededMs > this.known.seededMs;
    if (this.known && !reseededSince) {
      await this.nodes.createRoot();
      await this.nodes.swap(RECORD, found?.version, JSON.stringify(recordSchema.parse({ ...this.known, lost: true })));
    }
    return this.forgetful();
  }

  private async buildScaffold(): Promise<void> {
    await this.nodes.createRoot();
    await Promise.all(SCAFFOLD.map((path) => this.nodes.create(path)));
  }

  private async newRecord(holdBackMs: number): Promise<TreeRecord> {
    const { layout, datacenter, workers } = this.options;
    const seededMs = await this.now();
    const notBeforeMs = holdBackMs > 0 ? seededMs + holdBackMs : 0;
    return {
      format: FORMAT,
      id: newId(),
      seededMs,
      reseeded: false,
      lost: false,
      notBeforeMs,
      layout,
      datacenter,
      workers,
    };
  }
}

function lineageOf(id: string): string {
  return id.split('/')[0] as string;
}

function newId(predecessor?: string): string {
  return `${predecessor ? lineageOf(predecessor) : randomUUID()}/${randomUUID()}`;
}
