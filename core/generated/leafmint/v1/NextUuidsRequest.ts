// Original file: proto/leafmint/v1/ids.proto

import type { Long } from '@grpc/proto-loader';

export interface NextUuidsRequest {
  /**
   * The version as RFC 9562 numbers it: 1 to 7.
   */
  'version'?: (number);
  /**
   * 1 to 10,000; 0 means 1. Versions 3 and 5 take only 1, since a name has one UUID.
   */
  'count'?: (number | string | Long);
  /**
   * Versions 3 and 5: a UUID, or one of "dns", "url", "oid" and "x500".
   */
  'namespace'?: (string);
  /**
   * Versions 3 and 5: the name to hash, as UTF-8. Left unset, it is the empty name, which has one UUID like any other.
   */
  'name'?: (string);
  /**
   * Versions 1 and 6: put the server's MAC address in the node field. By default that field is random.
   */
  'realMac'?: (boolean);
  /**
   * Version 2: the DCE domain, one of "person", "group" and "org".
   */
  'domain'?: (string);
  /**
   * Version 2: the user, group or organisation number.
   */
  'localId'?: (number);
}

export interface NextUuidsRequest__Output {
  /**
   * The version as RFC 9562 numbers it: 1 to 7.
   */
  'version': (number);
  /**
   * 1 to 10,000; 0 means 1. Versions 3 and 5 take only 1, since a name has one UUID.
   */
  'count': (string);
  /**
   * Versions 3 and 5: a UUID, or one of "dns", "url", "oid" and "x500".
   */
  'namespace': (string);
  /**
   * Versions 3 and 5: the name to hash, as UTF-8. Left unset, it is the empty name, which has one UUID like any other.
   */
  'name': (string);
  /**
   * Versions 1 and 6: put the server's MAC address in the node field. By default that field is random.
   */
  'realMac': (boolean);
  /**
   * Version 2: the DCE domain, one of "person", "group" and "org".
   */
  'domain': (string);
  /**
   * Version 2: the user, group or organisation number.
   */
  'localId': (number);
}
