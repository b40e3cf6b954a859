import { LeafmintError } from '../../../core/errors.js';
import { MAX_ID } from '../../../core/ranges.js';
import { quote } from '../../../core/requests.js';

/** The digits of one base. They are in ASCII order, so texts of one width sort as their numbers do. */
export class Alphabet {
  readonly base: number;
  private readonly codes: Uint8Array;
  /** For each digit's code, that of the digit after it. */
  private readonly successors = new Uint8Array(128);
  /** A number is written this many digits at a time, which keeps the arithmetic in 31 bits. */
  private readonly chunkDigits: number;
  private readonly chunkSize: bigint;

  constructor(
    private readonly digits: string,
    /** Turns what people type into the digits themselves. */
    private readonly tidy: (typed: string) => string = (typed) => typed,
  ) {
    this.base = digits.length;
    this.codes = new TextEncoder().encode(digits);
    for (const [digit, code] of this.codes.entries()) this.successors[code] = this.codes[digit + 1] ?? 0;
    this.chunkDigits = Math.floor(31 / Math.log2(this.base));
    this.chunkSize = this.capacityOf(this.chunkDigits);
  }

  /** How many digits the greatest ID has. */
  get widthOfIds(): number {
    return Math.ceil(63 / Math.log2(this.base));
  }

  capacityOf(width: number): bigint {
    return BigInt(this.base) ** BigInt(width);
  }

  /** Fills `text` from `from` up to, but not including, `to`. The value must fit. */
  write(value: bigint, text: Uint8Array, from: number, to: number): void {
    const { base, codes, chunkDigits, chunkSize } = this;
    let rest = value;
    for (let at = to; at > from; rest /= chunkSize) {
      let chunk = Number(rest % chunkSize) | 0;
      for (const end = Math.max(from, at - chunkDigits); at > end; chunk = (chunk / base) | 0) {
        text[--at] = codes[chunk % base] as number;
      }
    }
  }

  /** Adds one to the number that ends before `to`. It must not be the last of its width. */
  countOn(text: Uint8Array, to: number): void {
    for (let at = to - 1; ; at--) {
      const next = this.successors[text[at] as number] as number;
      text[at] = next || (this.codes[0] as number);
      if (next) return;
    }
  }

  /** Undefined if a character is no digit. */
  read(typed: string): bigint | undefined {
    let value = 0n;
    for (const character of this.tidy(typed)) {
      const digit = this.digits.indexOf(character);
      if (digit < 0) return undefined;
      value = value * BigInt(this.base) + BigInt(digit);
    }
    return typed === '' ? undefined : value;
  }
}

export const DECIMAL = new Alphabet('0123456789');

export const ALPHABETS = {
  base62: new Alphabet('0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz'),
  /** Bitcoin's, which leaves out 0, O, I and l. */
  base58: new Alphabet('123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz'),
  /** Crockford's, which reads in either case, and takes the letters that look like 0 and 1 for those. */
  base32: new Alphabet('0123456789ABCDEFGHJKMNPQRSTVWXYZ', (typed) =>
    typed.toUpperCase().replaceAll('O', '0').replace(/[IL]/g, '1'),
  ),
};

export type AlphabetName = keyof typeof ALPHABETS;

export const ALPHABET_NAMES = Object.keys(ALPHABETS) as AlphabetName[];

export function alphabetName(typed: string): AlphabetName {
  const name = ALPHABET_NAMES.find((each) => each === typed.trim().toLowerCase());
  if (name) return name;
  throw new LeafmintError('INVALID_ARGUMENT', `an alphabet is ${ALPHABET_NAMES.join(', ')} (got ${quote(typed)})`);
}

/** Text without what people and their keyboards add or drop: spaces, dashes, invisible marks and wide forms. */
export function bare(typed: string): string {
  return typed.normalize('NFKC').replace(/[\s\p{Pd}\p{Cf}]/gu, '');
}

/** The ID that this text spells in an alphabet. */
export function idIn(name: AlphabetName, typed: string): bigint {
  const alphabet = ALPHABETS[name];
  const digits = bare(typed);
  const id = digits.length <= alphabet.widthOfIds ? alphabet.read(digits) : undefined;
  if (id !== undefined && id <= MAX_ID) return id;
  throw new LeafmintError('INVALID_ARGUMENT', `${quote(typed)} is not an ID in ${name}`);
}
