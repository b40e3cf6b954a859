// Original file: proto/leafmint/v1/ids.proto

import type { Mode as _leafmint_v1_Mode, Mode__Output as _leafmint_v1_Mode__Output } from '../../leafmint/v1/Mode.js';

export interface DescribeRequest {
  'mode'?: (_leafmint_v1_Mode);
  'appkey'?: (string);
}

export interface DescribeRequest__Output {
  'mode': (_leafmint_v1_Mode__Output);
  'appkey': (string);
}
