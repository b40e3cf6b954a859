// Original file: proto/leafmint/v1/admin.proto

import type { KeyFormat as _leafmint_v1_KeyFormat, KeyFormat__Output as _leafmint_v1_KeyFormat__Output } from '../../leafmint/v1/KeyFormat.js';
import type { KeyRegion as _leafmint_v1_KeyRegion, KeyRegion__Output as _leafmint_v1_KeyRegion__Output } from '../../leafmint/v1/KeyRegion.js';
import type { KeyChange as _leafmint_v1_KeyChange, KeyChange__Output as _leafmint_v1_KeyChange__Output } from '../../leafmint/v1/KeyChange.js';
import type { Long } from '@grpc/proto-loader';

/**
 * A named counter.
 */
export interface Key {
  'appkey'?: (string);
  /**
   * The highest value reserved so far. Servers reserve ahead, so it is above the last ID issued.
   */
  'assignedIndex'?: (number | string | Long);
  /**
   * The highest value that may ever be issued.
   */
  'maxIndex'?: (number | string | Long);
  /**
   * The least that a server reserves at a time.
   */
  'step'?: (number | string | Long);
  /**
   * The most that a server reserves at a time, which bounds the gap that a restart leaves. 0 is no bound.
   */
  'maxStep'?: (number | string | Long);
  'description'?: (string);
  'disabled'?: (boolean);
  /**
   * A server saw the counter go back and stopped the key until AdvanceKey is called.
   */
  'halted'?: (boolean);
  /**
   * No stock is kept: each ID is greater than every ID returned before its request began.
   */
  'strict'?: (boolean);
  /**
   * IDs are a secret permutation of the counter.
   */
  'scrambled'?: (boolean);
  /**
   * Why the stored key cannot be used, after an edit by hand. Empty when it is sound.
   */
  'defect'?: (string);
  /**
   * As far as the store can tell: ok, low, all_reserved, refused or disabled.
   */
  'state'?: (string);
  /**
   * Unset if the key's IDs are bare numbers.
   */
  'format'?: (_leafmint_v1_KeyFormat | null);
  /**
   * Unset unless the key keeps to one region's blocks.
   */
  'region'?: (_leafmint_v1_KeyRegion | null);
  /**
   * Unset if no change to the key has been recorded.
   */
  'lastChange'?: (_leafmint_v1_KeyChange | null);
}

/**
 * A named counter.
 */
export interface Key__Output {
  'appkey': (string);
  /**
   * The highest value reserved so far. Servers reserve ahead, so it is above the last ID issued.
   */
  'assignedIndex': (string);
  /**
   * The highest value that may ever be issued.
   */
  'maxIndex': (string);
  /**
   * The least that a server reserves at a time.
   */
  'step': (string);
  /**
   * The most that a server reserves at a time, which bounds the gap that a restart leaves. 0 is no bound.
   */
  'maxStep': (string);
  'description': (string);
  'disabled': (boolean);
  /**
   * A server saw the counter go back and stopped the key until AdvanceKey is called.
   */
  'halted': (boolean);
  /**
   * No stock is kept: each ID is greater than every ID returned before its request began.
   */
  'strict': (boolean);
  /**
   * IDs are a secret permutation of the counter.
   */
  'scrambled': (boolean);
  /**
   * Why the stored key cannot be used, after an edit by hand. Empty when it is sound.
   */
  'defect': (string);
  /**
   * As far as the store can tell: ok, low, all_reserved, refused or disabled.
   */
  'state': (string);
  /**
   * Unset if the key's IDs are bare numbers.
   */
  'format': (_leafmint_v1_KeyFormat__Output | null);
  /**
   * Unset unless the key keeps to one region's blocks.
   */
  'region': (_leafmint_v1_KeyRegion__Output | null);
  /**
   * Unset if no change to the key has been recorded.
   */
  'lastChange': (_leafmint_v1_KeyChange__Output | null);
}
