// Original file: proto/leafmint/v1/admin.proto

import type { Long } from '@grpc/proto-loader';

/**
 * Regions take turns at blocks of 1,000: an ID, or with a reset its sequence, is that of region (ID / 1000) % count.
 */
export interface KeyRegion {
  'index'?: (number);
  'count'?: (number);
  /**
   * Only for a key that RegionalizeKey has changed.
   */
  'above'?: (number | string | Long);
  '_above'?: "above";
}

/**
 * Regions take turns at blocks of 1,000: an ID, or with a reset its sequence, is that of region (ID / 1000) % count.
 */
export interface KeyRegion__Output {
  'index': (number);
  'count': (number);
  /**
   * Only for a key that RegionalizeKey has changed.
   */
  'above'?: (string);
}
