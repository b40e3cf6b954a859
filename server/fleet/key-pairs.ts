import { isDeepStrictEqual } from 'node:util';
import { greaterOf } from '../../core/ranges.js';
import type { KeyRecord } from '../ids/segment/key.js';
import { agreedKey, changesFrom, isUnreadable, markFor, sameSettings, witnessedKey } from './definition.js';
import { claimedOf, KEYS_FOLDER, LOST, type Mark, type MarkState, type Marks } from './marks.js';
import { MAX_NAMES_PER_READ, partsOf } from './registers.js';
import type { Counters } from './store.js';

/** Few enough that refills still find a connection. */
export const KEYS_AT_ONCE = 100;

/** One key as each store has it. */
export interface KeyPair {
  readonly name: string;
  readonly row: KeyRecord | undefined;
  readonly mark: Mark | undefined;
}

/** How far both stores are to be raised for a key. */
export type Reach = (pair: KeyPair) => bigint;

/** To the higher of the two. That can take a range from under a reservation in flight, which leaves a gap. */
export const FULLY: Reach = ({ row, mark }) => greaterOf(row?.assigned ?? 0n, mark?.value ?? 0n);
/** Only the settings, and a counter that has certainly gone back. */
export const GENTLY: Reach = () => 0n;

/** Where a walk over all keys stands: first come those of the first store, then those that only the witness has. */
export interface Cursor {
  readonly store: 'first' | 'witness';
  readonly after: string;
}

export const START: Cursor = { store: 'first', after: '' };

/** Compares keys across the two stores, and raises whichever is behind. Mending never gives anyone a range. */
export class KeyPairs {
  constructor(
    readonly counters: Counters,
    readonly marks: Marks | undefined,
    private readonly onRollback: (name: string, mark: bigint) => void = () => {},
  ) {}

  /** Marks are read first: on a busy key, a later mark would be ahead of the counter. */
  async read(names: readonly string[]): Promise<KeyPair[]> {
    const marks = await this.marks?.read(names);
    const rows = new Map((await this.counters.read(names)).map((row) => [row.name, row]));
    return names.map((name) => ({ name, row: rows.get(name), mark: marks?.get(name) }));
  }

  /** The next keys of a walk. `next` is undefined at its end. */
  async page({ store, after }: Cursor, size: number): Promise<{ pairs: KeyPair[]; next: Cursor | undefined }> {
    if (store === 'first') {
      const names = (await this.counters.list(after, size)).map(({ name }) => name);
      const last = names.at(-1);
      const next: Cursor = last === undefined ? { store: 'witness', after: '' } : { store, after: last };
      return { pairs: await this.read(names), next };
    }
    const { names = [], next } = (await this.marks?.registers.list(KEYS_FOLDER, after)) ?? {};
    const pairs: KeyPair[] = [];
    for (const part of partsOf(names, MAX_NAMES_PER_READ)) {
      const present = new Set((await this.counters.read(part)).map(({ name }) => name));
      pairs.push(...(await this.read(part.filter((name) => !present.has(name)))));
    }
    return { pairs, next: next === undefined ? undefined : { store, after: next } };
  }

  async *pages(): AsyncGenerator<KeyPair[]> {
    for (let cursor: Cursor | undefined = START; cursor; ) {
      const { pairs, next } = await this.page(cursor, MAX_NAMES_PER_READ);
      yield* partsOf(pairs, MAX_NAMES_PER_READ);
      cursor = next;
    }
  }

  needsMending(pair: KeyPair, reach: Reach): boolean {
    const { name, row, mark } = pair;
    if (!row) return witnessedKey(name, mark) !== undefined;
    const agreed = agreedKey(row, mark);
    const to = reach(pair);
    return !sameSettings(row, agreed) || isBehind(row, mark, to) || this.nextMark(agreed, mark, to) !== undefined;
  }

  /** Up to 1,000 pairs. */
  async mend(pairs: readonly KeyPair[], reach: Reach): Promise<void> {
    const unequal = pairs.filter((pair) => this.needsMending(pair, reach));
    const lost = unequal.flatMap(({ name, row, mark }) => (row ? [] : (witnessedKey(name, mark) ?? [])));
    if (lost.length > 0) await this.counters.recreate(lost);
    for (const { name, assigned } of lost) this.onRollback(name, assigned);
    for (const part of partsOf(unequal, KEYS_AT_ONCE))
      await Promise.all(part.map((pair) => this.mendOne(pair, reach(pair))));
  }

  private async mendOne({ name, row, mark }: KeyPair, to: bigint): Promise<void> {
    if (row && (await this.attempt(row, mark, to)) !== LOST) return;
    const afresh = async (mark: Mark | undefined): Promise<undefined | typeof LOST> => {
      const [row] = await this.counters.read([name]);
      return row && this.attempt(row, mark, to);
    };
    await (this.marks ? this.marks.race(name, afresh) : afresh(undefined));
  }

  private async attempt(row: KeyRecord, mark: Mark | undefined, to: bigint): Promise<undefined | typeof LOST> {
    const agreed = agreedKey(row, mark);
    // The counter goes first, so that a floor or a last ID is never ahead of what it rests on.
    if (isBehind(row, mark, to)) {
      await this.counters.raise(row.name, greaterOf(to, claimedOf(mark)));
      if (row.assigned < claimedOf(mark)) this.onRollback(row.name, claimedOf(mark));
    }
    const changes = isUnreadable(agreed) ? { form: agreed.form } : changesFrom(row, agreed);
    if (!sameSettings(row, agreed) && !(await this.counters.update(row, changes))) return LOST;
    const next = this.nextMark(agreed, mark, to);
    return next && !(await this.marks?.swap(row.name, mark, next)) ? LOST : undefined;
  }

  /** Undefined if the mark is as it should be. */
  private nextMark(agreed: KeyRecord, mark: Mark | undefined, to: bigint): MarkState | undefined {
    if (!this.marks) return undefined;
    const raised = !mark?.form || to > mark.value;
    const wanted = raised
      ? markFor(agreed, greaterOf(to, mark?.form ? 0n : agreed.assigned))
      : markFor(agreed, mark.value, mark.ahead);
    const next = isUnreadable(agreed) ? { ...wanted, definition: mark?.definition } : wanted;
    return raised || !isDeepStrictEqual(next.definition, mark.definition) ? next : undefined;
  }
}

function isBehind(row: KeyRecord, mark: Mark | undefined, to: bigint): boolean {
  const least = greaterOf(to, claimedOf(mark));
  return least > 0n && row.assigned < least && !row.defect;
}
