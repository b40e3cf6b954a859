// Original file: proto/leafmint/v1/admin.proto

import type { KeyOutcome as _leafmint_v1_KeyOutcome, KeyOutcome__Output as _leafmint_v1_KeyOutcome__Output } from '../../leafmint/v1/KeyOutcome.js';

export interface ApplyKeysResponse {
  /**
   * One for each key, in order.
   */
  'outcomes'?: (_leafmint_v1_KeyOutcome)[];
}

export interface ApplyKeysResponse__Output {
  /**
   * One for each key, in order.
   */
  'outcomes': (_leafmint_v1_KeyOutcome__Output)[];
}
