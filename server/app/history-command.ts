import { readJournal } from '../audit/journal.js';
import { textOfValues } from '../cli/change-output.js';
import { note, type OutputFlags, printJson, printTable } from '../cli/output.js';
import type { StoreFlags } from '../cli/store-flags.js';
import { withStores } from './open-stores.js';
import { readStoreSettings } from './store-settings.js';

export async function runHistory(flags: StoreFlags & OutputFlags): Promise<void> {
  const changes = await withStores(readStoreSettings(flags), readJournal);
  if (flags.json) return printJson(changes);
  if (changes.length === 0) return note('these stores record no change to a fleet');
  const rows = changes.map((change) => [change.at, change.who, change.from, change.action, textOfValues(change)]);
  await printTable([['TIME', 'WHO', 'FROM', 'COMMAND', 'VALUES'], ...rows]);
}
