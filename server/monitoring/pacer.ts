import { setTimeout as sleep } from 'node:timers/promises';
import { LeafmintError } from '../../core/errors.js';

const SLICE_MS = 1;
const REST_MS = 4;
const ITEMS_BETWEEN_CLOCK_READS = 64;
const MAX_QUEUED_PASSES = 16;

/** Runs passes over many keys one at a time, resting after each slice, so that ID callers keep most of the core. */
export class Pacer {
  private tail: Promise<unknown> = Promise.resolve();
  private queued = 0;
  private workedMs = 0;

  /** To be called before a pass that a request asks for. */
  checkRoom(): void {
    if (this.queued < MAX_QUEUED_PASSES) return;
    throw new LeafmintError('RESOURCE_EXHAUSTED', 'too many searches of the keys are under way');
  }

  each<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
    this.queued++;
    const run = () => this.run(items, visit);
    const pass = this.tail.then(run, run).finally(() => this.queued--);
    this.tail = pass;
    return pass;
  }

  private async run<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
    let sliceStartMs = performance.now() - this.workedMs;
    let visited = 0;
    for (const item of items) {
      if (visited++ % ITEMS_BETWEEN_CLOCK_READS === 0 && performance.now() - sliceStartMs >= SLICE_MS) {
        await sleep(REST_MS);
        sliceStartMs = performance.now();
      }
      visit(item);
    }
    this.workedMs = performance.now() - sliceStartMs;
  }
}
