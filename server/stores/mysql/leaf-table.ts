import { escape as literal } from 'mysql2';
import { greaterOf, MAX_ID } from '../../../core/ranges.js';
import { quote } from '../../../core/requests.js';
import { MAX_STEP } from '../../ids/segment/key-rules.js';
import { among, noteAround, type OldCounter, readNote, type Source, type Span, spanOf } from '../../import/source.js';
import type { StoreAddress } from '../kind.js';
import type { Row, Session } from './database.js';
import { readEngines } from './schema.js';
import { SourceDatabase } from './source-database.js';

const MAX_TAGS = 100_000;
const DESCRIPTION_LENGTH = 256;
/**
 * Leaf adds a step to `max_id`, reads it back, and uses the step below it. Some forks commit between the two, and could
 * then read a value that we wrote. So the margin is a step, and at least the largest that Leaf chooses by itself.
 */
const LONGEST_LEAF_FETCH = 1_000_000n;
/** The last ID of a fenced tag. What lies above is a margin for any step. */
const LAST_FENCED_ID = MAX_ID - 2n ** 31n;

// Grouped in the column's own collation, which is how Leaf's statements find a tag.
const SELECT = `SELECT MIN(biz_tag) AS tag, MAX(max_id) AS max_id, MAX(step) AS step, MIN(description) AS description,
  COUNT(*) AS copies FROM leaf_alloc`;

/** Leaf's `leaf_alloc`. */
export class LeafTable implements Source {
  readonly place: string;
  private readonly database: SourceDatabase;

  constructor(address: StoreAddress) {
    this.database = new SourceDatabase(address);
    this.place = `${this.database.place}/leaf_alloc`;
  }

  lock(): Promise<void> {
    return this.database.lock();
  }

  /** Leaf's own IDs rest on this table in the same way as our ranges do. */
  async doubt(): Promise<undefined> {}

  async list(tags: readonly string[] | undefined): Promise<OldCounter[]> {
    const { database } = this;
    const engine = (await readEngines(database)).get('leaf_alloc');
    if (engine === undefined) throw database.refusal('has no table leaf_alloc that this user can see');
    if (engine !== 'InnoDB')
      throw database.refusal('could forget a reservation: make leaf_alloc a table with ENGINE=InnoDB');
    const rows = await database.query(`${SELECT} GROUP BY biz_tag ORDER BY tag LIMIT ${MAX_TAGS + 1}`);
    if (rows.length > MAX_TAGS) throw database.refusal(`has more than ${MAX_TAGS} tags`);
    return among(withStems(rows.map(counterOf)), tags, (tag) => `Leaf has no tag ${quote(tag)}`);
  }

  /** Raises `max_id` under the row's lock, just as a Leaf node would. A stem's row is raised in the same commit. */
  reserve({ name, stem: listedStem, margin }: OldCounter, least: bigint, count: bigint): Promise<Span> {
    return this.database.use((session) =>
      session.transaction(async () => {
        const stem = listedStem && (await this.read(session, listedStem.name));
        const own = await this.read(session, name);
        if (own.fence) throw this.changedMeanwhile();
        const span = spanOf({ ...own, stem, margin }, least, count);
        const tags = stem && !stem.fence ? [stem.name, name] : [name];
        await session.query(`UPDATE leaf_alloc SET max_id = ${span.next} WHERE biz_tag IN (?)`, [tags]);
        return span;
      }),
    );
  }

  /** At 2^63 - 1 Leaf's own addition overflows, and fails. */
  async fence({ name, fence, description }: OldCounter, owner: string): Promise<bigint> {
    const [before, after] = noteAround(owner);
    const note = `CONCAT(${literal(before)}, ${fence?.first ?? 'max_id'}, ${literal(after + description)})`;
    const changes = `description = LEFT(${note}, ${DESCRIPTION_LENGTH}), max_id = ${MAX_ID}`;
    await this.update(name, changes, fence ? hasNote(fence.note) : `max_id < ${LAST_FENCED_ID}`);
    const stored = (await this.database.use((session) => this.read(session, name))).fence;
    if (stored?.owner !== owner) throw this.database.refusal('did not keep the fence');
    return stored.first;
  }

  unfence({ name, fence }: OldCounter, next: bigint, description: string): Promise<void> {
    return this.update(name, `max_id = ${next}, description = ${literal(description)}`, hasNote(fence?.note ?? ''));
  }

  close(): void {
    this.database.close();
  }

  private async read(session: Session, tag: string): Promise<OldCounter> {
    const [row] = await session.query(`${SELECT} WHERE biz_tag = ? FOR UPDATE`, [tag]);
    if (Number(row?.copies) !== 1) throw this.changedMeanwhile();
    return counterOf(row as Row);
  }

  private async update(tag: string, changes: string, condition: string): Promise<void> {
    const statement = `UPDATE leaf_alloc SET ${changes} WHERE biz_tag = ${literal(tag)} AND ${condition}`;
    const { affectedRows } = await this.database.use((session) => session.update(statement));
    if (affectedRows !== 1) throw this.changedMeanwhile();
  }

  private changedMeanwhile(): Error {
    return this.database.refusal('has changed this tag meanwhile: run this again');
  }
}

/** Leaf's web server takes what follows a tag's last dot for a file type, and so serves `bill.v2` from the row `bill`. */
function withStems(counters: OldCounter[]): OldCounter[] {
  const byName = new Map(counters.map((counter) => [counter.name, counter]));
  // Rows that the table takes for one are listed under any of their spellings.
  const folded = (name: string): string => name.trimEnd().toLowerCase();
  const flawed = new Map(counters.filter(({ flaw }) => flaw).map((counter) => [folded(counter.name), counter]));
  const branches = new Map<string, string[]>();
  const stemmed = counters.map((counter) => {
    const stemName = /^(.+)\.[^.]*$/.exec(counter.name)?.[1];
    const stem = stemName && (byName.get(stemName) ?? flawed.get(folded(stemName)));
    if (!stem) return counter;
    if (!branches.get(stem.name)?.push(counter.name)) branches.set(stem.name, [counter.name]);
    const flaw = counter.flaw ?? (stem.flaw && `${quote(stem.name)} serves its callers, and is skipped`);
    return { ...counter, stem, flaw, margin: greaterOf(counter.margin, stem.margin) };
  });
  return stemmed.map((counter) => ({ ...counter, branches: branches.get(counter.name) }));
}

function hasNote(note: string): string {
  return `max_id = ${MAX_ID} AND LEFT(description, ${note.length}) = ${literal(note)}`;
}

function counterOf(row: Row): OldCounter {
  const [next, step] = [BigInt(row.max_id ?? 0), Number(row.step)];
  const [fence, description] = readNote(String(row.description ?? ''));
  return {
    name: String(row.tag ?? ''),
    next,
    last: LAST_FENCED_ID,
    margin: greaterOf(BigInt(step), LONGEST_LEAF_FETCH),
    fence: next === MAX_ID ? fence : undefined,
    step,
    description,
    flaw: flawOf(Number(row.copies), step),
  };
}

function flawOf(copies: number, step: number): string | undefined {
  if (copies > 1) return `Leaf's table has ${copies} rows for it, counting other letter case and trailing spaces`;
  return step >= 1 && step <= MAX_STEP ? undefined : `its step must be from 1 to ${MAX_STEP} (got ${step})`;
}
