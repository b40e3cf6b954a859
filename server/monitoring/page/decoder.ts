import type { DecodedId } from '../../ids/snowflake/layout.js';
import { ask, byId, element, fact } from './elements.js';

export function startDecoder(): void {
  byId('decoder').addEventListener('submit', async (event) => {
    event.preventDefault();
    const box = byId<HTMLInputElement>('id');
    const typed = box.value;
    const result = await decode(typed).catch((error: Error) => element('p', 'bad toned', error.message));
    if (box.value === typed) byId('decoded').replaceChildren(result);
  });
}

/** The ID stays text all the way, since a JavaScript number would round it. */
async function decode(typed: string): Promise<HTMLElement> {
  const snowflakeId = typed.replace(/[\s,_"']/g, '');
  if (!/^\d{1,19}$/.test(snowflakeId)) throw new Error('an ID is a whole number of up to 19 digits');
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
