import { badge, element, fill, keyed, link, type Tone } from './elements.js';
import { counted, duration, rate } from './format.js';
import type { FleetStatus, ServerState, ServerStatus } from './status.js';

const TONES: Record<ServerState, Tone> = {
  well: 'good',
  unwell: 'bad',
  starting: 'warn',
  draining: 'warn',
  vanished: 'bad',
  unknown: '',
};

export function showServers({ id, servers, failure }: FleetStatus): void {
  const total = servers.reduce((sum, server) => sum + server.rate, 0);
  fill('server-counts', `${counted(servers.length, 'server')} · ${rate(total)} IDs/s`, failure && ' · may be partial');
  fill('fleet-id', id && `Fleet ${id}`);
  const troubledFirst = servers.toSorted((a, b) => +(a.state === 'well') - +(b.state === 'well'));
  fill('server-rows', ...troubledFirst.map(row));
}

function row({ name, url, address, current, state, version, uptimeSeconds, rate: perSecond }: ServerStatus): Node {
  const title = url && !current ? link(url, name) : element('b', '', name);
  const cells = [
    element('td', 'name', title, element('small', '', address, current && ' · this server')),
    element('td', '', badge(TONES[state], state)),
    element('td', '', version),
    element('td', 'number wide', duration(uptimeSeconds)),
    element('td', 'number wide', rate(perSecond)),
  ];
  return keyed(name, element('tr', '', ...cells));
}
