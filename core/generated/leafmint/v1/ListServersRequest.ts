// Original file: proto/leafmint/v1/admin.proto


export interface ListServersRequest {
}

export interface ListServersRequest__Output {
}
