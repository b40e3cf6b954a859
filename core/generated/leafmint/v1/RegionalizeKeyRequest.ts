// Original file: proto/leafmint/v1/admin.proto

import type { Long } from '@grpc/proto-loader';

export interface RegionalizeKeyRequest {
  'appkey'?: (string);
  /**
   * At least the highest value that any region has reserved.
   */
  'above'?: (number | string | Long);
  /**
   * As in AdvanceKeyRequest.
   */
  'confirmed'?: (boolean);
}

export interface RegionalizeKeyRequest__Output {
  'appkey': (string);
  /**
   * At least the highest value that any region has reserved.
   */
  'above': (string);
  /**
   * As in AdvanceKeyRequest.
   */
  'confirmed': (boolean);
}
