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
   * Return a key that exists as it is, provided that all that is fixed at creation agrees with it.
   */
  'ifMissing'?: (boolean);
  /**
   * A template, such as "ORD{yyyy}{MM}{dd}-{seq:6}". Fixed at creation, like the three fields after it.
   */
  'format'?: (string);
  /**
   * daily, monthly or yearly. The template's smallest date field implies it, so this is only checked.
   */
  'reset'?: (string);
  /**
   * An IANA name. The default is UTC.
   */
  'timezone'?: (string);
  /**
   * For a yearly reset, the month in which a year starts: 1 to 12.
   */
  'yearStart'?: (number);
  /**
   * By default a key is regional on a fleet that has datacenter bits.
   */
  'regional'?: (boolean);
  '_start'?: "start";
  '_maxIndex'?: "maxIndex";
  '_step'?: "step";
  '_maxStep'?: "maxStep";
  '_regional'?: "regional";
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
   * Return a key that exists as it is, provided that all that is fixed at creation agrees with it.
   */
  'ifMissing': (boolean);
  /**
   * A template, such as "ORD{yyyy}{MM}{dd}-{seq:6}". Fixed at creation, like the three fields after it.
   */
  'format': (string);
  /**
   * daily, monthly or yearly. The template's smallest date field implies it, so this is only checked.
   */
  'reset': (string);
  /**
   * An IANA name. The default is UTC.
   */
  'timezone': (string);
  /**
   * For a yearly reset, the month in which a year starts: 1 to 12.
   */
  'yearStart': (number);
  /**
   * By default a key is regional on a fleet that has datacenter bits.
   */
  'regional'?: (boolean);
}
