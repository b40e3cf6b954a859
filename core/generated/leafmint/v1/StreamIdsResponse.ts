// Original file: proto/leafmint/v1/ids.proto

import type { Long } from '@grpc/proto-loader';

export interface StreamIdsResponse {
  'ids'?: (number | string | Long)[];
}

export interface StreamIdsResponse__Output {
  'ids': (string)[];
}
