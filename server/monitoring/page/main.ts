import { startDecoder } from './decoder.js';
import { ask, byId } from './elements.js';
import { showKeys } from './key-table.js';
import { showNode, showVerdict } from './panels.js';
import type { KeysStatus, Status } from './status.js';
import { judge } from './verdict.js';

const REFRESH_EVERY_MS = 2_000;
const TYPING_PAUSE_MS = 150;

const filter = byId<HTMLInputElement>('filter');
const order = byId<HTMLSelectElement>('order');
let offset = 0;
let keys: KeysStatus | undefined;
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
  const query = { filter: filter.value, order: order.value, offset: `${offset}` };
  const reply = await ask<Status>('status.json', query).catch((error: Error) => error);
  if (askedTurn !== turn) return;
  refreshAfter(REFRESH_EVERY_MS);
  document.body.classList.toggle('stale', reply instanceof Error);
  if (reply instanceof Error) return showSilence(reply);
  answeredAt = new Date();
  keys = reply.keys;
  offset = keys?.offset ?? 0;
  showVerdict(judge(reply));
  showNode(reply);
  showKeys(keys);
}

function showSilence({ message }: Error): void {
  const age = answeredAt ? ` The figures below are from ${answeredAt.toLocaleString()}.` : '';
  const text = `Still trying: ${message}.${age}`;
  showVerdict({ tone: 'bad', headline: 'No status from the server', problems: [{ tone: 'bad', text }] });
}

function goTo(newOffset: number, delayMs = 0): void {
  offset = Math.max(0, newOffset);
  // A selection holds its part of the page still.
  if (byId('key-rows').contains(getSelection()?.anchorNode ?? null)) getSelection()?.removeAllRanges();
  refreshAfter(delayMs);
}

filter.addEventListener('input', () => goTo(0, TYPING_PAUSE_MS));
order.addEventListener('change', () => goTo(0));
byId('previous').addEventListener('click', () => goTo(offset - (keys?.pageSize ?? 0)));
byId('next').addEventListener('click', () => goTo(offset + (keys?.pageSize ?? 0)));
// Browsers slow a hidden tab's timers down.
document.addEventListener('visibilitychange', () => refreshAfter(0));
startDecoder();
refreshAfter(0);
