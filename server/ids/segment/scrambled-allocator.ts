import { type Clock, sleep } from '../../../core/clock.js';
import { LeafmintError } from '../../../core/errors.js';
import { type IdRange, idsOf } from '../../../core/ranges.js';
import type { WaitOptions } from '../../../core/waiters.js';
import type { LeaseOptions } from '../allocator.js';
import type { KeyAllocator } from './active-key.js';
import type { Permutation } from './permutation.js';

const MAX_SCRAMBLED_BATCH = 1_000;
/** The permutation takes tens of microseconds for each ID, so this many is a millisecond or two. */
const SLICE = 64;
const MAX_QUEUED_BATCHES = 500;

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

  map(values: BigInt64Array, scramble: (slice: BigInt64Array) => IdRange[]): Promise<IdRange[]> {
    this.queued++;
    const run = async (): Promise<IdRange[]> => {
      const ids: IdRange[] = [];
      for (let at = 0; at < values.length; at += SLICE) {
        await sleep(this.clock, 0);
        ids.push(...scramble(values.subarray(at, at + SLICE)));
      }
      return ids;
    };
    const result = this.tail.then(run, run).finally(() => this.queued--);
    this.tail = result;
    return result;
  }
}

/** A scrambled key: a plain key's values, each passed through a permutation. Distinct values give distinct IDs. */
export class ScrambledAllocator implements KeyAllocator {
  constructor(
    private readonly counter: KeyAllocator,
    private readonly permutation: Permutation,
    private readonly slicer: Slicer,
  ) {}

  get levels(): KeyAllocator['levels'] {
    return this.counter.levels;
  }

  tryTake(count: number): IdRange[] | undefined {
    const values = count <= SLICE ? this.counter.tryTake(count) : undefined;
    return values && this.scramble(idsOf(values));
  }

  async take(count: number, options: WaitOptions): Promise<IdRange[]> {
    if (count > MAX_SCRAMBLED_BATCH) {
      throw new LeafmintError('INVALID_ARGUMENT', `a scrambled key gives at most ${MAX_SCRAMBLED_BATCH} IDs at a time`);
    }
    return this.scrambleInSlices(count, () => this.counter.take(count, options));
  }

  lease(most: number, options: LeaseOptions): Promise<IdRange[]> {
    const count = Math.min(most, MAX_SCRAMBLED_BATCH);
    return this.scrambleInSlices(count, () => this.counter.lease(count, options));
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

  private async scrambleInSlices(count: number, takeValues: () => Promise<IdRange[]>): Promise<IdRange[]> {
    if (count <= SLICE) return this.scramble(idsOf(await takeValues()));
    this.slicer.checkRoom();
    return this.slicer.map(idsOf(await takeValues()), (slice) => this.scramble(slice));
  }

  private scramble(values: BigInt64Array): IdRange[] {
    return Array.from(values, (value) => ({ start: this.permutation.forward(value), count: 1 }));
  }
}
