import * as z from 'zod/mini';
import { LeafmintError } from '../../../core/errors.js';
import { MAX_ID } from '../../../core/ranges.js';
import { quote } from '../../../core/requests.js';
import { Format, type FormatSpec } from './format.js';
import { FIRST_YEAR, LAST_YEAR, RESETS, type Reset, zoneName } from './periods.js';
import { Template } from './template.js';

const FIELDS_FOR: Record<Reset, string> = { daily: '{yyyy}{MM}{dd}', monthly: '{yyyy}{MM}', yearly: '{yyyy}' };

/** A format as people ask for it. Empty means not given. */
export interface FormatRequest {
  format?: string | undefined;
  reset?: string | undefined;
  timezone?: string | undefined;
  yearStart?: number | undefined;
}

const specSchema = z.strictObject({
  template: z.string(),
  timezone: z.optional(z.string()),
  yearStart: z.optional(z.int().check(z.gte(1), z.lte(12))),
  firstYear: z.optional(z.int().check(z.gte(FIRST_YEAR), z.lte(LAST_YEAR - 100))),
});

/** The format for a key that is created at this time, or null if none is asked for. */
export function specFor({ format, reset, timezone, yearStart }: FormatRequest, nowMs: number): FormatSpec | null {
  const template = format ? new Template(format) : undefined;
  if (reset) checkReset(reset, template?.reset);
  if (timezone && !template?.reset) throw invalid('a time zone needs a format with a date');
  if (yearStart && template?.reset !== 'yearly') throw invalid('only a yearly reset can start in another month');
  if (yearStart && !specSchema.shape.yearStart.safeParse(yearStart).success) {
    throw invalid(`a year starts in a month from 1 to 12 (got ${yearStart})`);
  }
  if (!template) return null;
  let spec: FormatSpec = {
    template: String(template),
    ...(template.reset && { timezone: zoneName(timezone?.trim() || 'UTC') }),
    ...(yearStart && yearStart > 1 && { yearStart }),
  };
  const { periods } = Format.of(spec);
  if (periods && template.lastsCentury) spec = { ...spec, firstYear: periods.dateOf(periods.at(nowMs)).year };
  checkFits(Format.of(spec));
  return spec;
}

/** It throws if the stored text is no format that this server can follow. */
export function specFrom(stored: string): FormatSpec {
  const spec = specSchema.parse(JSON.parse(stored));
  checkFits(Format.of(spec));
  return spec;
}

/** Equal for formats that give a number the same text at the same time, whenever their keys were created. */
export function describeSpec({ template, timezone, yearStart }: FormatSpec): string {
  const zone = timezone ? ` in ${timezone.toLowerCase()}` : '';
  return `${JSON.stringify(template)}${zone}${yearStart ? `, with years from month ${yearStart}` : ''}`;
}

function checkReset(typed: string, implied: Reset | undefined): void {
  const reset = RESETS.find((each) => each === typed.trim().toLowerCase());
  if (!reset) throw invalid(`a reset is ${RESETS.join(', ')} (got ${quote(typed)})`);
  if (reset === implied) return;
  if (!implied || RESETS.indexOf(implied) > RESETS.indexOf(reset)) {
    throw invalid(`a ${reset} reset would repeat its texts without ${FIELDS_FOR[reset]} in the format`);
  }
  throw invalid(`the format's date makes its reset ${implied}, not ${reset}: an ID knows no date but its period's`);
}

function checkFits({ last, capacity, template: { sequence } }: Format): void {
  if (last <= MAX_ID) return;
  const periods = (last + 1n) / capacity;
  let width = sequence.bytes;
  while (periods * sequence.alphabet.capacityOf(width) - 1n > MAX_ID) width--;
  throw invalid(`the format's numbers would pass 63 bits: ${sequence.source} can have a width of ${width} at most`);
}

function invalid(message: string): LeafmintError {
  return new LeafmintError('INVALID_ARGUMENT', message);
}
