// Original file: proto/leafmint/v1/admin.proto

import type { Long } from '@grpc/proto-loader';

export interface AdvanceKeyRequest {
  'appkey'?: (string);
  /**
   * Servers go on above this value.
   */
  'to'?: (number | string | Long);
  /**
   * Without this, skipping more than half of the IDs that are left fails with FAILED_PRECONDITION.
   */
  'confirmed'?: (boolean);
}

export interface AdvanceKeyRequest__Output {
  'appkey': (string);
  /**
   * Servers go on above this value.
   */
  'to': (string);
  /**
   * Without this, skipping more than half of the IDs that are left fails with FAILED_PRECONDITION.
   */
  'confirmed': (boolean);
}
