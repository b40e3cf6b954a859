// Original file: proto/leafmint/v1/admin.proto


export interface GetKeyRequest {
  'appkey'?: (string);
}

export interface GetKeyRequest__Output {
  'appkey': (string);
}
