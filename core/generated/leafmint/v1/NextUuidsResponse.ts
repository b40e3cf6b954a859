// Original file: proto/leafmint/v1/ids.proto


export interface NextUuidsResponse {
  /**
   * In lower case, with hyphens.
   */
  'uuids'?: (string)[];
}

export interface NextUuidsResponse__Output {
  /**
   * In lower case, with hyphens.
   */
  'uuids': (string)[];
}
