import { byId, element, fact, fill, plot } from './elements.js';
import { duration, exact, percent, rate } from './format.js';
import { runout, stateBadge } from './key-table.js';
import type { KeyStatus, KeysStatus } from './status.js';
import { advice } from './verdict.js';
import { addressWith } from './view.js';

/** One key, with everything that its row has no room for. */
export function showKey(name: string, keys: KeysStatus | undefined, needsToken: boolean): void {
  const key = keys?.chosen;
  byId<HTMLAnchorElement>('all-keys').href = addressWith({ key: '' });
  fill('key-name', name);
  fill('key-state', key && stateBadge(key));
  if (!key) {
    const unread = keys && (keys.surveyAgeSeconds === null || keys.surveyFailure);
    fill('key-facts', element('p', '', unread ? 'This key has not been read yet.' : 'There is no such key.'));
    return;
  }
  fill(
    'key-facts',
    key.description && element('p', 'description', key.description),
    key.problem && element('p', `${key.problem.tone} toned`, ...advice(key.problem, needsToken)),
    element('dl', 'grid', ...facts(key)),
    key.plot.length > 0 && element('div', 'traffic good', plot(key.plot)),
  );
}

function facts(key: KeyStatus): HTMLElement[] {
  const here = 'on this server';
  const buffers = key.buffers?.map(({ left, size }) => `${exact(left)} of ${exact(size)}`).join(', then ');
  return [
    fact('Kind', key.kind),
    fact('Reserved up to', exact(key.assigned), `${percent(key.used)} used`),
    fact('Last ID', exact(key.last)),
    fact('Runs out in', runout(key), key.runoutSeconds === null ? 'no steady demand' : 'on all servers'),
    fact('IDs/s', rate(key.fleetRate), `${rate(key.perSecond)} ${here}`),
    fact('Issued', exact(key.issued), here),
    fact('In stock', exact(key.fleetStock), 'on all servers'),
    fact('Buffers', buffers || 'none', here),
    fact('Stock lasts', key.stockSeconds === null ? '–' : duration(key.stockSeconds), here),
  ];
}
