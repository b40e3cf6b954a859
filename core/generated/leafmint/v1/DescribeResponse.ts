// Original file: proto/leafmint/v1/ids.proto

import type { Origin as _leafmint_v1_Origin, Origin__Output as _leafmint_v1_Origin__Output } from '../../leafmint/v1/Origin.js';

export interface DescribeResponse {
  'origin'?: (_leafmint_v1_Origin | null);
  /**
   * The key is strict: keep none of its IDs in stock.
   */
  'strict'?: (boolean);
  /**
   * The key has a format, so the text of its IDs comes from `Lease` with `with_text`.
   */
  'formatted'?: (boolean);
}

export interface DescribeResponse__Output {
  'origin': (_leafmint_v1_Origin__Output | null);
  /**
   * The key is strict: keep none of its IDs in stock.
   */
  'strict': (boolean);
  /**
   * The key has a format, so the text of its IDs comes from `Lease` with `with_text`.
   */
  'formatted': (boolean);
}
