import { startDecoder } from './decoder.js';
import { ask, byId } from './elements.js';
import { showKeys } from './key-table.js';
import { showKey } from './key-view.js';
import { showNode } from './panels.js';
import { showServers } from './server-table.js';
import type { KeysStatus, Status } from './status.js';
import { showTokens } from './token-table.js';
import { judge, showVerdict } from './verdict.js';
import { addressWith, currentView, type View } from './view.js';

const REFRESH_EVERY_MS = 2_000;
const TYPING_PAUSE_MS = 150;

const filter = byId<HTMLInputElement>('filter');
const order = byId<HTMLSelectElement>('order');
let keys: KeysStatus | undefined;
let shownKey = currentView().key;
let answeredAt: Date | undefined;
let timer: number | undefined;
/** A reply that was asked for in an earlier turn is dropped. */
let turn = 0;

function refreshAfter(delayMs: number): void {
  turn++;
  window.clearTimeout(timer);
  timer = window.setTimeout(refresh, delayMs);
}

async function refresh(): Promise<void> {
  const askedTurn = turn;
  const view = currentView();
  const reply = await ask<Status>('status.json', { ...view }).catch((error: Error) => error);
  if (askedTurn !== turn) return;
  refreshAfter(REFRESH_EVERY_MS);
  document.body.classList.toggle('stale', reply instanceof Error);
  if (reply instanceof Error) return showSilence(reply);
  answeredAt = new Date();
  keys = reply.keys;
  showVerdict(judge(reply), reply.needsToken);
  showNode(reply);
  showServers(reply.fleet);
  showTokens(reply.tokens);
  byId('overview').hidden = view.key !== '';
  byId('key').hidden = view.key === '';
  if (view.key) showKey(view.key, keys, reply.needsToken);
  else showKeys(keys, reply.needsToken);
  if (view.key !== shownKey) moveFocus(view.key);
}

/** Into a key's view, and back to the row that led there. */
function moveFocus(key: string): void {
  const row = document.querySelector<HTMLElement>(`#key-rows [data-key="${CSS.escape(shownKey)}"] a`);
  (key ? byId('all-keys') : (row ?? filter)).focus();
  shownKey = key;
}

function showSilence({ message }: Error): void {
  const age = answeredAt ? ` The figures below are from ${answeredAt.toLocaleString()}.` : '';
  const text = `Still trying: ${message}.${age}`;
  showVerdict({ tone: 'bad', headline: 'No status from the server', problems: [{ id: '', tone: 'bad', text }] });
}

function followAddress(): void {
  const view = currentView();
  filter.value = view.filter;
  order.value = view.order;
  refreshAfter(0);
}

/** These leave no entry in the history, or going back would undo a filter letter by letter. */
function adjust(changes: Partial<View>, delayMs = 0): void {
  history.replaceState(null, '', new URL(addressWith(changes), location.href));
  refreshAfter(delayMs);
}

function turnPage(by: 1 | -1): void {
  if (keys) adjust({ offset: `${Math.max(0, keys.offset + by * keys.pageSize)}` });
}

/** A link to another view of this page needs no reload. */
function followLink(event: MouseEvent): void {
  const address = (event.target as Element).closest('a')?.getAttribute('href') ?? '';
  if (!/^(\?|\.\/$)/.test(address) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, '', new URL(address, location.href));
  followAddress();
}

filter.addEventListener('input', () => adjust({ filter: filter.value, offset: '0' }, TYPING_PAUSE_MS));
order.addEventListener('change', () => adjust({ order: order.value, offset: '0' }));
byId('previous').addEventListener('click', () => turnPage(-1));
byId('next').addEventListener('click', () => turnPage(1));
document.addEventListener('click', followLink);
window.addEventListener('popstate', followAddress);
// Browsers slow a hidden tab's timers down.
document.addEventListener('visibilitychange', () => refreshAfter(0));
startDecoder();
followAddress();
