import { LeafmintError } from '../../../core/errors.js';
import { quote } from '../../../core/requests.js';
import { ALPHABETS, type Alphabet, DECIMAL } from './alphabets.js';
import type { Reset } from './periods.js';

const MAX_TEXT_BYTES = 128;
const MAX_TEMPLATE_LENGTH = 256;

const DATE_FIELDS = ['yyyy', 'yy', 'MM', 'dd'] as const;
const SEQUENCE_FIELDS: Record<string, Alphabet> = { seq: DECIMAL, ...ALPHABETS };
const SEQUENCES = '{seq:N}, {base62:N}, {base58:N} or {base32:N}';

export type DateField = (typeof DATE_FIELDS)[number];

/** `source` is how a template spells it, and `bytes` how much of a text it takes. */
export type Part = { readonly source: string; readonly bytes: number } & (
  | { readonly type: 'literal' | 'luhn' }
  | { readonly type: 'date'; readonly field: DateField }
  | { readonly type: 'sequence'; readonly alphabet: Alphabet }
);

/** A template that cannot give one text twice. Every part has a fixed width, so a text reads back in one way only. */
export class Template {
  readonly parts: readonly Part[];
  readonly sequence: Extract<Part, { type: 'sequence' }>;
  /** That of its smallest date field. */
  readonly reset: Reset | undefined;
  /** Its year has two digits. */
  readonly lastsCentury: boolean;
  /** The length of every text. */
  readonly bytes: number;

  constructor(source: string) {
    if (source.length > MAX_TEMPLATE_LENGTH) throw invalid(`has more than ${MAX_TEMPLATE_LENGTH} characters`);
    this.parts = source
      .trim()
      .split(/(\{[^{}]*\})/)
      .filter(Boolean)
      .map(partOf);
    const [sequence, another] = this.parts.filter((part) => part.type === 'sequence');
    if (!sequence || another) throw invalid(`needs exactly one of ${SEQUENCES}`);
    this.sequence = sequence;
    const fields = new Set(this.parts.flatMap((part) => (part.type === 'date' ? [part.field] : [])));
    this.reset = resetOf(fields);
    this.lastsCentury = fields.has('yy') && !fields.has('yyyy');
    this.bytes = this.offsetOf(undefined);
    if (this.bytes > MAX_TEXT_BYTES)
      throw invalid(`gives texts of ${this.bytes} bytes, and ${MAX_TEXT_BYTES} is the most`);
    this.checkLuhn();
  }

  /** How many bytes of a text come before this part. */
  offsetOf(part: Part | undefined): number {
    const before = part ? this.parts.slice(0, this.parts.indexOf(part)) : this.parts;
    return before.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  /** With each field in its usual spelling. */
  toString(): string {
    return this.parts.map(({ source }) => source).join('');
  }

  private checkLuhn(): void {
    const fields = this.parts.filter(({ type }) => type !== 'literal');
    const at = fields.findIndex(({ type }) => type === 'luhn');
    if (at < 0) return;
    if (at < fields.length - 1)
      throw invalid('must have {luhn} as its last field, since that checks the digits before it');
    if (this.sequence.alphabet !== DECIMAL)
      throw invalid('can have {luhn} only with {seq:N}, since it checks only digits');
  }
}

function partOf(source: string): Part {
  const inside = /^\{(.*)\}$/s.exec(source)?.[1]?.replace(/\s/g, '').toLowerCase();
  if (inside === undefined) return literalOf(source);
  if (inside === 'luhn') return { type: 'luhn', source: '{luhn}', bytes: 1 };
  const field = DATE_FIELDS.find((each) => each.toLowerCase() === inside);
  if (field) return { type: 'date', field, source: `{${field}}`, bytes: field.length };
  const [name = '', width = '', ...rest] = inside.split(':');
  const alphabet = Object.hasOwn(SEQUENCE_FIELDS, name) && SEQUENCE_FIELDS[name];
  if (!alphabet) {
    throw invalid(`has the unknown field ${quote(source)}: use {yyyy}, {yy}, {MM}, {dd}, {luhn}, ${SEQUENCES}`);
  }
  if (!/^0*[1-9]\d?$/.test(width) || rest.length > 0)
    throw invalid(`needs a width in ${quote(source)}, as in {${name}:6}`);
  return { type: 'sequence', alphabet, source: `{${name}:${Number(width)}}`, bytes: Number(width) };
}

function literalOf(source: string): Part {
  if (/[{}]/.test(source)) throw invalid(`has a brace without its partner in ${quote(source)}`);
  if (/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(source)) throw invalid('has a line break or another control character');
  return { type: 'literal', source, bytes: Buffer.byteLength(source) };
}

function resetOf(fields: ReadonlySet<DateField>): Reset | undefined {
  if (fields.size === 0) return undefined;
  if (fields.has('dd') && !fields.has('MM')) throw invalid('has {dd} without {MM}, so it would repeat next month');
  if (!fields.has('yyyy') && !fields.has('yy')) throw invalid('has no {yyyy} or {yy}, so it would repeat next year');
  return fields.has('dd') ? 'daily' : fields.has('MM') ? 'monthly' : 'yearly';
}

function invalid(fault: string): LeafmintError {
  return new LeafmintError('INVALID_ARGUMENT', `the format ${fault}`);
}
