// Original file: proto/leafmint/v1/ids.proto

import type { Long } from '@grpc/proto-loader';

/**
 * Both are in milliseconds since 1970 UTC.
 */
export interface BoundsRequest {
  'fromMs'?: (number | string | Long);
  /**
   * The first moment after the span, so that spans which meet leave no ID out.
   */
  'toMs'?: (number | string | Long);
}

/**
 * Both are in milliseconds since 1970 UTC.
 */
export interface BoundsRequest__Output {
  'fromMs': (string);
  /**
   * The first moment after the span, so that spans which meet leave no ID out.
   */
  'toMs': (string);
}
