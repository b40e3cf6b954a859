import { randomBytes } from 'node:crypto';
import { LeafmintError } from '../../core/errors.js';
import { greaterOf } from '../../core/ranges.js';

/** Both ends included. */
export interface Span {
  readonly first: bigint;
  readonly last: bigint;
}

/** The old writers stopped at `first`, and the rest belongs to `owner`. `note` is the text that says so. */
export interface Fence {
  readonly first: bigint;
  readonly owner: string;
  readonly note: string;
}

/** A counter that Leafmint takes over: a tag of Leaf, a table's AUTO_INCREMENT or a Redis key. */
export interface OldCounter {
  readonly name: string;
  /** The first ID that it has not yet given away. */
  readonly next: bigint;
  /** The highest ID that a key may take from it. */
  readonly last: bigint;
  /** So many IDs above each range are left to the old writers, who may use some just below a value that we wrote. */
  readonly margin: bigint;
  readonly fence: Fence | undefined;
  readonly step?: number;
  readonly description?: string;
  /** Why it cannot be taken over. */
  readonly flaw?: string | undefined;
  /** Another counter that serves this one's callers too, so that a range must come from both. */
  readonly stem?: OldCounter | undefined;
  /** The counters whose stem this is. */
  readonly branches?: readonly string[] | undefined;
}

/** The system that holds old counters. A write returns once it is durable, and is never sent twice. */
export interface Source {
  /** Its URL, with no credentials. */
  readonly place: string;
  /** Keeps other imports out until `close`. */
  lock(): Promise<void>;
  /** Why a range that it gives away could be used again, if it could. */
  doubt(): Promise<string | undefined>;
  /** The counters of these names, or with none all. A stem comes before its branches. */
  list(names: readonly string[] | undefined): Promise<OldCounter[]>;
  /** Takes `count` IDs, none below `least`, while the old writers run. A lost reply leaves a gap. */
  reserve(counter: OldCounter, least: bigint, count: bigint): Promise<Span>;
  /** Takes every ID that is left, and returns the first. The same write notes that, so a lost reply loses nothing. */
  fence(counter: OldCounter, owner: string): Promise<bigint>;
  /** Lets the old writers go on from `next`, if the fence is still the one that was read. */
  unfence(counter: OldCounter, next: bigint, description: string): Promise<void>;
  close(): Promise<void> | void;
}

const NOTE = /^Fenced at (?<first>-?\d+) for Leafmint (?<owner>\S+) \w+\. ?/;

/** A note is these two texts with the first ID between them. Each is new, so that a late `unfence` misses it. */
export function noteAround(owner: string): [before: string, after: string] {
  return ['Fenced at ', ` for Leafmint ${owner} ${randomBytes(4).toString('hex')}. `];
}

/** The fence whose note starts this text, and the rest of the text. */
export function readNote(text: string): [Fence | undefined, string] {
  const noted = NOTE.exec(text);
  const { first = '', owner = '' } = noted?.groups ?? {};
  return noted ? [{ first: BigInt(first), owner, note: noted[0] }, text.slice(noted[0].length)] : [undefined, text];
}

/** The lowest ID that no old writer has used or holds. */
export function freeFrom({ fence, next, stem }: OldCounter): bigint {
  return greaterOf(fence?.first ?? next, stem ? (stem.fence?.first ?? stem.next) : 1n);
}

/** The range that a counter in this state gives away, and where its writers then go on. */
export function spanOf(counter: OldCounter, least: bigint, count: bigint): Span & { next: bigint } {
  const first = greaterOf(freeFrom(counter), least);
  const next = first + count + counter.margin;
  if (next > counter.last) throw skip('too few IDs are left: give a smaller --reserve');
  return { first, last: first + count - 1n, next };
}

/** The counters of these names, in the order of `all`. */
export function among(
  all: OldCounter[],
  names: readonly string[] | undefined,
  noneSuch: (name: string) => string,
): OldCounter[] {
  const [known, wanted] = [new Set(all.map(({ name }) => name)), new Set(names)];
  const unknown = names?.find((name) => !known.has(name));
  if (unknown !== undefined) throw new LeafmintError('INVALID_ARGUMENT', `${noneSuch(unknown)}; letter case counts`);
  return names ? all.filter(({ name }) => wanted.has(name)) : all;
}

/** The reason why one counter is left alone. */
export function skip(reason: string): LeafmintError {
  return new LeafmintError('FAILED_PRECONDITION', reason);
}
