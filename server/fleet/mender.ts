import { type Clock, sleep } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import type { Report } from '../ids/events.js';
import { mendBindings } from './fixed-workers.js';
import type { Fleet } from './fleet.js';
import { type Cursor, FULLY, START } from './key-pairs.js';
import type { Keys } from './keys.js';
import { MAX_NAMES_PER_READ, partsOf } from './registers.js';
import { SlotCopies } from './slots.js';

/** At rest a server compares this many keys a second, however many there are. */
const KEYS_PER_STEP = 100;
const STEP_MS = 1_000;
/** The pause between two walks over the keys, and between two looks at the worker slots. */
const REST_MS = 30_000;
/** A reservation in flight makes the stores differ too, but not for this long. */
export const SETTLE_MS = 1_000;
/** A walk at full speed gathers this many keys that differ before it waits for them to settle. */
const MAX_UNSETTLED = 20_000;

/** Raises whichever store is behind, for the keys and worker IDs that no reservation would mend because they are idle. */
export class Mender {
  private readonly clock: Clock;
  /** A walk at full speed is called for. */
  private urgent = true;
  private hurrying = false;
  private cursor: Cursor | undefined;
  private keysDueMs = 0;
  private workersDueMs = 0;
  /** How far each key that differed had come. */
  private readonly unsettled = new Map<string, bigint>();
  private stopped = false;

  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys | undefined,
    private readonly report: Report,
  ) {
    this.clock = fleet.clock;
    fleet.onRestore = () => {
      this.urgent = true;
    };
  }

  /** Runs until `stop`. */
  async run(): Promise<void> {
    while (!this.stopped) {
      try {
        await this.step();
        if (this.hurrying) continue;
      } catch (error) {
        this.report({ type: 'mend-failed', error: LeafmintError.from(error) });
      }
      await sleep(this.clock, STEP_MS);
    }
  }

  stop(): void {
    this.stopped = true;
  }

  private async step(): Promise<void> {
    if (this.urgent && !this.hurrying) {
      [this.urgent, this.hurrying, this.cursor, this.workersDueMs] = [false, true, START, 0];
    }
    const nowMs = this.clock.monotonicMs();
    if (this.fleet.stores[1] && nowMs >= this.workersDueMs) {
      this.workersDueMs = nowMs + REST_MS;
      await this.mendWorkers().catch((error) => {
        if (LeafmintError.from(error).retryable) this.workersDueMs = 0;
        throw error;
      });
    }
    if (this.fleet.stores[1] && nowMs >= this.keysDueMs) this.cursor ??= START;
    if (this.keys && this.cursor) await this.walk(this.keys, this.cursor);
    else this.hurrying = false;
  }

  private async walk(keys: Keys, cursor: Cursor): Promise<void> {
    await this.fleet.trust();
    const { pairs, next } = await keys.pairs.page(cursor, this.hurrying ? MAX_NAMES_PER_READ : KEYS_PER_STEP);
    for (const pair of pairs) if (keys.pairs.needsMending(pair, FULLY)) this.unsettled.set(pair.name, FULLY(pair));
    if (!this.hurrying || !next || this.unsettled.size >= MAX_UNSETTLED) await this.settle(keys);
    this.cursor = next;
    if (next) return;
    this.hurrying = false;
    this.keysDueMs = this.clock.monotonicMs() + REST_MS;
  }

  private async settle(keys: Keys): Promise<void> {
    if (this.unsettled.size === 0) return;
    await sleep(this.clock, SETTLE_MS);
    for (const names of partsOf([...this.unsettled.keys()], MAX_NAMES_PER_READ)) {
      await keys
        .mend(names, ({ name }) => this.unsettled.get(name) ?? 0n)
        .catch((error) => {
          // A key that a store will never take must not hold up the walk.
          if (this.fleet.refusal || LeafmintError.from(error).retryable) throw error;
          this.report({ type: 'mend-failed', error: LeafmintError.from(error) });
        });
      for (const name of names) this.unsettled.delete(name);
    }
  }

  private async mendWorkers(): Promise<void> {
    const { format1 } = await this.fleet.check();
    const stores = this.fleet.stores.map(({ registers }) => registers);
    await mendBindings(stores);
    // A format-1 server writes its slot in one store alone, and would lose it to a mend.
    if (format1?.mixed) return;
    const unequal = (await SlotCopies.list(stores)).filter((slot) => slot.needsMending);
    if (unequal.length === 0) return;
    await sleep(this.clock, SETTLE_MS);
    await this.fleet.check();
    for (const slot of unequal) if (slot.sameAs(await SlotCopies.read(stores, slot.id))) await slot.mend();
  }
}
