// Original file: proto/leafmint/v1/ids.proto

import type { Long } from '@grpc/proto-loader';

export interface DecodeRequest {
  'id'?: (number | string | Long);
}

export interface DecodeRequest__Output {
  'id': (string);
}
