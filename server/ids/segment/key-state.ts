import { greaterOf } from '../../../core/ranges.js';
import type { KeyRecord } from './key.js';
import { ceilingOf, defectOf, regionOf } from './key-rules.js';
import { Numbering } from './numbering.js';

/** The one vocabulary of the CLI, the status page, the metrics and the doctor. The most urgent comes first. */
export const KEY_STATES = [
  'refused', // Halted, or stored wrongly.
  'stalled', // This server cannot reserve it, and has used up its stock.
  'used_up', // Nothing is left to reserve, and no server has stock.
  'failing', // Its reservations fail, and this server goes on from stock.
  'unavailable', // The stores are lost, and this server has never served it.
  'all_reserved', // Nothing is left to reserve, but servers may have stock.
  'low',
  'ok',
  'disabled',
] as const;
export type KeyState = (typeof KEY_STATES)[number];

/** docker/alerts.yml warns at the same share. */
const LOW_AT_SHARE = 0.8;

/** The state as far as the store can tell it. Only a running server knows of stock, demand and failed writes. */
export function storedStateOf(key: KeyRecord): KeyState {
  if (key.disabled) return 'disabled';
  if (key.halted || defectOf(key)) return 'refused';
  const used = usedShareOf(key);
  return used === 1 ? 'all_reserved' : used >= LOW_AT_SHARE ? 'low' : 'ok';
}

/** The share of the key's values that servers have reserved: with a reset, of this period's. It is 1 only if all are. */
export function usedShareOf(key: KeyRecord, nowMs = Date.now()): number {
  const numbering = new Numbering(key, regionOf(key, undefined));
  const { periods, capacity = 0n } = numbering.format ?? {};
  const base = greaterOf(numbering.baseOf(key.assigned), BigInt(periods?.current(nowMs) ?? 0) * capacity);
  const bounds = numbering.boundsOf(base, 0n, ceilingOf(key));
  const left = numbering.left(bounds, key.assigned);
  const all = numbering.left(bounds, key.kind.type === 'scrambled' ? key.kind.first - 1n : 0n);
  return left === 0 ? 1 : Math.min(1 - Number.EPSILON, (all - left) / all);
}
