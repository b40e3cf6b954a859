// Original file: proto/leafmint/v1/ids.proto

import type { Range as _leafmint_v1_Range, Range__Output as _leafmint_v1_Range__Output } from '../../leafmint/v1/Range.js';
import type { Origin as _leafmint_v1_Origin, Origin__Output as _leafmint_v1_Origin__Output } from '../../leafmint/v1/Origin.js';
import type { Long } from '@grpc/proto-loader';

export interface LeaseResponse {
  /**
   * At least one ID and at most `count` in all. They are the caller's alone, and unused ones are never reissued.
   */
  'ranges'?: (_leafmint_v1_Range)[];
  'origin'?: (_leafmint_v1_Origin | null);
  /**
   * Drop whatever is left of this lease this long after asking for it. Unset means that it may be kept for ever,
   * and 0 that it may only go to callers that were waiting when it was asked for.
   */
  'keepMs'?: (number | string | Long);
  /**
   * In place of `ranges`, for IDs that do not follow one another: 8 bytes for each, least significant first.
   */
  'packedIds'?: (Buffer | Uint8Array | string);
  /**
   * The text of each ID, in the same order, each followed by a line feed. When it is empty, an ID's text is its decimal.
   */
  'textLines'?: (string);
  '_keepMs'?: "keepMs";
}

export interface LeaseResponse__Output {
  /**
   * At least one ID and at most `count` in all. They are the caller's alone, and unused ones are never reissued.
   */
  'ranges': (_leafmint_v1_Range__Output)[];
  'origin': (_leafmint_v1_Origin__Output | null);
  /**
   * Drop whatever is left of this lease this long after asking for it. Unset means that it may be kept for ever,
   * and 0 that it may only go to callers that were waiting when it was asked for.
   */
  'keepMs'?: (string);
  /**
   * In place of `ranges`, for IDs that do not follow one another: 8 bytes for each, least significant first.
   */
  'packedIds': (Buffer);
  /**
   * The text of each ID, in the same order, each followed by a line feed. When it is empty, an ID's text is its decimal.
   */
  'textLines': (string);
}
