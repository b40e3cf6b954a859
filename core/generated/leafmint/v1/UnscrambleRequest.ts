// Original file: proto/leafmint/v1/admin.proto

import type { Long } from '@grpc/proto-loader';

export interface UnscrambleRequest {
  'appkey'?: (string);
  'id'?: (number | string | Long);
}

export interface UnscrambleRequest__Output {
  'appkey': (string);
  'id': (string);
}
