// Original file: proto/leafmint/v1/ids.proto


export interface NextTextsResponse {
  'texts'?: (string)[];
}

export interface NextTextsResponse__Output {
  'texts': (string)[];
}
