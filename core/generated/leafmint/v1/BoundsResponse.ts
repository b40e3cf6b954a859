// Original file: proto/leafmint/v1/ids.proto

import type { Long } from '@grpc/proto-loader';

/**
 * Every ID made in the span lies from `first` to `last`, both included.
 */
export interface BoundsResponse {
  'first'?: (number | string | Long);
  'last'?: (number | string | Long);
}

/**
 * Every ID made in the span lies from `first` to `last`, both included.
 */
export interface BoundsResponse__Output {
  'first': (string);
  'last': (string);
}
