// Original file: proto/leafmint/v1/ids.proto

import type { Long } from '@grpc/proto-loader';

export interface NextIdResponse {
  'id'?: (number | string | Long);
}

export interface NextIdResponse__Output {
  'id': (string);
}
