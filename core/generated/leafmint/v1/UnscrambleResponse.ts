// Original file: proto/leafmint/v1/admin.proto

import type { Long } from '@grpc/proto-loader';

export interface UnscrambleResponse {
  'counter'?: (number | string | Long);
}

export interface UnscrambleResponse__Output {
  'counter': (string);
}
