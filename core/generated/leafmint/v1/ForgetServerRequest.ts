// Original file: proto/leafmint/v1/admin.proto


export interface ForgetServerRequest {
  'name'?: (string);
}

export interface ForgetServerRequest__Output {
  'name': (string);
}
