import { badge, byId, element, fill, gauge, plot, type Tone } from './elements.js';
import { duration, exact, percent, rate } from './format.js';
import type { KeyState, KeyStatus, KeysStatus } from './status.js';

const STATES: Record<KeyState, [Tone, string]> = {
  refused: ['bad', 'refused'],
  stalled: ['bad', 'stalled'],
  used_up: ['bad', 'used up'],
  low: ['warn', 'running low'],
  ok: ['good', 'ok'],
  disabled: ['', 'disabled'],
};

export function showKeys(keys: KeysStatus | undefined): void {
  byId('keys').hidden = !keys;
  if (!keys) return;
  const { counts, offset, page, listed } = keys;
  const states = (Object.keys(STATES) as KeyState[]).filter((state) => counts[state] > 0);
  fill('key-counts', states.map((state) => `${exact(counts[state])} ${STATES[state][1]}`).join(' · '));
  fill('key-rows', ...page.map(row));
  fill('key-range', range(keys));
  // A button that is really disabled would lose the keyboard's focus.
  byId('previous').ariaDisabled = `${offset === 0}`;
  byId('next').ariaDisabled = `${offset + page.length >= listed}`;
  for (const id of ['previous', 'next']) byId(id).hidden = listed <= keys.pageSize;
}

function range({ counts, matches, listed, offset, page, surveyAgeSeconds }: KeysStatus): string {
  if (matches === 0) {
    if (surveyAgeSeconds === null) return 'The keys have not been read yet.';
    if (Object.values(counts).some((count) => count > 0)) return 'No key matches.';
    return 'There are no keys yet. Create one with: leafmint keys create order';
  }
  const atLimit = offset + page.length === listed && matches > listed;
  const shown = `${exact(offset + 1)}–${exact(offset + page.length)} of ${exact(matches)}`;
  return atLimit ? `${shown}. Filter to reach the rest.` : shown;
}

function row(key: KeyStatus): HTMLElement {
  const [tone, state] = STATES[key.state];
  const note = [key.kind !== 'plain' && key.kind, key.description].filter(Boolean).join(' · ');
  const nameCell = element('td', 'name', element('b', '', key.name), note && element('small', '', note));
  nameCell.title = key.description;
  const stateCell = element('td', '', badge(tone, state));
  stateCell.title = key.refusal ?? '';
  const rateCell = element('td', 'number', key.buffers ? rate(key.perSecond) : '–');
  rateCell.title = `${exact(key.issued)} issued by this server`;
  return element(
    'tr',
    tone,
    nameCell,
    stateCell,
    element('td', '', buffers(key)),
    element('td', 'number', key.stockSeconds === null ? '–' : duration(key.stockSeconds)),
    rateCell,
    element('td', '', plot(key.plot)),
    element('td', '', gauge(key.used, percent(key.used), `${exact(key.assigned)} of ${exact(key.last)} reserved`)),
    element('td', key.state === 'low' || key.state === 'used_up' ? 'number toned' : 'number', runout(key)),
  );
}

function buffers({ kind, buffers }: KeyStatus): HTMLElement {
  if (kind === 'strict') return element('small', '', 'keeps no stock');
  if (!buffers) return element('small', '', 'not served here yet');
  const gauges = [buffers[0], buffers[1]].map((buffer) => {
    if (!buffer) return gauge(0, 'empty', 'not fetched yet');
    const { left, size } = buffer;
    return gauge(Number(left) / Number(size), exact(left), `${exact(left)} of ${exact(size)} left`);
  });
  return element('div', 'buffers', ...gauges);
}

function runout({ state, runoutSeconds }: KeyStatus): string {
  if (state === 'used_up') return 'now';
  return runoutSeconds === null ? '–' : duration(runoutSeconds);
}
