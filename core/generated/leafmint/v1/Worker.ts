// Original file: proto/leafmint/v1/admin.proto

import type { Long } from '@grpc/proto-loader';

/**
 * A Snowflake worker ID and the time reserved for it.
 */
export interface Worker {
  'id'?: (number);
  /**
   * The host and port of the server that holds it, or held it last.
   */
  'name'?: (string);
  'alive'?: (boolean);
  /**
   * No other server may use this worker ID for a time before this, in milliseconds since 1970 UTC.
   */
  'reservedUntilMs'?: (number | string | Long);
  /**
   * It belongs to the server that answered.
   */
  'current'?: (boolean);
}

/**
 * A Snowflake worker ID and the time reserved for it.
 */
export interface Worker__Output {
  'id': (number);
  /**
   * The host and port of the server that holds it, or held it last.
   */
  'name': (string);
  'alive': (boolean);
  /**
   * No other server may use this worker ID for a time before this, in milliseconds since 1970 UTC.
   */
  'reservedUntilMs': (string);
  /**
   * It belongs to the server that answered.
   */
  'current': (boolean);
}
