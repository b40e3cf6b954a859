// Original file: proto/leafmint/v1/admin.proto

import type { Key as _leafmint_v1_Key, Key__Output as _leafmint_v1_Key__Output } from '../../leafmint/v1/Key.js';

export interface RegionalizeKeyResponse {
  'key'?: (_leafmint_v1_Key | null);
}

export interface RegionalizeKeyResponse__Output {
  'key': (_leafmint_v1_Key__Output | null);
}
