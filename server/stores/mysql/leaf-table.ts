import { randomBytes } from 'node:crypto';
import { escape as literal } from 'mysql2';
import { LeafmintError } from '../../../core/errors.js';
import { MAX_ID } from '../../../core/ranges.js';
import type { StoreAddress } from '../kind.js';
import { Database, type Row } from './database.js';
import { readEngines } from './schema.js';

const MAX_TAGS = 100_000;
const DESCRIPTION_LENGTH = 256;
const LONGEST_LEAF_FETCH = 1_000_000n;
const FENCE = /^Fenced at (?<first>-?\d+) for Leafmint (?<owner>\S+) \w+\. ?/;

/** The last ID of a fenced tag. What lies above is a margin for any step: see `marginOf`. */
export const LAST_FENCED_ID = MAX_ID - 2n ** 31n;

// Grouped in the column's own collation, which is how Leaf's statements find a tag.
const SELECT = `SELECT MIN(biz_tag) AS tag, MAX(max_id) AS max_id, MAX(step) AS step, MIN(description) AS description,
  COUNT(*) AS copies FROM leaf_alloc`;

export interface LeafRow {
  tag: string;
  /** The first ID that Leaf has not yet leased. */
  next: bigint;
  step: number;
  description: string;
  /** How many rows the table takes this tag for, since it may ignore case and trailing spaces. */
  copies: number;
  /** Leaf stopped at `first`, and the rest belongs to the store `owner`. `note` says so in the row's description. */
  fence: { first: bigint; owner: string; note: string } | undefined;
}

/** Both ends included. */
export interface Span {
  first: bigint;
  last: bigint;
}

/**
 * Leaf adds a step to `max_id`, reads it back, and uses the step below it. Some forks commit between the two, and could
 * then read a value that we wrote. So this many IDs below each such value are left to Leaf.
 */
export function marginOf({ step }: LeafRow): bigint {
  return BigInt(step) > LONGEST_LEAF_FETCH ? BigInt(step) : LONGEST_LEAF_FETCH;
}

/** Leaf's `leaf_alloc`. Every write is one committed statement, and is never sent twice. */
export class LeafTable {
  private readonly database: Database;
  /** Does nothing else, so that its one connection lasts as long as the lock must. */
  private readonly lockHolder: Database;

  constructor(address: StoreAddress) {
    this.database = new Database(address);
    this.lockHolder = new Database(address);
  }

  async list(): Promise<LeafRow[]> {
    const engine = (await readEngines(this.database)).get('leaf_alloc');
    if (engine === undefined) throw this.refusal('has no table leaf_alloc that this user can see');
    if (engine !== 'InnoDB')
      throw this.refusal('could forget a reservation: make leaf_alloc a table with ENGINE=InnoDB');
    const rows = await this.database.query(`${SELECT} GROUP BY biz_tag ORDER BY tag LIMIT ${MAX_TAGS + 1}`);
    if (rows.length > MAX_TAGS) throw this.refusal(`has more than ${MAX_TAGS} tags`);
    return rows.map(leafRowOf);
  }

  /** Keeps other imports out until `close`. */
  async lock(): Promise<void> {
    const [row] = await this.lockHolder.query("SELECT GET_LOCK(LEFT(CONCAT('leafmint ', DATABASE()), 64), 1) AS held");
    if (!Number(row?.held)) throw this.refusal('is being imported by another process: wait for it to end');
  }

  /** Takes `count` IDs, none below `least`, just as a Leaf node would. A lost reply leaves a gap. */
  async reserve(row: LeafRow, least: bigint, count: bigint): Promise<Span> {
    const size = count + marginOf(row);
    const from = `GREATEST(max_id, ${least})`;
    const end = await this.update(
      row,
      `max_id = LAST_INSERT_ID(${from} + ${size})`,
      `${from} <= ${LAST_FENCED_ID - size}`,
    );
    if (end <= size) throw this.refusal('does not report LAST_INSERT_ID for a reservation');
    return { first: end - size, last: end - size + count - 1n };
  }

  /**
   * Takes every ID that is left, after which Leaf's own addition overflows and fails. The same statement notes where
   * Leaf stopped, so that a lost reply loses nothing. Each note is new, so that a late `unfence` misses it.
   */
  async fence(row: LeafRow, owner: string): Promise<Span> {
    const rest = literal(` for Leafmint ${owner} ${randomBytes(4).toString('hex')}. ${row.description}`);
    const note = `LEFT(CONCAT('Fenced at ', ${row.fence?.first ?? 'max_id'}, ${rest}), ${DESCRIPTION_LENGTH})`;
    const unchanged = row.fence ? hasNote(row.fence.note) : `max_id < ${LAST_FENCED_ID}`;
    await this.update(row, `description = ${note}, max_id = ${MAX_ID}`, unchanged);
    const [stored] = await this.database.query(`${SELECT} WHERE biz_tag = ?`, [row.tag]);
    const fence = stored && leafRowOf(stored).fence;
    if (fence?.owner !== owner) throw this.refusal('did not keep the fence');
    return { first: fence.first, last: LAST_FENCED_ID };
  }

  /** Lets Leaf go on above `last`. */
  async unfence(row: LeafRow, note: string, last: bigint, description: string): Promise<void> {
    const changes = `max_id = ${last + 1n + marginOf(row)}, description = ${literal(description)}`;
    await this.update(row, changes, hasNote(note));
  }

  close(): void {
    this.database.close();
    this.lockHolder.close();
  }

  /** Gives the statement's LAST_INSERT_ID. */
  private async update({ tag }: LeafRow, changes: string, condition: string): Promise<bigint> {
    const statement = `UPDATE leaf_alloc SET ${changes} WHERE biz_tag = ${literal(tag)} AND ${condition}`;
    const { affectedRows, insertId } = await this.database.use((session) => session.update(statement));
    if (affectedRows !== 1) throw this.refusal('has changed this tag meanwhile, or has too few IDs left for it');
    return BigInt(insertId);
  }

  private refusal(reason: string): LeafmintError {
    return new LeafmintError('FAILED_PRECONDITION', `Leaf's ${this.database.label} ${reason}`);
  }
}

function hasNote(note: string): string {
  return `max_id = ${MAX_ID} AND LEFT(description, ${note.length}) = ${literal(note)}`;
}

function leafRowOf(row: Row): LeafRow {
  const next = BigInt(row.max_id ?? 0);
  const text = String(row.description ?? '');
  const noted = FENCE.exec(text);
  const { first, owner } = noted?.groups ?? {};
  return {
    tag: String(row.tag ?? ''),
    next,
    step: Number(row.step),
    description: text.replace(FENCE, ''),
    copies: Number(row.copies),
    fence: noted && first && owner && next === MAX_ID ? { first: BigInt(first), owner, note: noted[0] } : undefined,
  };
}
