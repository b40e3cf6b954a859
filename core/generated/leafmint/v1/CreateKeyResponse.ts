// Original file: proto/leafmint/v1/admin.proto

import type { Key as _leafmint_v1_Key, Key__Output as _leafmint_v1_Key__Output } from '../../leafmint/v1/Key.js';

export interface CreateKeyResponse {
  'key'?: (_leafmint_v1_Key | null);
  /**
   * False when `if_missing` found the key.
   */
  'created'?: (boolean);
}

export interface CreateKeyResponse__Output {
  'key': (_leafmint_v1_Key__Output | null);
  /**
   * False when `if_missing` found the key.
   */
  'created': (boolean);
}
