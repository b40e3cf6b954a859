// Original file: proto/leafmint/v1/ids.proto


export interface ParseTextRequest {
  'appkey'?: (string);
  /**
   * Spaces and dashes do not count, nor does letter case outside base 62 and base 58.
   */
  'text'?: (string);
}

export interface ParseTextRequest__Output {
  'appkey': (string);
  /**
   * Spaces and dashes do not count, nor does letter case outside base 62 and base 58.
   */
  'text': (string);
}
