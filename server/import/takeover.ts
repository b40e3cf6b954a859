import { greaterOf } from '../../core/ranges.js';
import { FULLY } from '../fleet/key-pairs.js';
import type { Keys } from '../fleet/keys.js';
import type { FleetRecord } from '../fleet/record.js';
import type { KeyRecord } from '../ids/segment/key.js';
import { KeyAdmin } from '../ids/segment/key-admin.js';
import { MAX_DESCRIPTION_LENGTH } from '../ids/segment/new-key.js';
import type { LeafRow, LeafTable, Span } from '../stores/mysql/leaf-table.js';
import { type Action, isClearOfLeaf, type Standing } from './plan.js';

export function standingOf(row: LeafRow, key: KeyRecord | undefined, fleet: FleetRecord | undefined): Standing {
  const owners = [fleet?.id, fleet?.format1?.storeId];
  const imported = key !== undefined && key.importedMax === key.max;
  return { row, key, imported, fencedForUs: row.fence !== undefined && owners.includes(row.fence.owner) };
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
    private readonly keys: Keys,
    private readonly fleetId: string,
  ) {
    this.admin = new KeyAdmin(keys);
  }

  /** Returns the range that the key now has. */
  carryOut(action: Exclude<Action, 'keep'>, standing: Standing, count: bigint): Promise<Span> {
    if (action === 'fence') return this.fence(standing);
    return action === 'unfence' ? this.unfence(standing.row, count) : this.reserve(standing, count);
  }

  private async reserve(standing: Standing, count: bigint): Promise<Span> {
    const { row, key } = standing;
    // A key that is not yet clear of Leaf stops first, so that its counter holds still.
    if (key && !isClearOfLeaf(standing)) await this.keys.update(row.tag, () => ({ max: 0n }));
    const span = await this.leaf.reserve(row, (await this.highestUsed(row.tag)) + 1n, count);
    await (key ? this.moveTo(row.tag, span) : this.create(row, span));
    return span;
  }

  private async fence(standing: Standing): Promise<Span> {
    const { row } = standing;
    // The key comes first, so that a fenced tag with no key always means that the store has lost it.
    if (!row.fence && !isClearOfLeaf(standing)) await this.reserve(standing, 1n);
    const span = await this.leaf.fence(row, this.fleetId);
    await this.moveTo(row.tag, span);
    return span;
  }

  private async unfence(row: LeafRow, count: bigint): Promise<Span> {
    const { first: leafStoppedAt, note } = row.fence as NonNullable<LeafRow['fence']>;
    // The fence may have been left half done, with the key still below what Leaf had leased.
    await this.keys.raise(row.tag, leafStoppedAt - 1n);
    const first = (await this.highestUsed(row.tag)) + 1n;
    const last = first + count - 1n;
    await this.keys.update(row.tag, () => ({ max: last, importedMax: last }));
    const { description } = await this.admin.get(row.tag);
    // A server may have claimed beyond `last` just before it was set.
    const used = await this.highestUsed(row.tag);
    await this.leaf.unfence(row, note, used > last ? used : last, description);
    return { first, last };
  }

  private async create({ tag: name, step, description }: LeafRow, { first, last }: Span): Promise<void> {
    const shortened = [...description].slice(0, MAX_DESCRIPTION_LENGTH).join('');
    await this.admin.create({ name, start: first, max: last, step, description: shortened, imported: true });
  }

  private async moveTo(name: string, { first, last }: Span): Promise<void> {
    await this.keys.raise(name, first - 1n);
    // In one write, so that servers drop the stock below the range as they learn of it.
    await this.keys.update(name, ({ floor }) => ({
      max: last,
      importedMax: last,
      floor: greaterOf(floor, first - 1n),
    }));
  }

  private async highestUsed(name: string): Promise<bigint> {
    return (await this.keys.pairs.read([name])).map(FULLY)[0] ?? 0n;
  }
}
