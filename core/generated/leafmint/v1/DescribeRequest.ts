// Original file: proto/leafmint/v1/ids.proto

import type { Mode as _leafmint_v1_Mode, Mode__Output as _leafmint_v1_Mode__Output } from '../../leafmint/v1/Mode.js';

export interface DescribeRequest {
  'mode'?: (_leafmint_v1_Mode);
  /**
   * Leave this and `mode` unset to learn only the server's fleet. Any valid token may ask that.
   */
  'appkey'?: (string);
}

export interface DescribeRequest__Output {
  'mode': (_leafmint_v1_Mode__Output);
  /**
   * Leave this and `mode` unset to learn only the server's fleet. Any valid token may ask that.
   */
  'appkey': (string);
}
