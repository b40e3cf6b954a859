// Original file: proto/leafmint/v1/admin.proto

import type { Key as _leafmint_v1_Key, Key__Output as _leafmint_v1_Key__Output } from '../../leafmint/v1/Key.js';

export interface ListKeysResponse {
  'keys'?: (_leafmint_v1_Key)[];
  /**
   * Empty on the last page.
   */
  'nextPageToken'?: (string);
}

export interface ListKeysResponse__Output {
  'keys': (_leafmint_v1_Key__Output)[];
  /**
   * Empty on the last page.
   */
  'nextPageToken': (string);
}
