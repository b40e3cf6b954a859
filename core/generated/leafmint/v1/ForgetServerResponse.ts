// Original file: proto/leafmint/v1/admin.proto


export interface ForgetServerResponse {
}

export interface ForgetServerResponse__Output {
}
