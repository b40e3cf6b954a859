import { byId, element, fill, gauge, keyed } from './elements.js';
import { counted, exact } from './format.js';
import type { TokenStatus } from './status.js';

const KEYS_IN_ROW = 3;

export function showTokens(tokens: TokenStatus[]): void {
  byId('tokens').hidden = tokens.length === 0;
  fill('token-counts', `${counted(tokens.length, 'name')} · on this server, since its start`);
  fill('token-rows', ...tokens.map(row));
}

function row({ name, issued, refusedTotal, keys, quotas }: TokenStatus): Node {
  const busiest = keys.slice(0, KEYS_IN_ROW).map((key) => `${key.name}: ${exact(key.issued)}`);
  const gauges = quotas.map(({ name: scope, limit, used }) =>
    gauge(used, `${scope}: ${Math.round(used * 100)}% of ${limit}`, 'The share of the quota that is used'),
  );
  const cells = [
    element('td', 'name', element('b', '', name), element('small', '', busiest.join(' · '))),
    element('td', 'number', exact(issued)),
    element('td', 'number', exact(refusedTotal)),
    element('td', '', ...gauges, gauges.length === 0 && '–'),
  ];
  return keyed(name, element('tr', '', ...cells));
}
