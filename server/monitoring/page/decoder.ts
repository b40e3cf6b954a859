import type { DecodedId } from '../../ids/snowflake/layout.js';
import { ask, byId, element, fact } from './elements.js';

/** Digits in groups of three, as a spreadsheet or this page shows them. Any other gap may lie between two IDs. */
const GROUPED = /^\d{1,3}(?:[,_]\d{3})+$/;

export function startDecoder(): void {
  answer('decoder', 'decoded', () => decode(valueIn('id'), valueIn('alphabet')));
  answer('parser', 'parsed', () => parse(valueIn('text-key'), valueIn('text')));
}

/** Shows the answer to a form, unless the form has changed since it was asked for. */
function answer(formId: string, outputId: string, look: () => Promise<HTMLElement>): void {
  let edits = 0;
  byId(formId).addEventListener('input', () => {
    edits++;
    byId(outputId).replaceChildren();
  });
  byId(formId).addEventListener('submit', async (event) => {
    event.preventDefault();
    const asked = edits;
    const result = await look().catch((error: Error) => element('p', 'bad toned', error.message));
    if (edits === asked) byId(outputId).replaceChildren(result);
  });
}

function valueIn(id: string): string {
  return byId<HTMLInputElement>(id).value;
}

async function parse(key: string, typed: string): Promise<HTMLElement> {
  type Parsed = Record<'id' | 'text' | 'date' | 'sequence', string> & { region?: number };
  const { id, text, date, sequence, region } = await ask<Parsed>('parseText', { key, text: typed });
  return element(
    'dl',
    '',
    fact('Text', text),
    date !== '' && fact('Date', date),
    date !== '' && fact('Sequence', sequence),
    region !== undefined && fact('Region', `${region}`),
    fact('Number', id),
  );
}

/** The ID stays text all the way, since a JavaScript number would round it. */
async function decode(typed: string, alphabet: string): Promise<HTMLElement> {
  const bare = typed.replace(/^[\s"']+|[\s"',;]+$/g, '');
  const query = { snowflakeId: alphabet ? bare : decimalOf(bare), alphabet };
  const { time, datacenter, worker, sequence } = await ask<DecodedId>('decodeSnowflakeId', query);
  return element(
    'dl',
    '',
    fact('Time', time),
    datacenter > 0 && fact('Datacenter', `${datacenter}`),
    fact('Worker', `${worker}`),
    fact('Sequence', `${sequence}`),
  );
}

function decimalOf(bare: string): string {
  const digits = (GROUPED.test(bare) ? bare.replace(/\D/g, '') : bare).replace(/^0+(?=\d)/, '');
  if (/^\d{1,19}$/.test(digits)) return digits;
  throw new Error('an ID is one whole number of up to 19 digits, with no spaces');
}
