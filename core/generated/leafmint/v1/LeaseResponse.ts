// Original file: proto/leafmint/v1/ids.proto

import type { Range as _leafmint_v1_Range, Range__Output as _leafmint_v1_Range__Output } from './Range.js';
import type { Origin as _leafmint_v1_Origin, Origin__Output as _leafmint_v1_Origin__Output } from './Origin.js';

export interface LeaseResponse {
  /**
   * At least one ID and at most `count` in all. They are the caller's alone, and unused ones are never reissued.
   */
  'ranges'?: (_leafmint_v1_Range)[];
  'origin'?: (_leafmint_v1_Origin | null);
}

export interface LeaseResponse__Output {
  /**
   * At least one ID and at most `count` in all. They are the caller's alone, and unused ones are never reissued.
   */
  'ranges': (_leafmint_v1_Range__Output)[];
  'origin': (_leafmint_v1_Origin__Output | null);
}
