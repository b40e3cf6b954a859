import type { CreateKeyRequest } from '../../client/index.js';

/** IDs that must all differ from each other: those of one key, or Snowflake's. */
export interface Series {
  name: string;
  /** Absent for Snowflake. */
  key?: CreateKeyRequest & { start: string; maxIndex?: string };
  /** The most that an SDK caller takes at once, which sets the series' rate. */
  batch: number;
  /** Its callers call this many times as often, so that servers race for the stores. */
  haste?: number;
}

export const SERIES: Series[] = [
  { name: 'plain', key: { start: '1' }, batch: 150_000 },
  // A number cannot tell neighbours apart up here, so rounding anywhere shows as a repeat.
  { name: 'high', key: { start: String(2n ** 62n + 1n), maxStep: '1000000' }, batch: 50_000 },
  { name: 'busy', key: { start: '1', step: '10', maxStep: '50' }, batch: 30, haste: 5 },
  { name: 'strict', key: { start: '1000', strict: true }, batch: 10, haste: 5 },
  { name: 'scrambled', key: { start: '100000000', maxIndex: '199999999', scramble: true, maxStep: '1000' }, batch: 20 },
  { name: 'snowflake', batch: 50_000 },
];
