// Original file: proto/leafmint/v1/admin.proto

import type { Long } from '@grpc/proto-loader';

export interface CreateKeyRequest {
  /**
   * 1 to 128 letters or digits of any script, or . _ : - and matched exactly.
   */
  'appkey'?: (string);
  /**
   * The first ID. The default is 1.
   */
  'start'?: (number | string | Long);
  /**
   * The last ID. The default is 2^63 - 1.
   */
  'maxIndex'?: (number | string | Long);
  /**
   * 1 to 1,000,000,000. The default is 1,000, or `max_step` if that is less.
   */
  'step'?: (number | string | Long);
  /**
   * At least `step`, or 0 for no bound.
   */
  'maxStep'?: (number | string | Long);
  /**
   * Up to 256 characters.
   */
  'description'?: (string);
  /**
   * Fixed at creation.
   */
  'strict'?: (boolean);
  /**
   * Fixed at creation, and so are `start` and `max_index`, which must span at least 1,000,000 IDs.
   */
  'scramble'?: (boolean);
  /**
   * Return a key that exists as it is, provided that `strict` and `scramble` agree with it.
   */
  'ifMissing'?: (boolean);
  '_start'?: "start";
  '_maxIndex'?: "maxIndex";
  '_step'?: "step";
  '_maxStep'?: "maxStep";
}

export interface CreateKeyRequest__Output {
  /**
   * 1 to 128 letters or digits of any script, or . _ : - and matched exactly.
   */
  'appkey': (string);
  /**
   * The first ID. The default is 1.
   */
  'start'?: (string);
  /**
   * The last ID. The default is 2^63 - 1.
   */
  'maxIndex'?: (string);
  /**
   * 1 to 1,000,000,000. The default is 1,000, or `max_step` if that is less.
   */
  'step'?: (string);
  /**
   * At least `step`, or 0 for no bound.
   */
  'maxStep'?: (string);
  /**
   * Up to 256 characters.
   */
  'description': (string);
  /**
   * Fixed at creation.
   */
  'strict': (boolean);
  /**
   * Fixed at creation, and so are `start` and `max_index`, which must span at least 1,000,000 IDs.
   */
  'scramble': (boolean);
  /**
   * Return a key that exists as it is, provided that `strict` and `scramble` agree with it.
   */
  'ifMissing': (boolean);
}
