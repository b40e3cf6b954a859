// Original file: proto/leafmint/v1/ids.proto

import type { Mode as _leafmint_v1_Mode, Mode__Output as _leafmint_v1_Mode__Output } from '../../leafmint/v1/Mode.js';

export interface NextIdRequest {
  'mode'?: (_leafmint_v1_Mode);
  /**
   * 1 to 128 letters or digits of any script, or . _ : - and matched exactly.
   */
  'appkey'?: (string);
}

export interface NextIdRequest__Output {
  'mode': (_leafmint_v1_Mode__Output);
  /**
   * 1 to 128 letters or digits of any script, or . _ : - and matched exactly.
   */
  'appkey': (string);
}
