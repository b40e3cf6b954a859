import { randomUUID } from 'node:crypto';
import { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';
import { STORE_ID_FACT } from './names.js';
import type { Facts } from './store.js';

/** Raise this with any change to what is stored that an older server would misread. */
const FORMAT = '1';

/** Refuses a store that a later version wrote. Writes nothing. */
export async function checkFormat(facts: Facts, label: string): Promise<void> {
  refuseOther((await facts.get('format')) ?? FORMAT, label);
}

/** Marks a new store with its format and a random identity, and returns the identity that stands. */
export async function identify(facts: Facts, label: string): Promise<string> {
  refuseOther(await facts.settle('format', FORMAT), label);
  return facts.settle(STORE_ID_FACT, randomUUID());
}

function refuseOther(format: string, label: string): void {
  if (format === FORMAT) return;
  throw new LeafmintError(
    'FAILED_PRECONDITION',
    `${label} is in format ${quote(format)}, and this version reads only format ${FORMAT}: upgrade Leafmint`,
  );
}
