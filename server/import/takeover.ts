import type { KeyRecord } from '../ids/segment/counter-store.js';
import { KeyAdmin, MAX_DESCRIPTION_LENGTH } from '../ids/segment/key-admin.js';
import type { Ledger } from '../ids/segment/ledger.js';
import type { Witness } from '../ids/segment/witness.js';
import type { LeafRow, LeafTable, Span } from '../stores/mysql/leaf-table.js';
import type { Store } from '../stores/store.js';
import { type Action, isClearOfLeaf, type Standing } from './plan.js';

/** Holds the last IDs that imports gave the key: the one that it has, and the one that it is about to get. */
const factOf = (tag: string): string => `leaf ${tag}`;

export async function standingOf(row: LeafRow, store: Store | undefined): Promise<Standing> {
  const [key] = (await store?.counters.read([row.tag])) ?? [];
  const lasts = key && (await store?.facts.get(factOf(row.tag)));
  const imported = lasts?.split(' ').includes(String(key?.max)) ?? false;
  return { row, key, imported, fencedForUs: store !== undefined && row.fence?.owner === store.id };
}

/**
 * Moves tags from Leaf to a store. After every single write, this holds:
 *
 * **the IDs that a key has left, from its counter to its last ID, lie in one range that Leaf's row has given away.**
 *
 * So Leaf's row is written first, then the counter rises to the range's start, and only then the last ID to its end.
 * The way back runs in reverse. A crash at any point leaves at worst a gap, or a key that waits for the next run.
 */
export class Takeover {
  private readonly admin: KeyAdmin;

  constructor(
    private readonly leaf: LeafTable,
    private readonly store: Store,
    private readonly ledger: Ledger,
    private readonly witness: Witness | undefined,
  ) {
    this.admin = new KeyAdmin(store.counters, ledger);
  }

  /** Returns the range that the key now has. */
  carryOut(action: Exclude<Action, 'keep'>, standing: Standing, count: bigint): Promise<Span> {
    if (action === 'fence') return this.fence(standing);
    return action === 'unfence' ? this.unfence(standing.row, count) : this.reserve(standing, count);
  }

  private async reserve(standing: Standing, count: bigint): Promise<Span> {
    const { row, key } = standing;
    // A key that is not yet clear of Leaf stops first, so that its counter holds still.
    if (key && !isClearOfLeaf(standing)) await this.store.counters.update(row.tag, { max: 0n });
    const span = await this.leaf.reserve(row, (await this.highestUsed(row.tag)) + 1n, count);
    await (key ? this.moveTo(row.tag, span) : this.create(row, span));
    return span;
  }

  private async fence(standing: Standing): Promise<Span> {
    const { row } = standing;
    // The key comes first, so that a fenced tag with no key always means that the store has lost it.
    if (!row.fence && !isClearOfLeaf(standing)) await this.reserve(standing, 1n);
    const span = await this.leaf.fence(row, this.store.id);
    await this.moveTo(row.tag, span);
    return span;
  }

  private async unfence(row: LeafRow, count: bigint): Promise<Span> {
    const { first: leafStoppedAt, note } = row.fence as NonNullable<LeafRow['fence']>;
    // The fence may have been left half done, with the key still below what Leaf had leased.
    await this.ledger.raise(await this.admin.get(row.tag), leafStoppedAt - 1n);
    const first = (await this.highestUsed(row.tag)) + 1n;
    const last = first + count - 1n;
    await this.remember(await this.admin.get(row.tag), last);
    const { description } = await this.admin.update(row.tag, { max: last });
    // A server may have claimed beyond `last` just before it was set.
    const used = await this.highestUsed(row.tag);
    await this.leaf.unfence(row, note, used > last ? used : last, description);
    return { first, last };
  }

  private async create({ tag: name, step, description }: LeafRow, { first, last }: Span): Promise<void> {
    await this.store.facts.put(factOf(name), String(last));
    const shortened = [...description].slice(0, MAX_DESCRIPTION_LENGTH).join('');
    await this.admin.create({ name, start: first, max: last, step, description: shortened });
  }

  private async moveTo(name: string, { first, last }: Span): Promise<void> {
    const key = await this.admin.get(name);
    await this.remember(key, last);
    await this.ledger.raise(key, first - 1n);
    // In one write, so that servers drop the stock below the range as they learn of it.
    await this.store.counters.update(name, { max: last, ...(first > key.floor && { floor: first - 1n }) });
  }

  private remember({ name, max }: KeyRecord, last: bigint): Promise<void> {
    return this.store.facts.put(factOf(name), `${max} ${last}`);
  }

  private async highestUsed(name: string): Promise<bigint> {
    const assigned = (await this.store.counters.read([name]))[0]?.assigned ?? 0n;
    const mark = (await this.witness?.read(name))?.value ?? 0n;
    return mark > assigned ? mark : assigned;
  }
}
