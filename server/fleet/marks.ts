import * as z from 'zod/mini';
import { type Clock, sleep } from '../../core/clock.js';
import { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';
import type { KeyFields } from './key-fields.js';
import { type Register, type Registers, readOne, rewrite } from './registers.js';

export const KEYS_FOLDER = 'keys';
/** A register here is not empty while a process that keeps losing the race for that key asks the others to hold back. */
const PRIORITY_FOLDER = 'priority';

const MAX_RACES = 50;
/** Quick processes seldom lose this often or for this long, which leaves priority free for a slow one. */
const RACES_BEFORE_PRIORITY = 20;
const RACING_BEFORE_PRIORITY_MS = 200;
/** The process that asked may have frozen, so nobody holds back for longer than this. */
const LONGEST_HOLD_MS = 2_000;
const HOLD_POLL_MS = 2;

/** What the witness knows of a key. */
export interface MarkState {
  /** No value above this has been used. */
  readonly value: bigint;
  /** So many of the last values were marked while they were being claimed, so the counter may not have them yet. */
  readonly ahead: number;
  /** How the key turns counter values into IDs: see `formOf`. */
  readonly form: string;
  /** The key's settings, with their revision and without any secret. */
  readonly definition?: KeyFields | undefined;
}

export interface Mark extends MarkState {
  readonly register: Register;
}

export const LOST = Symbol('another process wrote first');

const markSchema = z.object({
  value: z.string().check(z.regex(/^\d+$/)),
  ahead: z.optional(z.number()),
  form: z.string(),
  definition: z.optional(z.record(z.string(), z.string())),
});

/** One register for each key in the witness. */
export class Marks {
  constructor(
    readonly registers: Registers,
    private readonly clock: Clock,
  ) {}

  async read(names: readonly string[]): Promise<Map<string, Mark>> {
    const found = await this.registers.read(names.map(markName));
    return new Map([...found].map(([name, register]) => [name.slice(KEYS_FOLDER.length + 1), markOf(register)]));
  }

  /** Compare-and-set. */
  async swap(name: string, seen: Mark | undefined, next: MarkState): Promise<Mark | undefined> {
    const register = await this.registers.swap(markName(name), seen?.register, textOfMark(next));
    return register && { ...next, register };
  }

  /** Runs `attempt` on the mark as it is, again and again while it loses its compare-and-set. Nobody starves here. */
  async race<Result>(
    name: string,
    attempt: (mark: Mark | undefined) => Promise<Result | typeof LOST>,
  ): Promise<Result> {
    let hasPriority = false;
    let mark = await this.readAfterOthers(name);
    const priorityDueMs = this.clock.monotonicMs() + RACING_BEFORE_PRIORITY_MS;
    try {
      for (let race = 1; race <= MAX_RACES; race++) {
        const result = await attempt(mark);
        if (result !== LOST) return result;
        const starving = race >= RACES_BEFORE_PRIORITY || this.clock.monotonicMs() >= priorityDueMs;
        if (starving && !hasPriority) hasPriority = await this.takePriority(name);
        mark = (await this.read([name])).get(name);
      }
      throw new LeafmintError('UNAVAILABLE', `other servers kept reserving key ${quote(name)} first`);
    } finally {
      if (hasPriority) this.endPriority(name).catch(() => {}); // If this fails, the next to wait ends it.
    }
  }

  /** Reads the mark once no other process has priority. */
  private async readAfterOthers(name: string): Promise<Mark | undefined> {
    const giveUpAtMs = this.clock.monotonicMs() + LONGEST_HOLD_MS;
    for (;;) {
      const found = await this.registers.read([markName(name), priorityName(name)]);
      const register = found.get(markName(name));
      if (!found.get(priorityName(name))?.value) return register && markOf(register);
      if (this.clock.monotonicMs() < giveUpAtMs) await sleep(this.clock, HOLD_POLL_MS);
      else return this.endPriority(name).then(() => register && markOf(register));
    }
  }

  private async takePriority(name: string): Promise<boolean> {
    const ask = async (): Promise<boolean> => {
      const seen = await readOne(this.registers, priorityName(name));
      return !seen?.value && (await this.registers.swap(priorityName(name), seen, 'asked')) !== undefined;
    };
    return (await ask()) || this.readAfterOthers(name).then(ask);
  }

  private async endPriority(name: string): Promise<void> {
    await rewrite(this.registers, priorityName(name), () => '');
  }
}

/** The counter had reached this value before the mark was written. If it is lower now, it has gone back. */
export function claimedOf(mark: MarkState | undefined): bigint {
  return mark ? mark.value - BigInt(mark.ahead) : 0n;
}

export function textOfMark({ value, ahead, form, definition }: MarkState): string {
  return JSON.stringify({ value: String(value), ahead: ahead || undefined, form, definition });
}

/** A damaged mark has the form '', and says nothing. Like any that the witness forgot, it is mended from the counter. */
export function markOf(register: Register): Mark {
  try {
    const { value, ahead = 0, form, definition } = markSchema.parse(JSON.parse(register.value));
    return { value: BigInt(value), ahead, form, definition, register };
  } catch {
    return { value: 0n, ahead: 0, form: '', register };
  }
}

const markName = (name: string): string => `${KEYS_FOLDER}/${name}`;
const priorityName = (name: string): string => `${PRIORITY_FOLDER}/${name}`;
