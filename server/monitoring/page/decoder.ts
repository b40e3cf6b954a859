import type { DecodedId } from '../../ids/snowflake/layout.js';
import { ask, byId, element, fact } from './elements.js';

/** Digits in groups of three, as a spreadsheet or this page shows them. Any other gap may lie between two IDs. */
const GROUPED = /^\d{1,3}(?:[,_]\d{3})+$/;

export function startDecoder(): void {
  const box = byId<HTMLInputElement>('id');
  box.addEventListener('input', () => byId('decoded').replaceChildren());
  byId('decoder').addEventListener('submit', async (event) => {
    event.preventDefault();
    const typed = box.value;
    const result = await decode(typed).catch((error: Error) => element('p', 'bad toned', error.message));
    if (box.value === typed) byId('decoded').replaceChildren(result);
  });
}

/** The ID stays text all the way, since a JavaScript number would round it. */
async function decode(typed: string): Promise<HTMLElement> {
  const bare = typed.replace(/^[\s"']+|[\s"',;]+$/g, '');
  const snowflakeId = (GROUPED.test(bare) ? bare.replace(/\D/g, '') : bare).replace(/^0+(?=\d)/, '');
  if (!/^\d{1,19}$/.test(snowflakeId)) throw new Error('an ID is one whole number of up to 19 digits, with no spaces');
  const { time, datacenter, worker, sequence } = await ask<DecodedId>('decodeSnowflakeId', { snowflakeId });
  return element(
    'dl',
    '',
    fact('Time', time),
    datacenter > 0 && fact('Datacenter', `${datacenter}`),
    fact('Worker', `${worker}`),
    fact('Sequence', `${sequence}`),
  );
}
