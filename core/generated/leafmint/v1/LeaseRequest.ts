// Original file: proto/leafmint/v1/ids.proto

import type { Mode as _leafmint_v1_Mode, Mode__Output as _leafmint_v1_Mode__Output } from '../../leafmint/v1/Mode.js';
import type { Long } from '@grpc/proto-loader';

export interface LeaseRequest {
  'mode'?: (_leafmint_v1_Mode);
  'appkey'?: (string);
  /**
   * The most IDs wanted: 1 to 100,000,000.
   */
  'count'?: (number | string | Long);
  /**
   * Set this when every ID goes to a caller that is already waiting.
   * Without it a strict key leases one ID, since a stored ID would break that key's order.
   */
  'immediate'?: (boolean);
  /**
   * The caller reads `packed_ids`, so the server may answer with those in place of `ranges`.
   */
  'acceptPacked'?: (boolean);
  /**
   * For a formatted key, also send the text of each ID.
   */
  'withText'?: (boolean);
  /**
   * For Snowflake IDs, `with_text` sends them in this alphabet: as in NextTextsRequest.
   */
  'alphabet'?: (string);
}

export interface LeaseRequest__Output {
  'mode': (_leafmint_v1_Mode__Output);
  'appkey': (string);
  /**
   * The most IDs wanted: 1 to 100,000,000.
   */
  'count': (string);
  /**
   * Set this when every ID goes to a caller that is already waiting.
   * Without it a strict key leases one ID, since a stored ID would break that key's order.
   */
  'immediate': (boolean);
  /**
   * The caller reads `packed_ids`, so the server may answer with those in place of `ranges`.
   */
  'acceptPacked': (boolean);
  /**
   * For a formatted key, also send the text of each ID.
   */
  'withText': (boolean);
  /**
   * For Snowflake IDs, `with_text` sends them in this alphabet: as in NextTextsRequest.
   */
  'alphabet': (string);
}
