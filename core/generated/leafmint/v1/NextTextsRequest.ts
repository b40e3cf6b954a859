// Original file: proto/leafmint/v1/ids.proto

import type { Mode as _leafmint_v1_Mode, Mode__Output as _leafmint_v1_Mode__Output } from '../../leafmint/v1/Mode.js';
import type { Long } from '@grpc/proto-loader';

export interface NextTextsRequest {
  'mode'?: (_leafmint_v1_Mode);
  'appkey'?: (string);
  /**
   * 1 to 10,000; 0 means 1.
   */
  'count'?: (number | string | Long);
  /**
   * For Snowflake IDs: "base62", "base58" or "base32". Empty means decimal.
   */
  'alphabet'?: (string);
}

export interface NextTextsRequest__Output {
  'mode': (_leafmint_v1_Mode__Output);
  'appkey': (string);
  /**
   * 1 to 10,000; 0 means 1.
   */
  'count': (string);
  /**
   * For Snowflake IDs: "base62", "base58" or "base32". Empty means decimal.
   */
  'alphabet': (string);
}
