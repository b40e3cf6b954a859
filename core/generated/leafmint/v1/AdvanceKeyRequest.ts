// Original file: proto/leafmint/v1/admin.proto

import type { Long } from '@grpc/proto-loader';

export interface AdvanceKeyRequest {
  'appkey'?: (string);
  /**
   * Servers go on above this value.
   */
  'to'?: (number | string | Long);
}

export interface AdvanceKeyRequest__Output {
  'appkey': (string);
  /**
   * Servers go on above this value.
   */
  'to': (string);
}
