// Original file: proto/leafmint/v1/ids.proto

import type { Long } from '@grpc/proto-loader';

export interface DecodeResponse {
  /**
   * When the ID was made, in milliseconds since 1970 UTC.
   */
  'timeMs'?: (number | string | Long);
  /**
   * The same time as RFC 3339 text.
   */
  'time'?: (string);
  /**
   * The worker within its datacenter.
   */
  'worker'?: (number);
  'sequence'?: (number);
  /**
   * 0 when the layout has no datacenter bits.
   */
  'datacenter'?: (number);
}

export interface DecodeResponse__Output {
  /**
   * When the ID was made, in milliseconds since 1970 UTC.
   */
  'timeMs': (string);
  /**
   * The same time as RFC 3339 text.
   */
  'time': (string);
  /**
   * The worker within its datacenter.
   */
  'worker': (number);
  'sequence': (number);
  /**
   * 0 when the layout has no datacenter bits.
   */
  'datacenter': (number);
}
