// Original file: proto/leafmint/v1/admin.proto


/**
 * Who changed a key, and how.
 */
export interface KeyChange {
  /**
   * In ISO 8601.
   */
  'at'?: (string);
  /**
   * A token's name; or for a command that opens the stores itself, a user.
   */
  'who'?: (string);
  /**
   * The caller's address, or that command's host.
   */
  'from'?: (string);
  /**
   * create or update.
   */
  'action'?: (string);
  /**
   * The values that differ, by name. Both are empty for a creation.
   */
  'before'?: ({[key: string]: string});
  'after'?: ({[key: string]: string});
  /**
   * The key has changed since in a way that names nobody: an edit by hand, a halt or a restore.
   */
  'superseded'?: (boolean);
}

/**
 * Who changed a key, and how.
 */
export interface KeyChange__Output {
  /**
   * In ISO 8601.
   */
  'at': (string);
  /**
   * A token's name; or for a command that opens the stores itself, a user.
   */
  'who': (string);
  /**
   * The caller's address, or that command's host.
   */
  'from': (string);
  /**
   * create or update.
   */
  'action': (string);
  /**
   * The values that differ, by name. Both are empty for a creation.
   */
  'before': ({[key: string]: string});
  'after': ({[key: string]: string});
  /**
   * The key has changed since in a way that names nobody: an edit by hand, a halt or a restore.
   */
  'superseded': (boolean);
}
