import { greaterOf } from '../../core/ranges.js';
import { FULLY } from '../fleet/key-pairs.js';
import type { Keys } from '../fleet/keys.js';
import { KeyAdmin } from '../ids/segment/key-admin.js';
import { MAX_DESCRIPTION_LENGTH } from '../ids/segment/new-key.js';
import { type Action, isClear, ownerOf, type Standing } from './plan.js';
import { freeFrom, type OldCounter, type Source, type Span, skip } from './source.js';

/**
 * Moves counters from a source to a fleet. After every single write, this holds:
 *
 * **the IDs that a key has left, from its counter to its last ID, lie in one range that the source has given away.**
 *
 * So the source is written first, then the counter rises to the range's start, and only then the last ID to its end.
 * The way back runs in reverse. A crash at any point leaves at worst a gap, or a key that waits for the next run.
 */
export class Takeover {
  private readonly admin: KeyAdmin;
  /** Where each counter stopped that this run has fenced. */
  private readonly stoppedAt = new Map<string, bigint>();

  constructor(
    private readonly source: Source,
    private readonly keys: Keys,
  ) {
    this.admin = new KeyAdmin(keys);
  }

  /** Returns the range that the key now has. */
  carryOut(action: Exclude<Action, 'keep'>, standing: Standing, count: bigint): Promise<Span> {
    if (action === 'fence') return this.fence(standing);
    return action === 'unfence' ? this.unfence(standing, count) : this.reserve(standing, count);
  }

  private async reserve(standing: Standing, count: bigint): Promise<Span> {
    const { counter, name, key } = standing;
    // A key that is not yet clear of the source stops first, so that its counter holds still.
    if (key && !isClear(standing)) await this.keys.update(name, () => ({ max: 0n }));
    const span = await this.source.reserve(counter, (await this.highestUsed(name)) + 1n, count);
    await (key ? this.moveTo(standing, span) : this.create(standing, span));
    return span;
  }

  private async fence(standing: Standing): Promise<Span> {
    const { counter, fleet } = standing;
    const { stem } = counter;
    const stemStoppedAt = stem ? (stem.fence?.first ?? this.stoppedAt.get(stem.name)) : 1n;
    if (stemStoppedAt === undefined) throw skip(`${stem?.name} serves its callers too: fence that as well`);
    // The key comes first, so that a fenced counter with no key always means that the store has lost it.
    if (!counter.fence && !isClear(standing)) await this.reserve(standing, 1n);
    const stoppedAt = await this.source.fence(counter, ownerOf(standing, fleet?.id));
    this.stoppedAt.set(counter.name, stoppedAt);
    const span = { first: greaterOf(stoppedAt, stemStoppedAt), last: counter.last };
    await this.moveTo(standing, span);
    return span;
  }

  private async unfence({ counter, name }: Standing, count: bigint): Promise<Span> {
    const lastOfBranches = await this.lastOfBranches(counter);
    // The fence may have been left half done, with the key still below what the old writers had used.
    await this.keys.raise(name, freeFrom(counter) - 1n);
    const first = (await this.highestUsed(name)) + 1n;
    const last = first + count - 1n;
    await this.keys.update(name, () => ({ max: last, importedMax: last }));
    const { description } = await this.admin.get(name);
    // A server may have claimed beyond `last` just before it was set.
    const taken = [last, lastOfBranches, await this.highestUsed(name)].reduce(greaterOf);
    await this.source.unfence(counter, taken + 1n + counter.margin, description);
    return { first, last };
  }

  /** The highest ID that the keys of a stem's branches have, or may get. */
  private async lastOfBranches({ branches = [], last }: OldCounter): Promise<bigint> {
    let highest = 0n;
    for (const name of branches) {
      const [key] = await this.keys.mend([name]);
      if (key?.importedMax === last) throw skip(`it serves the callers of ${name} too: unfence that as well`);
      highest = [highest, key?.importedMax ?? 0n, await this.highestUsed(name)].reduce(greaterOf);
    }
    return highest;
  }

  private async create({ counter, name, origin }: Standing, { first, last }: Span): Promise<void> {
    const description = [...(counter.description ?? '')].slice(0, MAX_DESCRIPTION_LENGTH).join('');
    await this.admin.create({ name, start: first, max: last, step: counter.step, description, importedFrom: origin });
  }

  private async moveTo({ name, origin }: Standing, { first, last }: Span): Promise<void> {
    await this.keys.raise(name, first - 1n);
    // In one write, so that servers drop the stock below the range as they learn of it.
    await this.keys.update(name, ({ floor }) => ({
      max: last,
      importedMax: last,
      importedFrom: origin,
      floor: greaterOf(floor, first - 1n),
    }));
  }

  private async highestUsed(name: string): Promise<bigint> {
    return (await this.keys.pairs.read([name])).map(FULLY)[0] ?? 0n;
  }
}
