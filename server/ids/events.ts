import type { LeafmintError } from '../../core/errors.js';
import type { Mode } from '../../core/requests.js';

/** What the allocators tell the log and the metrics. None of these happens once for each ID. */
export type IdEvent =
  | { type: 'refilled'; key: string; count: number; tookMs: number }
  | { type: 'refill-failed'; key: string; error: LeafmintError }
  | { type: 'rollback-healed'; key: string; mark: bigint }
  | { type: 'mend-failed'; error: LeafmintError }
  | { type: 'key-halted'; key: string }
  | { type: 'store-lost'; mode: Mode; error: LeafmintError }
  | { type: 'store-back'; mode: Mode }
  | { type: 'clock-step'; stepMs: number; followed: boolean }
  | { type: 'worker-acquired'; worker: number }
  | { type: 'worker-lost'; worker: number };

export type Report = (event: IdEvent) => void;
