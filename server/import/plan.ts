import { LeafmintError } from '../../core/errors.js';
import { checkKeyName } from '../../core/requests.js';
import type { KeyRecord } from '../ids/segment/key.js';
import { defectOf, MAX_STEP } from '../ids/segment/key-rules.js';
import { LAST_FENCED_ID, type LeafRow, marginOf } from '../stores/mysql/leaf-table.js';

export const DEFAULT_RESERVE = 1_000_000_000n;
/** The limits of INT, of INT UNSIGNED and of JavaScript's numbers, which callers may rely on without saying so. */
const WIDTHS_IN_BITS = [31n, 32n, 53n];

export interface Wishes {
  reserve?: bigint;
  fence?: boolean;
  unfence?: boolean;
  adopt?: boolean;
}

/** One tag, on both sides. */
export interface Standing {
  row: LeafRow;
  key: KeyRecord | undefined;
  /** An import set the key's last ID, and nobody has changed it since. */
  imported: boolean;
  /** Leaf's row is fenced for this very store. */
  fencedForUs: boolean;
}

export type Action = 'create' | 'extend' | 'adopt' | 'fence' | 'unfence' | 'keep';

/** What to do with a tag. It throws the reason if the tag must be left alone. */
export function plan(standing: Standing, wishes: Wishes): Action {
  const { row, key } = standing;
  checkRow(row);
  if (key) checkKey(key);
  const action = row.fence ? planFenced(standing, wishes) : planOpen(standing, wishes);
  if (action !== 'keep' && action !== 'fence') checkRoom(startOf(standing, action), row, wishes.reserve);
  return action;
}

/** Where a new range would start, as things stand. */
export function startOf({ row, key }: Standing, action: Action): bigint {
  const ours = (key?.assigned ?? 0n) + 1n;
  const leafs = row.fence?.first ?? row.next;
  return action === 'unfence' || ours > leafs ? ours : leafs;
}

/** Whether the key's IDs are known to lie in ranges that Leaf's row has passed. */
export function isClearOfLeaf({ row, key, imported }: Standing): boolean {
  return imported && key !== undefined && key.max < row.next;
}

function planOpen(standing: Standing, { fence, unfence, adopt, reserve = DEFAULT_RESERVE }: Wishes): Action {
  const { row, key, imported } = standing;
  if (unfence) return 'keep';
  if (row.next >= LAST_FENCED_ID) throw skip('Leaf has no IDs left for it');
  if (key && !isClearOfLeaf(standing)) {
    if (adopt) return fence ? 'fence' : 'adopt';
    const reason = imported
      ? `Leaf's max_id (${row.next}) is not above the key's range: this is another database, or it was restored`
      : 'the key is not from an import, or its last ID was changed since';
    throw skip(`${reason}. Both may have issued the same IDs: check, then move it clear of Leaf with --adopt`);
  }
  if (fence) return 'fence';
  if (!key) return 'create';
  return (key.max - key.assigned) * 2n < reserve ? 'extend' : 'keep';
}

function planFenced({ key, imported, fencedForUs }: Standing, { fence, unfence }: Wishes): Action {
  if (!fencedForUs) throw skip('it is fenced for another Leafmint store');
  if (!key) throw skip('it is fenced, but the store has lost its key: create it with a --start above every ID in use');
  if (unfence) return 'unfence';
  if (imported && key.max === LAST_FENCED_ID) return 'keep';
  if (fence) return 'fence';
  throw skip('it is fenced, but its key has another last ID: finish with --fence or --unfence');
}

function checkRow({ tag, copies, step }: LeafRow): void {
  if (copies > 1) throw skip(`Leaf's table has ${copies} rows for it, counting other letter case and trailing spaces`);
  checkKeyName(tag);
  if (!(step >= 1 && step <= MAX_STEP)) throw skip(`its step must be from 1 to ${MAX_STEP} (got ${step})`);
}

function checkKey(key: KeyRecord): void {
  const defect = defectOf(key);
  if (defect) throw skip(`its key is stored wrongly: ${defect}`);
  if (key.kind.type === 'scrambled') throw skip("its key is scrambled, so its IDs fall anywhere among Leaf's");
  if (key.halted) throw skip('its key is halted: run `leafmint keys advance` past every ID in use');
}

function checkRoom(start: bigint, row: LeafRow, reserve: bigint | undefined): void {
  const end = start + (reserve ?? DEFAULT_RESERVE) + marginOf(row);
  if (end > LAST_FENCED_ID) throw skip('too few IDs are left: give a smaller --reserve');
  const bits = WIDTHS_IN_BITS.find((width) => start < 2n ** width && end >= 2n ** width);
  if (bits && reserve === undefined) {
    throw skip(`the default range would take its IDs past 2^${bits}, which callers may not hold: choose a --reserve`);
  }
}

function skip(reason: string): LeafmintError {
  return new LeafmintError('FAILED_PRECONDITION', reason);
}
