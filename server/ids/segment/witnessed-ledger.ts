import { type Clock, sleep } from '../../../core/clock.js';
import { LeafmintError } from '../../../core/errors.js';
import { type IdRange, lastOf } from '../../../core/ranges.js';
import { quote } from '../../../core/requests.js';
import type { Report } from '../events.js';
import type { CounterStore, KeyRecord } from './counter-store.js';
import { floorOf, formOf, keyRefused } from './key-rules.js';
import type { Ledger } from './ledger.js';
import type { Mark, Witness } from './witness.js';

const MAX_RACES = 50;
/**
 * A node that keeps losing races, this many or for this long, asks the others to hold back, so that it cannot starve.
 * Quick nodes seldom get that far, which leaves the turn free for a slow one.
 */
const RACES_BEFORE_PRIORITY = 20;
const RACING_BEFORE_PRIORITY_MS = 200;
/** The node that asked may have frozen, so nobody holds back for longer than this. */
const LONGEST_HOLD_MS = 2_000;
const HOLD_POLL_MS = 2;

/**
 * Counters with a witness. A range is ours only when both of these are confirmed:
 *
 * 1. the counter store has added it to the counter, and
 * 2. a compare-and-set has raised the witness's mark from below its start to its last value.
 *
 * Each alone gives a range to one process only, so either store may forget, and no ID repeats.
 */
export class WitnessedLedger implements Ledger {
  constructor(
    private readonly counters: CounterStore,
    private readonly witness: Witness,
    private readonly clock: Clock,
    private readonly report: Report,
  ) {}

  async reserve(key: KeyRecord, count: number): Promise<IdRange | undefined> {
    let range: IdRange | undefined;
    let hasPriority = false;
    let priorityDueMs: number | undefined;
    try {
      for (let race = 0; race < MAX_RACES; race++) {
        // The mark is read first, so that no range is used up while the witness is away.
        const mark = await (race === 0 ? this.readMarkAfterOthers(key) : readMark(this.witness, key));
        priorityDueMs ??= this.clock.monotonicMs() + RACING_BEFORE_PRIORITY_MS;
        const used = mark && mark.value > floorOf(key) ? mark.value : floorOf(key);
        if (!range || range.start <= used) range = await this.claimAbove(key, used, count);
        if (!range) return undefined;
        if (await this.witness.swap(key.name, mark, { value: lastOf(range), form: formOf(key) })) return range;
        const starving = race + 1 >= RACES_BEFORE_PRIORITY || this.clock.monotonicMs() >= priorityDueMs;
        if (starving && !hasPriority) hasPriority = await this.takePriority(key);
      }
      throw tooBusy(key);
    } finally {
      if (hasPriority) this.witness.endPriority(key.name).catch(() => {}); // If this fails, the next to wait ends it.
    }
  }

  async raise(key: KeyRecord, to: bigint): Promise<void> {
    await this.counters.raise(key.name, to);
    await raiseMark(this.witness, key, to);
  }

  async checkForm(key: KeyRecord): Promise<void> {
    await readMark(this.witness, key);
  }

  private async claimAbove(key: KeyRecord, used: bigint, count: number): Promise<IdRange | undefined> {
    let start = await this.counters.claim(key.name, count);
    if (start !== undefined && start <= used) {
      // The counter was at least `used` before the mark was, so it has gone back.
      await this.counters.raise(key.name, used);
      this.report({ type: 'rollback-healed', key: key.name, mark: used });
      start = await this.counters.claim(key.name, count);
    }
    return start !== undefined && start > used ? { start, count } : undefined;
  }

  /** Reads the mark once no other node is waiting for its turn. */
  private async readMarkAfterOthers(key: KeyRecord): Promise<Mark | undefined> {
    const giveUpAtMs = this.clock.monotonicMs() + LONGEST_HOLD_MS;
    let mark = await readMark(this.witness, key);
    while (mark?.priorityAsked && this.clock.monotonicMs() < giveUpAtMs) {
      await sleep(this.clock, HOLD_POLL_MS);
      mark = await readMark(this.witness, key);
    }
    // After a lost reply nobody knows that the turn is theirs, and it would hold up every fetch from then on.
    if (mark?.priorityAsked) await this.witness.endPriority(key.name);
    return mark;
  }

  private async takePriority(key: KeyRecord): Promise<boolean> {
    if (await this.witness.askPriority(key.name)) return true;
    await this.readMarkAfterOthers(key);
    return this.witness.askPriority(key.name);
  }
}

/** Raises the key's mark to `to` if it is lower. The counter must be there already. */
export async function raiseMark(witness: Witness, key: KeyRecord, to: bigint): Promise<void> {
  for (let race = 0; race < MAX_RACES; race++) {
    const mark = await readMark(witness, key);
    if (mark && mark.value >= to) return;
    if (await witness.swap(key.name, mark, { value: to, form: formOf(key) })) return;
  }
  throw tooBusy(key);
}

async function readMark(witness: Witness, key: KeyRecord): Promise<Mark | undefined> {
  const mark = await witness.read(key.name);
  if (!mark || mark.form === formOf(key)) return mark;
  throw keyRefused(
    key.name,
    'was used before with other scramble settings, whose IDs it could repeat: restore them, or use another name',
  );
}

function tooBusy(key: KeyRecord): LeafmintError {
  return new LeafmintError('UNAVAILABLE', `other servers kept reserving key ${quote(key.name)} first`);
}
