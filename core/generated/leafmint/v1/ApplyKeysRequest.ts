// Original file: proto/leafmint/v1/admin.proto

import type { KeyDefinition as _leafmint_v1_KeyDefinition, KeyDefinition__Output as _leafmint_v1_KeyDefinition__Output } from '../../leafmint/v1/KeyDefinition.js';

export interface ApplyKeysRequest {
  /**
   * At most 100, each with another name.
   */
  'keys'?: (_leafmint_v1_KeyDefinition)[];
  /**
   * Only say what would be done.
   */
  'dryRun'?: (boolean);
  /**
   * As in AdvanceKeyRequest.
   */
  'confirmed'?: (boolean);
}

export interface ApplyKeysRequest__Output {
  /**
   * At most 100, each with another name.
   */
  'keys': (_leafmint_v1_KeyDefinition__Output)[];
  /**
   * Only say what would be done.
   */
  'dryRun': (boolean);
  /**
   * As in AdvanceKeyRequest.
   */
  'confirmed': (boolean);
}
