import { LeafmintError } from '../../../core/errors.js';
import { countOf, type Ids, isList, MAX_ID } from '../../../core/ranges.js';
import { ALPHABETS, type AlphabetName } from './alphabets.js';
import { FIRST_YEAR, LAST_YEAR, Periods } from './periods.js';
import { type Part, Template } from './template.js';

/** All that decides a key's texts. It is fixed at creation. */
export interface FormatSpec {
  readonly template: string;
  /** Only for a template with a date. */
  readonly timezone?: string | undefined;
  /** The month in which a year starts, if that is not January. */
  readonly yearStart?: number | undefined;
  /** Only for a template with `{yy}`: the first of its hundred years. */
  readonly firstYear?: number | undefined;
}

const ZERO = 0x30;
const LINE_FEED = 0x0a;
const MAX_REMEMBERED = 10_000;

/**
 * The text of each number: a pure function, which gives no two numbers up to `last` the same text.
 * With a date, the number is `period * capacity + sequence`. So no clock is read here.
 *
 * Its outputs are a storage format: a change to them could repeat issued texts.
 */
export class Format {
  private static readonly remembered = new Map<string, Format>();

  readonly template: Template;
  readonly periods: Periods | undefined;
  /** How many values the sequence has, 0 included. */
  readonly capacity: bigint;
  readonly firstYear: number;
  readonly first: bigint;
  readonly last: bigint;
  private readonly sequenceFrom: number;
  private readonly sequenceTo: number;
  /** -1 if there is no check digit. */
  private readonly luhnAt: number;
  /** The line of the latest number written, and the numbers of its period. */
  private line = Buffer.alloc(0);
  private base = 0n;
  private end = 0n;

  private constructor(readonly spec: FormatSpec) {
    const template = new Template(spec.template);
    const { sequence, reset, parts } = template;
    const luhn = parts.find(({ type }) => type === 'luhn');
    this.template = template;
    this.periods = reset && new Periods(reset, spec.timezone ?? 'UTC', spec.yearStart);
    this.capacity = sequence.alphabet.capacityOf(sequence.bytes);
    this.sequenceFrom = template.offsetOf(sequence);
    this.sequenceTo = this.sequenceFrom + sequence.bytes;
    this.luhnAt = luhn ? template.offsetOf(luhn) : -1;
    this.firstYear = spec.firstYear ?? FIRST_YEAR;
    const endYear = template.lastsCentury ? this.firstYear + 100 : LAST_YEAR + 1;
    this.first = BigInt(this.periods?.firstOf(this.firstYear) ?? 0) * this.capacity + 1n;
    this.last = BigInt(this.periods?.firstOf(endYear) ?? 1) * this.capacity - 1n;
  }

  /** Keys with one format share one, since a time zone is slow to load. */
  static of(spec: FormatSpec): Format {
    const name = textOfSpec(spec);
    const format = Format.remembered.get(name) ?? new Format(spec);
    if (Format.remembered.size >= MAX_REMEMBERED) Format.remembered.clear();
    Format.remembered.set(name, format);
    return format;
  }

  /** For any ID, and wide enough for all. */
  static ofAlphabet(name: AlphabetName): Format {
    return Format.of({ template: `{${name}:${ALPHABETS[name].widthOfIds}}` });
  }

  get lineBytes(): number {
    return this.template.bytes + 1;
  }

  periodOf(id: bigint): number {
    return Number(id / this.capacity);
  }

  textOf(id: bigint): string {
    this.moveTo(id);
    return this.line.toString('utf8', 0, this.template.bytes);
  }

  /** The texts of the IDs, each followed by a line feed. They are written to the start of `room`. */
  lines(parts: readonly Ids[], room: Buffer = Buffer.allocUnsafe(countOf(parts) * this.lineBytes)): Buffer {
    let end = 0;
    for (const part of parts) {
      if (isList(part)) {
        for (const id of part) {
          this.moveTo(id);
          end = this.copyLine(room, end);
        }
        continue;
      }
      for (let written = 0; written < part.count; ) {
        const start = part.start + BigInt(written);
        this.moveTo(start);
        const run = Math.min(part.count - written, Number(this.end - start));
        end = this.copyLine(room, end);
        for (let at = 1; at < run; at++) {
          this.template.sequence.alphabet.countOn(this.line, this.sequenceTo);
          this.setCheckDigit();
          end = this.copyLine(room, end);
        }
        written += run;
      }
    }
    return room.subarray(0, end);
  }

  private copyLine(room: Buffer, from: number): number {
    room.set(this.line, from);
    return from + this.line.length;
  }

  private moveTo(id: bigint): void {
    if (id < this.base || id >= this.end) this.enterPeriodOf(id);
    this.template.sequence.alphabet.write(id - this.base, this.line, this.sequenceFrom, this.sequenceTo);
    this.setCheckDigit();
  }

  private enterPeriodOf(id: bigint): void {
    if (id < this.first - 1n || id > this.last || id > MAX_ID) {
      throw new LeafmintError('OUT_OF_RANGE', `${id} has no text in the format ${this.template}`);
    }
    const period = this.periodOf(id);
    const { year = 0, month = 0, day = 0 } = this.periods?.dateOf(period) ?? {};
    const values = { yyyy: year, yy: year % 100, MM: month, dd: day };
    const textOf = (part: Part): string =>
      part.type === 'literal'
        ? part.source
        : String(part.type === 'date' ? values[part.field] : 0).padStart(part.bytes, '0');
    this.line = Buffer.alloc(this.lineBytes, LINE_FEED);
    this.line.write(this.template.parts.map(textOf).join(''));
    this.base = BigInt(period) * this.capacity;
    this.end = this.base + this.capacity;
  }

  /** Luhn's, over every digit before it: those of literal text and of the date too. */
  private setCheckDigit(): void {
    const { line, luhnAt } = this;
    if (luhnAt < 0) return;
    let sum = 0;
    for (let at = luhnAt - 1, doubled = true; at >= 0; at--) {
      const digit = (line[at] as number) - ZERO;
      if (digit < 0 || digit > 9) continue;
      sum += doubled ? 2 * digit - (digit > 4 ? 9 : 0) : digit;
      doubled = !doubled;
    }
    line[luhnAt] = ZERO + ((10 - (sum % 10)) % 10);
  }
}

/** As it is stored, and hashed into the key's form. */
export function textOfSpec({ template, timezone, yearStart, firstYear }: FormatSpec): string {
  return JSON.stringify({ template, timezone, yearStart, firstYear });
}
