import { setTimeout as sleep } from 'node:timers/promises';
import type { ErrorCode, LeafmintError } from '../../client/index.js';
import { countOf, type IdRange, lastOf } from '../../core/ranges.js';
import { eventually } from '../support/eventually.js';

const PAUSE_MS = 30;
const WAIT_LIMITS = { timeoutMs: 75_000 };

export interface Failure {
  code: ErrorCode;
  message: string;
  /** By the true wall clock. */
  atMs: number;
}

/** One caller that asks again and again, and remembers all that it got. */
export class Load {
  readonly ranges: IdRange[] = [];
  readonly failures: Failure[] = [];
  answers = 0;
  slowestMs = 0;
  #running = true;
  readonly #ended: Promise<void>;

  constructor(draw: (turn: number) => Promise<IdRange[]>) {
    this.#ended = this.#run(draw);
  }

  get lastId(): bigint {
    return lastOf(this.ranges.at(-1) as IdRange);
  }

  get rises(): boolean {
    return this.ranges.every(({ start }, at) => at === 0 || start > lastOf(this.ranges[at - 1] as IdRange));
  }

  /** Waits for `count` more answers, and gives the time that the first of them took to come. */
  async serves(count = 30): Promise<number> {
    const [before, startedMs] = [this.answers, performance.now()];
    await this.#until(() => this.answers > before, 'an answer');
    const firstMs = Math.round(performance.now() - startedMs);
    await this.#until(() => this.answers >= before + count, `${count} answers`);
    return firstMs;
  }

  /** Waits for the next failure with this status. */
  async fails(code: ErrorCode, message = /./): Promise<Failure> {
    const before = this.failures.length;
    const find = () => this.failures.slice(before).find((each) => each.code === code && message.test(each.message));
    await this.#until(() => find() !== undefined, `${code} ${message}`);
    return find() as Failure;
  }

  stop(): Promise<void> {
    this.#running = false;
    return this.#ended;
  }

  async #until(reached: () => boolean, what: string): Promise<void> {
    await eventually(reached, WAIT_LIMITS).catch(() => {
      throw new Error(`waited in vain for ${what}; the last failure was ${JSON.stringify(this.failures.at(-1))}`);
    });
  }

  async #run(draw: (turn: number) => Promise<IdRange[]>): Promise<void> {
    for (let turn = 0; this.#running; turn++) {
      const askedMs = performance.now();
      try {
        for (const range of await draw(turn)) this.ranges.push(range);
        this.answers++;
      } catch (error) {
        const { code, message } = error as LeafmintError;
        this.failures.push({ code, message, atMs: Date.now() });
      }
      this.slowestMs = Math.max(this.slowestMs, Math.round(performance.now() - askedMs));
      await sleep(PAUSE_MS);
    }
  }
}

/** How many of these IDs were given out before. */
export function repeatsAmong(ranges: IdRange[]): number {
  let [highest, distinct] = [-1n, 0];
  for (const range of ranges.toSorted((a, b) => Number(a.start - b.start))) {
    if (lastOf(range) <= highest) continue;
    distinct += Math.min(range.count, Number(lastOf(range) - highest));
    highest = lastOf(range);
  }
  return countOf(ranges) - distinct;
}

export function single(id: bigint | string): IdRange {
  return { start: BigInt(id), count: 1 };
}
