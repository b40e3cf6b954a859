// Original file: proto/leafmint/v1/admin.proto


export interface KeyOutcome {
  'appkey'?: (string);
  /**
   * create, update, keep or refuse.
   */
  'action'?: (string);
  /**
   * Each change in words, or the reason for a refusal.
   */
  'details'?: (string)[];
}

export interface KeyOutcome__Output {
  'appkey': (string);
  /**
   * create, update, keep or refuse.
   */
  'action': (string);
  /**
   * Each change in words, or the reason for a refusal.
   */
  'details': (string)[];
}
