import { LeafmintError } from '../../core/errors.js';
import { countOf, type Ids, isList } from '../../core/ranges.js';
import { checkCount, MAX_BATCH, MAX_LEASE, type Mode } from '../../core/requests.js';
import type { Cancellation, WaitOptions } from '../../core/waiters.js';
import type { Allocator } from './allocator.js';
import { alphabetName } from './format/alphabets.js';
import { Format } from './format/format.js';
import type { Segments } from './segment/segments.js';
import type { Snowflake } from './snowflake/snowflake.js';

/** Across all keys; each key has a lower limit of its own. */
export const MAX_WAITING_CALLS = 20_000;
/** For a caller that sets no deadline. */
const LONGEST_WAIT_MS = 30_000;

/** So that the time in a Snowflake ID stays close to the time of its use. */
const SNOWFLAKE_KEEP_MS = 1_000;

const HOW_TO_TURN_ON: Record<Mode, string> = {
  segment: 'segment IDs are off on this server: start it with --mysql or --redis',
  snowflake: 'Snowflake IDs are off on this server: give it a witness, or --worker-id',
};

/** What one caller may take of one key, and its count of what it took. */
export interface Allowance {
  covers(count: number): boolean;
  /** Sets from `least` to `most` IDs aside for a call that may wait, and says how many. It throws if there are fewer. */
  hold(least: number, most: number): number;
  /** Counts the IDs that a call got, and gives back the rest of what it held. */
  settle(issued: number, held: number): void;
}

export interface IdRequest {
  mode: Mode;
  /** Ignored for Snowflake. */
  key: string;
  count: number;
  allowance?: Allowance;
}

/** The allocators as the transports see them: it checks a request and routes it to its allocator. */
export class Allocators {
  readonly issued: Record<Mode, number> = { segment: 0, snowflake: 0 };
  waitingCalls = 0;
  /** Why the fleet's record, and so the Snowflake layout, is not known yet. */
  awaiting: LeafmintError | undefined;

  /** A mode that is off has no allocator. */
  constructor(
    readonly segments: Segments | undefined,
    public snowflake: Snowflake | undefined,
  ) {}

  /** The fast path: exactly `count` IDs if they are at hand. It never throws: `issue` says what is wrong. */
  tryIssue(mode: Mode, key: string, count: number, allowance?: Allowance): Ids[] | undefined {
    if (!(count >= 1 && count <= MAX_BATCH) || allowance?.covers(count) === false) return undefined;
    const ranges = (mode === 'segment' ? this.segments?.find(key) : this.snowflake)?.tryTake(count);
    if (!ranges) return undefined;
    this.issued[mode] += count;
    allowance?.settle(count, 0);
    return ranges;
  }

  /** Exactly `count` IDs. */
  async issue(request: IdRequest, signal?: Cancellation): Promise<Ids[]> {
    checkCount(request.count, MAX_BATCH);
    return this.draw(request, request.count, signal, (allocator, count, options) => allocator.take(count, options));
  }

  /** From one to `count` IDs. */
  async lease(request: IdRequest, immediate: boolean, signal?: Cancellation): Promise<Ids[]> {
    checkCount(request.count, MAX_LEASE);
    return this.draw(request, 1, signal, (allocator, count, options) =>
      allocator.lease(count, { ...options, immediate }),
    );
  }

  /** How long a client may keep the IDs that it has just leased, if not for ever. */
  keepMs(mode: Mode, key: string, [oldest]: Ids[]): number | undefined {
    if (mode === 'snowflake') return SNOWFLAKE_KEEP_MS;
    const active = this.segments?.find(key);
    if (active?.record.kind.type === 'strict') return 0;
    return oldest && active?.period?.keepMs(isList(oldest) ? (oldest[0] as bigint) : oldest.start);
  }

  /** How IDs are written as text, if not in decimal. A key's format is known once the key is open. */
  formatOf(mode: Mode, key: string, alphabet = ''): Format | undefined {
    if (alphabet === '') return mode === 'segment' ? this.segments?.find(key)?.numbering.format : undefined;
    if (mode === 'snowflake') return Format.ofAlphabet(alphabetName(alphabet));
    throw new LeafmintError(
      'INVALID_ARGUMENT',
      "an alphabet is for Snowflake IDs: a key's text is fixed by its format",
    );
  }

  segmentsOrFail(): Segments {
    if (this.segments) return this.segments;
    throw new LeafmintError('FAILED_PRECONDITION', HOW_TO_TURN_ON.segment);
  }

  snowflakeOrFail(): Snowflake {
    if (this.snowflake) return this.snowflake;
    throw this.awaiting ?? new LeafmintError('FAILED_PRECONDITION', HOW_TO_TURN_ON.snowflake);
  }

  /** Fails every waiting and later call, and gives the unused Snowflake time back. */
  async close(): Promise<void> {
    const error = new LeafmintError('UNAVAILABLE', 'the server is shutting down');
    this.segments?.close(error);
    await this.snowflake?.close(error);
  }

  private async draw(
    { mode, key, count: most, allowance }: IdRequest,
    least: number,
    signal: Cancellation | undefined,
    take: (allocator: Allocator, count: number, options: WaitOptions) => Promise<Ids[]>,
  ): Promise<Ids[]> {
    const held = allowance?.hold(least, most) ?? most;
    let issued = 0;
    // A full server still gives out what is at hand, so that one dry key cannot starve the others' clients.
    const full = this.waitingCalls >= MAX_WAITING_CALLS;
    this.waitingCalls++;
    try {
      const options = { signal, timeoutMs: full ? 0 : LONGEST_WAIT_MS };
      const allocator = mode === 'segment' ? await this.segmentsOrFail().open(key, options) : this.snowflakeOrFail();
      const ranges = await take(allocator, held, options);
      issued = countOf(ranges);
      this.issued[mode] += issued;
      return ranges;
    } catch (error) {
      if (!full || !LeafmintError.from(error).retryable) throw error;
      throw new LeafmintError('RESOURCE_EXHAUSTED', `${MAX_WAITING_CALLS} calls are already waiting on this server`);
    } finally {
      this.waitingCalls--;
      allowance?.settle(issued, held);
    }
  }
}
