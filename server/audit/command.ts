import { Log } from '../app/log.js';
import type { Store } from '../fleet/store.js';
import type { KeyStore } from '../ids/segment/key-store.js';
import { localAuthor } from './change.js';
import { addToJournal } from './journal.js';
import { audited } from './keys.js';

const NAMES_IN_JOURNAL = 10;

/** For a command that changes keys with no server. It logs each write itself, and `finish` tells the servers of the run. */
export function auditCommand<Keys extends KeyStore>(
  action: string,
  stores: readonly Store[],
  keys: Keys,
): { keys: Keys; finish(): Promise<void> } {
  const log = new Log('error');
  const changed = new Set<unknown>();
  return {
    keys: audited(keys, localAuthor(), (message, fields) => {
      changed.add(fields.key);
      log.audit(message, fields);
    }),
    async finish() {
      if (changed.size === 0) return;
      const more = changed.size > NAMES_IN_JOURNAL ? ` and ${changed.size - NAMES_IN_JOURNAL} more` : '';
      const names = [...changed].slice(0, NAMES_IN_JOURNAL).join(' ');
      await addToJournal(stores, action, { before: {}, after: { keys: `${names}${more}` } });
    },
  };
}
