// Original file: proto/leafmint/v1/admin.proto

import type { Long } from '@grpc/proto-loader';

/**
 * A key without its counter and its secret. Fields that CreateKeyRequest has too mean the same, with the same defaults.
 */
export interface KeyDefinition {
  'appkey'?: (string);
  /**
   * A key that exists is advanced to it, and never set back.
   */
  'start'?: (number | string | Long);
  'maxIndex'?: (number | string | Long);
  'step'?: (number | string | Long);
  'maxStep'?: (number | string | Long);
  'description'?: (string);
  'disabled'?: (boolean);
  'strict'?: (boolean);
  'scramble'?: (boolean);
  'format'?: (string);
  'reset'?: (string);
  'timezone'?: (string);
  'yearStart'?: (number);
  /**
   * If it is unset, a key that exists stays as it is.
   */
  'regional'?: (boolean);
  /**
   * As in RegionalizeKeyRequest.
   */
  'regionalAbove'?: (number | string | Long);
  /**
   * Only `leafmint import` may create the key.
   */
  'imported'?: (boolean);
  '_start'?: "start";
  '_maxIndex'?: "maxIndex";
  '_step'?: "step";
  '_maxStep'?: "maxStep";
  '_regional'?: "regional";
  '_regionalAbove'?: "regionalAbove";
}

/**
 * A key without its counter and its secret. Fields that CreateKeyRequest has too mean the same, with the same defaults.
 */
export interface KeyDefinition__Output {
  'appkey': (string);
  /**
   * A key that exists is advanced to it, and never set back.
   */
  'start'?: (string);
  'maxIndex'?: (string);
  'step'?: (string);
  'maxStep'?: (string);
  'description': (string);
  'disabled': (boolean);
  'strict': (boolean);
  'scramble': (boolean);
  'format': (string);
  'reset': (string);
  'timezone': (string);
  'yearStart': (number);
  /**
   * If it is unset, a key that exists stays as it is.
   */
  'regional'?: (boolean);
  /**
   * As in RegionalizeKeyRequest.
   */
  'regionalAbove'?: (string);
  /**
   * Only `leafmint import` may create the key.
   */
  'imported': (boolean);
}
