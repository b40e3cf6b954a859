// Original file: proto/leafmint/v1/admin.proto

import type { Long } from '@grpc/proto-loader';

/**
 * What a key's IDs look like as text. It is fixed at creation.
 */
export interface KeyFormat {
  'template'?: (string);
  /**
   * daily, monthly or yearly. Empty, like `timezone`, if the template has no date.
   */
  'reset'?: (string);
  'timezone'?: (string);
  /**
   * The month in which a year starts, or 0 for January.
   */
  'yearStart'?: (number);
  /**
   * A text such as the key gives. It is an illustration, and is not reserved.
   */
  'sample'?: (string);
  /**
   * How many IDs this fleet has in each period, or with no reset in all.
   */
  'capacity'?: (number | string | Long);
}

/**
 * What a key's IDs look like as text. It is fixed at creation.
 */
export interface KeyFormat__Output {
  'template': (string);
  /**
   * daily, monthly or yearly. Empty, like `timezone`, if the template has no date.
   */
  'reset': (string);
  'timezone': (string);
  /**
   * The month in which a year starts, or 0 for January.
   */
  'yearStart': (number);
  /**
   * A text such as the key gives. It is an illustration, and is not reserved.
   */
  'sample': (string);
  /**
   * How many IDs this fleet has in each period, or with no reset in all.
   */
  'capacity': (string);
}
