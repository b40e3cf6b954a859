// Original file: proto/leafmint/v1/ids.proto


/**
 * The stores behind a server. Servers that do not share them repeat each other's IDs, so a client must not mix
 * segment IDs of two `store_id`s, nor Snowflake IDs of two layouts, or of two `store_id`s in one datacenter.
 */
export interface Origin {
  /**
   * Opaque, and equal on all servers that share the store.
   */
  'storeId'?: (string);
  /**
   * The Snowflake layout. Empty for segment IDs.
   */
  'layout'?: (string);
  /**
   * The Snowflake datacenter. 0 for segment IDs.
   */
  'datacenter'?: (number);
}

/**
 * The stores behind a server. Servers that do not share them repeat each other's IDs, so a client must not mix
 * segment IDs of two `store_id`s, nor Snowflake IDs of two layouts, or of two `store_id`s in one datacenter.
 */
export interface Origin__Output {
  /**
   * Opaque, and equal on all servers that share the store.
   */
  'storeId': (string);
  /**
   * The Snowflake layout. Empty for segment IDs.
   */
  'layout': (string);
  /**
   * The Snowflake datacenter. 0 for segment IDs.
   */
  'datacenter': (number);
}
