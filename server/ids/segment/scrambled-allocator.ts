import { type Clock, sleep } from '../../../core/clock.js';
import { LeafmintError } from '../../../core/errors.js';
import { countOf, type IdRange, type Ids, slicesOf } from '../../../core/ranges.js';
import { MAX_BATCH } from '../../../core/requests.js';
import { cancelled, type WaitOptions } from '../../../core/waiters.js';
import type { KeyAllocator } from './active-key.js';
import type { BufferedAllocator } from './buffered-allocator.js';
import type { Numbering } from './numbering.js';

/** About a fifth of a millisecond of work. */
const SLICE = 1_024;
const MAX_QUEUED_BATCHES = 500;
/** The most IDs that a key works out before they are asked for. */
const MAX_FORESEEN = 256;

/** Runs large batches one at a time and a slice at a time, so that other callers get in between. One for a node. */
export class Slicer {
  private tail: Promise<unknown> = Promise.resolve();
  private queued = 0;

  constructor(private readonly clock: Clock) {}

  /** To be called before the counter values are taken, so that a refusal loses none. */
  checkRoom(): void {
    if (this.queued < MAX_QUEUED_BATCHES) return;
    throw new LeafmintError('RESOURCE_EXHAUSTED', `${MAX_QUEUED_BATCHES} batches of scrambled IDs are already queued`);
  }

  map(values: IdRange[], scramble: (slice: IdRange[]) => Ids[], { signal }: WaitOptions): Promise<Ids[]> {
    this.queued++;
    const run = async (): Promise<Ids[]> => {
      const ids: Ids[] = [];
      for (const slice of slicesOf(values, SLICE)) {
        if (signal?.aborted) throw cancelled(signal);
        await sleep(this.clock, 0);
        ids.push(...scramble(slice));
      }
      return ids;
    };
    const result = this.tail.then(run).finally(() => this.queued--);
    // The tail must not keep the last batch alive.
    this.tail = Promise.allSettled([result]).then(() => {});
    return result;
  }
}

/** A scrambled key: a plain key's values, each passed through a permutation. Distinct values give distinct IDs. */
export class ScrambledAllocator implements KeyAllocator {
  /**
   * The IDs of the values from `start` on, worked out together since that is far cheaper than one by one.
   * This is a table and not stock: an ID leaves it only for a value that the counter has given out.
   */
  private foreseen: { start: bigint; ids: BigInt64Array } = { start: 0n, ids: new BigInt64Array(0) };

  constructor(
    private readonly counter: BufferedAllocator,
    private readonly numbering: Pick<Numbering, 'permutationAt'>,
    private readonly slicer: Slicer,
  ) {}

  get levels(): KeyAllocator['levels'] {
    return this.counter.levels;
  }

  tryTake(count: number): Ids[] | undefined {
    const values = count <= SLICE ? this.counter.tryTake(count) : undefined;
    return values && this.scramble(values);
  }

  take(count: number, options: WaitOptions): Promise<Ids[]> {
    return this.scrambleInSlices(count, options, () => this.counter.take(count, options));
  }

  lease(most: number, options: WaitOptions): Promise<Ids[]> {
    const count = Math.min(most, MAX_BATCH);
    return this.scrambleInSlices(count, options, () => this.counter.lease(count, options));
  }

  warm(): Promise<unknown> {
    return this.counter.warm();
  }

  changed(): void {
    this.counter.changed();
  }

  close(error: LeafmintError): void {
    this.counter.close(error);
  }

  private async scrambleInSlices(
    most: number,
    options: WaitOptions,
    takeValues: () => Promise<IdRange[]>,
  ): Promise<Ids[]> {
    if (most > SLICE) this.slicer.checkRoom();
    const values = await takeValues();
    if (countOf(values) <= SLICE) return this.scramble(values);
    return this.slicer.map(values, (slice) => this.scramble(slice), options);
  }

  private scramble(values: IdRange[]): Ids[] {
    const ids: Ids[] = [];
    for (const range of values) {
      if (range.count > MAX_FORESEEN) {
        ids.push(this.numbering.permutationAt(range.start).forward(range));
        continue;
      }
      const first = this.foresee(range);
      for (let at = first; at < first + range.count; at++)
        ids.push({ start: this.foreseen.ids[at] as bigint, count: 1 });
    }
    return ids;
  }

  /** Makes the table cover these values, and returns where they start in it. It grows only with the key's use. */
  private foresee({ start, count }: IdRange): number {
    const { length } = this.foreseen.ids;
    const place = Number(start - this.foreseen.start);
    if (place >= 0 && place + count <= length) return place;
    const permutation = this.numbering.permutationAt(start);
    const ahead = Math.min(2 * length, MAX_FORESEEN, Number(permutation.last - start) + 1);
    this.foreseen = { start, ids: permutation.forward({ start, count: Math.max(count, ahead) }) };
    return 0;
  }
}
