// Original file: proto/leafmint/v1/admin.proto


export interface ListKeysRequest {
  /**
   * 1 to 1,000; 0 means 100.
   */
  'pageSize'?: (number);
  /**
   * The `next_page_token` of the page before, or empty for the first page.
   */
  'pageToken'?: (string);
}

export interface ListKeysRequest__Output {
  /**
   * 1 to 1,000; 0 means 100.
   */
  'pageSize': (number);
  /**
   * The `next_page_token` of the page before, or empty for the first page.
   */
  'pageToken': (string);
}
