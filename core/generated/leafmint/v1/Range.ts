// Original file: proto/leafmint/v1/ids.proto

import type { Long } from '@grpc/proto-loader';

/**
 * The IDs start, start + 1, ... start + count - 1. Note that start + count can be 2^63, which overflows an int64.
 */
export interface Range {
  'start'?: (number | string | Long);
  'count'?: (number | string | Long);
}

/**
 * The IDs start, start + 1, ... start + count - 1. Note that start + count can be 2^63, which overflows an int64.
 */
export interface Range__Output {
  'start': (string);
  'count': (string);
}
