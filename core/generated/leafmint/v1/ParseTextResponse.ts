// Original file: proto/leafmint/v1/ids.proto

import type { Long } from '@grpc/proto-loader';

export interface ParseTextResponse {
  /**
   * The number behind the text, as the numeric calls give it.
   */
  'id'?: (number | string | Long);
  /**
   * The text as the key writes it.
   */
  'text'?: (string);
  /**
   * As in 2027-01-04, 2027-01 or 2027. Empty if the format has no date.
   */
  'date'?: (string);
  'sequence'?: (number | string | Long);
  /**
   * Only for a regional key.
   */
  'region'?: (number);
  '_region'?: "region";
}

export interface ParseTextResponse__Output {
  /**
   * The number behind the text, as the numeric calls give it.
   */
  'id': (string);
  /**
   * The text as the key writes it.
   */
  'text': (string);
  /**
   * As in 2027-01-04, 2027-01 or 2027. Empty if the format has no date.
   */
  'date': (string);
  'sequence': (string);
  /**
   * Only for a regional key.
   */
  'region'?: (number);
}
