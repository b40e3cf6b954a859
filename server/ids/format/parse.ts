import { LeafmintError } from '../../../core/errors.js';
import { MAX_ID } from '../../../core/ranges.js';
import { quote } from '../../../core/requests.js';
import { bare } from './alphabets.js';
import type { Format } from './format.js';
import type { DateField, Part } from './template.js';

export interface ParsedText {
  /** The number behind the text. */
  id: bigint;
  /** As the key writes it. */
  text: string;
  /** As in 2027-01-04, 2027-01 or 2027. Empty if the format has no date. */
  date: string;
  sequence: bigint;
}

/** Reads a text as people type it. It does not say whether that ID was ever issued. */
export function parseText(format: Format, typed: string): ParsedText {
  const { template, periods, capacity } = format;
  const invalid = (fault: string): LeafmintError => new LeafmintError('INVALID_ARGUMENT', `${quote(typed)} ${fault}`);
  const misfit = `does not fit the format ${template}`;

  const pieces = cut(template.parts, bare(typed));
  const sequence = template.sequence.alphabet.read(pieces?.get(template.sequence) ?? '');
  if (!pieces || sequence === undefined) throw invalid(misfit);
  const id = BigInt(periodOf(format, pieces)) * capacity + sequence;
  if (id < format.first - 1n || id > format.last || id > MAX_ID) throw invalid('has a date that this key cannot have');

  // A date that does not exist comes back as another.
  const text = format.textOf(id);
  for (const [part, piece] of cut(template.parts, bare(text)) ?? []) {
    if (piece === pieces.get(part)) continue;
    if (part.type === 'date') throw invalid('has a date that does not exist');
    if (part.type === 'luhn') throw invalid('has the wrong check digit, so some digit is mistyped');
  }
  return { id, text, date: periods?.nameOf(format.periodOf(id)) ?? '', sequence };
}

/** The piece of the text that stands for each part, or undefined if it has another shape. */
function cut(parts: readonly Part[], text: string): Map<Part, string> | undefined {
  const pieces = new Map<Part, string>();
  let at = 0;
  for (const part of parts) {
    const literal = part.type === 'literal' ? bare(part.source) : undefined;
    const piece = text.slice(at, at + (literal?.length ?? part.bytes));
    if (literal !== undefined && piece.toUpperCase() !== literal.toUpperCase()) return undefined;
    if ((part.type === 'date' || part.type === 'luhn') && !/^\d+$/.test(piece)) return undefined;
    pieces.set(part, piece);
    at += literal?.length ?? part.bytes;
  }
  return at === text.length ? pieces : undefined;
}

function periodOf({ periods, firstYear }: Format, pieces: Map<Part, string>): number {
  const fields: Partial<Record<DateField, number>> = {};
  for (const [part, piece] of pieces) if (part.type === 'date') fields[part.field] = Number(piece);
  const { yy = 0, yyyy: year = firstYear + ((yy - (firstYear % 100) + 100) % 100), MM: month, dd: day = 1 } = fields;
  if (!periods) return 0;
  return month === undefined ? periods.firstOf(year) : periods.of({ year, month, day });
}
