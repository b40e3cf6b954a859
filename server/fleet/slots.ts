import * as z from 'zod/mini';
import type { Claim, Grant, Slot } from '../ids/snowflake/worker-slots.js';
import { parseRegister, type Register, type Registers, readFolder, readOne } from './registers.js';

export const WORKERS_FOLDER = 'workers';
const ALIVE_FOR_MS = 10_000;

/** Who holds a worker ID in one store, and for what time. Times are milliseconds since 1970. */
const slotSchema = z.object({
  /** A token of the holding process, or '' when nobody holds the slot. */
  holder: z.string(),
  name: z.string(),
  /** The holder has the times from `fromMs` up to, but not including, `untilMs`. Nobody else has any that late. */
  fromMs: z.number(),
  untilMs: z.number(),
  renewedMs: z.number(),
  /** The holder that has stopped for good, and given its time back. */
  endedBy: z.optional(z.string()),
});
export type SlotState = z.infer<typeof slotSchema>;

export const UNUSED_SLOT: SlotState = { holder: '', name: '', fromMs: 0, untilMs: 0, renewedMs: 0 };

interface Copy extends SlotState {
  readonly store: Registers;
  readonly register: Register | undefined;
}

/**
 * Why a Snowflake ID cannot repeat. One worker ID, as each of the stores has it.
 *
 * A store gives a new holder only the time after the last one's, and only by compare-and-set. A grant is what all the
 * stores have confirmed. Each alone gives a time to one process only, so either may forget anything.
 */
export class SlotCopies {
  private constructor(
    readonly id: number,
    readonly copies: readonly Copy[],
  ) {}

  static async read(stores: readonly Registers[], id: number): Promise<SlotCopies> {
    return SlotCopies.of(stores, id, await Promise.all(stores.map((store) => readOne(store, nameOf(id)))));
  }

  /** Every slot that any store has, by rising ID. */
  static async list(stores: readonly Registers[]): Promise<SlotCopies[]> {
    const folders = await Promise.all(stores.map((store) => readFolder(store, WORKERS_FOLDER)));
    const ids = [...new Set(folders.flatMap((folder) => [...folder.keys()]))].map(Number).sort((a, b) => a - b);
    return ids.map((id) =>
      SlotCopies.of(
        stores,
        id,
        folders.map((folder) => folder.get(String(id))),
      ),
    );
  }

  private static of(stores: readonly Registers[], id: number, registers: (Register | undefined)[]): SlotCopies {
    const copies = stores.map((store, at) => {
      const register = registers[at];
      return { ...(register ? parseRegister(nameOf(id), register, slotSchema) : UNUSED_SLOT), store, register };
    });
    // A server whose store is being moved cannot tell the new one that it has stopped. The store that stays does.
    const heard = copies.map((copy) => {
      const end = copies.find(({ endedBy }) => endedBy === copy.holder);
      return end ? { ...copy, holder: '', untilMs: Math.max(copy.fromMs, end.untilMs), endedBy: end.endedBy } : copy;
    });
    return new SlotCopies(id, heard);
  }

  /** The earliest time that every store could give to `holder`. */
  freeFromMs(holder: string): number {
    return Math.max(...this.copies.map((copy) => (copy.holder === holder ? copy.fromMs : copy.untilMs)));
  }

  /** Undefined if another process wrote first. */
  async reserve({ holder, name, renewedMs, wantedMs }: Claim, fromMs: number): Promise<Grant | undefined> {
    const untilMs = Math.max(wantedMs, fromMs, this.latest.untilMs);
    const written = await this.write(this.copies, { holder, name, fromMs, untilMs, renewedMs });
    return written ? { worker: this.id, fromMs, untilMs } : undefined;
  }

  /** Only a holder that every store names may give time back: any other would give away a successor's. */
  async giveBack(holder: string, usedUntilMs: number): Promise<void> {
    if (this.copies.some((copy) => copy.holder !== holder)) return;
    await this.write(this.copies, {
      ...this.latest,
      holder: '',
      untilMs: Math.max(this.freeFromMs(holder), usedUntilMs),
      endedBy: holder,
    });
  }

  /** Gives the last store, which is about to join the others, what they agree on. Mending would clear the holder. */
  async handOn(): Promise<void> {
    const { mended } = new SlotCopies(this.id, this.copies.slice(0, -1));
    await this.write(
      this.copies.slice(-1).filter(({ untilMs }) => untilMs < mended.untilMs),
      mended,
    );
  }

  get needsMending(): boolean {
    return this.behind(this.mended).length > 0;
  }

  /** Takes the later end, and clears the holder where the stores differ. False if another process wrote first. */
  mend(): Promise<boolean> {
    return this.write(this.behind(this.mended), this.mended);
  }

  /** For a process that goes by `holder`, at the time `storeMs`. */
  view(holder: string, storeMs: number): Slot {
    const { name, untilMs } = this.latest;
    return {
      id: this.id,
      name,
      untilMs,
      freeFromMs: this.freeFromMs(holder),
      ours: this.copies.some((copy) => copy.holder === holder),
      alive: this.copies.some((copy) => copy.holder !== '' && storeMs - copy.renewedMs < ALIVE_FOR_MS),
    };
  }

  sameAs(other: SlotCopies | undefined): boolean {
    return this.copies.every(({ register }, at) => register?.value === other?.copies[at]?.register?.value);
  }

  private get latest(): Copy {
    return this.copies.reduce((latest, copy) => (copy.untilMs > latest.untilMs ? copy : latest));
  }

  private get mended(): SlotState {
    const { latest, copies } = this;
    if (copies.some(({ holder }) => holder !== latest.holder)) return { ...latest, holder: '' };
    return { ...latest, fromMs: Math.max(...copies.map(({ fromMs }) => fromMs)) };
  }

  private behind({ holder, untilMs }: SlotState): Copy[] {
    return this.copies.filter((copy) => copy.holder !== holder || copy.untilMs !== untilMs);
  }

  /** One store after the other, so that of two rivals one loses before it has written anything. */
  private async write(copies: readonly Copy[], state: SlotState): Promise<boolean> {
    const text = JSON.stringify(slotSchema.parse(state));
    for (const { store, register } of copies) if (!(await store.swap(nameOf(this.id), register, text))) return false;
    return true;
  }
}

function nameOf(id: number): string {
  return `${WORKERS_FOLDER}/${id}`;
}
