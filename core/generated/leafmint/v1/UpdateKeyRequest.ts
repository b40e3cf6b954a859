// Original file: proto/leafmint/v1/admin.proto

import type { Long } from '@grpc/proto-loader';

export interface UpdateKeyRequest {
  'appkey'?: (string);
  'maxIndex'?: (number | string | Long);
  'step'?: (number | string | Long);
  'maxStep'?: (number | string | Long);
  'description'?: (string);
  'disabled'?: (boolean);
  '_maxIndex'?: "maxIndex";
  '_step'?: "step";
  '_maxStep'?: "maxStep";
  '_description'?: "description";
  '_disabled'?: "disabled";
}

export interface UpdateKeyRequest__Output {
  'appkey': (string);
  'maxIndex'?: (string);
  'step'?: (string);
  'maxStep'?: (string);
  'description'?: (string);
  'disabled'?: (boolean);
}
