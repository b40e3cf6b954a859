import type { KeyState } from '../../ids/segment/key-state.js';
import { badge, byId, type Child, element, fill, gauge, keyed, link, plot, type Tone } from './elements.js';
import { duration, exact, percent, rate } from './format.js';
import type { KeyStatus, KeysStatus } from './status.js';
import { advice } from './verdict.js';
import { addressWith } from './view.js';

const TONES: Record<KeyState, Tone> = {
  refused: 'bad',
  stalled: 'bad',
  used_up: 'bad',
  failing: 'warn',
  unavailable: 'bad',
  all_reserved: 'warn',
  low: 'warn',
  ok: 'good',
  disabled: '',
};

const wordsOf = (state: string): string => state.replace('_', ' ');

export function showKeys(keys: KeysStatus | undefined, needsToken: boolean): void {
  byId('keys').hidden = !keys;
  if (!keys) return;
  const { counts, offset, page, listed } = keys;
  const states = Object.entries(counts).filter(([, count]) => count > 0);
  fill('key-counts', states.map(([state, count]) => `${exact(count)} ${wordsOf(state)}`).join(' · '));
  fill('key-rows', ...page.map(row));
  fill('key-range', ...range(keys, needsToken));
  // A button that is really disabled would lose the keyboard's focus.
  byId('previous').ariaDisabled = `${offset === 0}`;
  byId('next').ariaDisabled = `${offset + page.length >= listed}`;
  for (const id of ['previous', 'next']) byId(id).hidden = listed <= keys.pageSize;
}

export function stateBadge({ state }: KeyStatus): HTMLElement {
  return badge(TONES[state], wordsOf(state));
}

function range(keys: KeysStatus, needsToken: boolean): Child[] {
  const { counts, matches, listed, offset, page, surveyAgeSeconds, surveyFailure, createCommand } = keys;
  const partial = surveyFailure
    ? 'This list may be partial: the keys cannot be read now.'
    : surveyAgeSeconds === null && 'This list is partial: the keys are still being read.';
  if (matches === 0) {
    if (partial) return [partial];
    if (Object.values(counts).some((count) => count > 0)) return ['No key matches.'];
    return advice({ text: 'There are no keys yet. Create one with:', command: createCommand }, needsToken);
  }
  return [
    `${exact(offset + 1)}–${exact(offset + page.length)} of ${exact(matches)}. `,
    matches > listed && `Paging reaches the first ${exact(listed)}; filter for the rest. `,
    partial,
  ];
}

function row(key: KeyStatus): HTMLElement {
  const note = [key.kind !== 'plain' && key.kind, key.description].filter(Boolean).join(' · ');
  const ending = ['low', 'all_reserved', 'used_up'].includes(key.state);
  const cells = [
    element('td', 'name', link(addressWith({ key: key.name }), key.name), note && element('small', '', note)),
    element('td', '', stateBadge(key)),
    element('td', 'wide', buffers(key)),
    element('td', 'number wide', key.stockSeconds === null ? '–' : duration(key.stockSeconds)),
    element('td', 'number', key.buffers || key.fleetRate > 0 ? rate(key.fleetRate) : '–'),
    element('td', 'wide', plot(key.plot)),
    element('td', 'wide', gauge(key.used, percent(key.used), `${exact(key.assigned)} of ${exact(key.last)} reserved`)),
    element('td', ending ? 'number toned' : 'number', runout(key)),
  ];
  return keyed(key.name, element('tr', TONES[key.state], ...cells));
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

export function runout({ state, runoutSeconds }: KeyStatus): string {
  if (runoutSeconds === 0) return state === 'used_up' ? 'now' : 'soon';
  return runoutSeconds === null ? '–' : duration(runoutSeconds);
}
