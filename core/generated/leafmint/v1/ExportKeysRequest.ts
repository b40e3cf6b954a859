// Original file: proto/leafmint/v1/admin.proto


export interface ExportKeysRequest {
  /**
   * Empty for the first page.
   */
  'pageToken'?: (string);
}

export interface ExportKeysRequest__Output {
  /**
   * Empty for the first page.
   */
  'pageToken': (string);
}
