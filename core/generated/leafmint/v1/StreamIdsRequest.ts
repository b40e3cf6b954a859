// Original file: proto/leafmint/v1/ids.proto

import type { Mode as _leafmint_v1_Mode, Mode__Output as _leafmint_v1_Mode__Output } from '../../leafmint/v1/Mode.js';
import type { Long } from '@grpc/proto-loader';

export interface StreamIdsRequest {
  'mode'?: (_leafmint_v1_Mode);
  'appkey'?: (string);
  /**
   * As in NextIdsRequest.
   */
  'count'?: (number | string | Long);
}

export interface StreamIdsRequest__Output {
  'mode': (_leafmint_v1_Mode__Output);
  'appkey': (string);
  /**
   * As in NextIdsRequest.
   */
  'count': (string);
}
