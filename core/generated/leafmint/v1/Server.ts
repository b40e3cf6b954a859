// Original file: proto/leafmint/v1/admin.proto


/**
 * A server, as it last described itself in the fleet's stores.
 */
export interface Server {
  /**
   * Its host name and gRPC port.
   */
  'name'?: (string);
  /**
   * well, unwell, starting, draining or vanished; or unknown, while the server that answered has lost a store.
   */
  'state'?: (string);
  'version'?: (string);
  /**
   * Its gRPC address.
   */
  'address'?: (string);
  /**
   * Its status page. Empty when HTTP is off.
   */
  'url'?: (string);
  /**
   * Why it is unwell.
   */
  'problems'?: (string)[];
  'uptimeSeconds'?: (number | string);
  /**
   * The time since it last wrote.
   */
  'silentSeconds'?: (number | string);
  /**
   * The IDs that it gives out, averaged over about a minute.
   */
  'idsPerSecond'?: (number | string);
  /**
   * It is the server that answered.
   */
  'current'?: (boolean);
}

/**
 * A server, as it last described itself in the fleet's stores.
 */
export interface Server__Output {
  /**
   * Its host name and gRPC port.
   */
  'name': (string);
  /**
   * well, unwell, starting, draining or vanished; or unknown, while the server that answered has lost a store.
   */
  'state': (string);
  'version': (string);
  /**
   * Its gRPC address.
   */
  'address': (string);
  /**
   * Its status page. Empty when HTTP is off.
   */
  'url': (string);
  /**
   * Why it is unwell.
   */
  'problems': (string)[];
  'uptimeSeconds': (number);
  /**
   * The time since it last wrote.
   */
  'silentSeconds': (number);
  /**
   * The IDs that it gives out, averaged over about a minute.
   */
  'idsPerSecond': (number);
  /**
   * It is the server that answered.
   */
  'current': (boolean);
}
