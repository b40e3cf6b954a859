// Original file: proto/leafmint/v1/ids.proto

import type { Long } from '@grpc/proto-loader';

export interface NextIdsResponse {
  'ids'?: (number | string | Long)[];
}

export interface NextIdsResponse__Output {
  'ids': (string)[];
}
