// Original file: proto/leafmint/v1/admin.proto

import type { KeyDefinition as _leafmint_v1_KeyDefinition, KeyDefinition__Output as _leafmint_v1_KeyDefinition__Output } from '../../leafmint/v1/KeyDefinition.js';

export interface ExportKeysResponse {
  'keys'?: (_leafmint_v1_KeyDefinition)[];
  /**
   * Empty after the last page.
   */
  'nextPageToken'?: (string);
}

export interface ExportKeysResponse__Output {
  'keys': (_leafmint_v1_KeyDefinition__Output)[];
  /**
   * Empty after the last page.
   */
  'nextPageToken': (string);
}
