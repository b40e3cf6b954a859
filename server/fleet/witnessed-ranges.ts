import { type Clock, sleep } from '../../core/clock.js';
import { greaterOf, type IdRange, lastOf } from '../../core/ranges.js';
import type { KeyRecord } from '../ids/segment/key.js';
import { floorOf } from '../ids/segment/key-rules.js';
import { isCurrent, markFor } from './definition.js';
import { claimedOf, LOST, type Mark, type Marks } from './marks.js';
import type { Counters } from './store.js';

/** A process writes a mark unread for at most this long, so that it learns when another asks for priority. */
const UNREAD_MS = 100;
/** How often a formatted key waits for another's claim to reach the witness, and for how long at most each time. */
const MAX_WAITS = 15;
const LONGEST_WAIT_MS = 8;

/**
 * Why a segment ID cannot repeat. A range is this process's only when both of these are confirmed:
 *
 * 1. the first store has added it to the key's counter, and
 * 2. a compare-and-set has raised the key's mark in the witness from below its start to its last value.
 *
 * Each alone gives a range to one process only, so either store may forget anything.
 */
export class WitnessedRanges {
  /** For each strict key, the mark that this process wrote last, and until when it may rely on that. */
  private readonly own = new Map<string, { mark: Mark; unreadUntilMs: number }>();

  constructor(
    private readonly counters: Counters,
    private readonly marks: Marks,
    private readonly clock: Clock,
    private readonly onRollback: (name: string, mark: bigint) => void,
  ) {}

  /** Exactly `count` values. Undefined if they do not fit, or the key is no longer as given. */
  async reserve(key: KeyRecord, count: number, last?: bigint): Promise<IdRange | undefined> {
    const own = this.own.get(key.name);
    this.own.delete(key.name);
    let range: IdRange | undefined;
    const claim = (): Promise<IdRange | undefined> => this.claim(key, count, last);
    let waits = key.format ? MAX_WAITS : 0;
    let alone = own?.mark.value === key.assigned;

    const attempt = async (
      mark: Mark | undefined,
      unreadUntilMs?: number,
    ): Promise<IdRange | undefined | typeof LOST> => {
      if (!isCurrent(key, mark)) return undefined;
      const used = greaterOf(mark?.value ?? 0n, floorOf(key));
      const startedMs = this.clock.monotonicMs();
      let written: Mark | undefined;
      alone &&= used === key.assigned;
      if (alone) {
        // Nobody else is drawing from this key, so the range is known beforehand and both writes can go at once.
        const next = markFor(key, used + BigInt(count), count);
        [range, written] = await Promise.all([claim(), this.marks.swap(key.name, mark, next)]);
        alone = written !== undefined && range?.start === used + 1n;
        if (!alone) return LOST;
      } else {
        const next = used + BigInt(count);
        if (!range && waits > 0 && next <= (last ?? key.max)) {
          // Of two claims in flight, the lower is lost if the higher is marked first. A format has few IDs to lose,
          // so its claim succeeds only while the counter stands at the mark.
          range = await this.claim(key, count, next);
          if (!range) {
            waits--;
            await sleep(this.clock, this.clock.random() * LONGEST_WAIT_MS);
            return LOST;
          }
        }
        if (!range || range.start <= used) range = await this.claimAbove(key, mark, used, claim);
        if (!range) return undefined;
        written = await this.marks.swap(key.name, mark, markFor(key, lastOf(range)));
      }
      if (!written) return LOST;
      if (key.kind.type === 'strict') {
        this.own.set(key.name, { mark: written, unreadUntilMs: unreadUntilMs ?? (alone ? startedMs + UNREAD_MS : 0) });
      }
      return range;
    };

    // Otherwise the mark is read first, so that no range is used up while the witness is away.
    const unread = own && alone && this.clock.monotonicMs() < own.unreadUntilMs;
    const outcome = unread ? await attempt(own.mark, own.unreadUntilMs) : LOST;
    return outcome === LOST ? this.marks.race(key.name, attempt) : outcome;
  }

  private async claimAbove(
    key: KeyRecord,
    mark: Mark | undefined,
    used: bigint,
    claim: () => Promise<IdRange | undefined>,
  ): Promise<IdRange | undefined> {
    let range = await claim();
    if (range && range.start <= used) {
      await this.counters.raise(key.name, used);
      if (range.start <= greaterOf(claimedOf(mark), floorOf(key))) this.onRollback(key.name, used);
      range = await claim();
    }
    return range && range.start > used ? range : undefined;
  }

  private async claim({ name }: KeyRecord, count: number, last: bigint | undefined): Promise<IdRange | undefined> {
    const start = await this.counters.claim(name, count, last);
    return start === undefined ? undefined : { start, count };
  }
}
