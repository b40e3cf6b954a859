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
  /**
   * The ID that `leafmint init` printed. A client that is told its fleet's ID takes nothing from any other.
   */
  'fleetId'?: (string);
  /**
   * Set only for a regional key. Its IDs from two `store_id`s may be mixed if this is equal and `region` differs.
   */
  'keyDefinition'?: (string);
  /**
   * The region whose share of a regional key this server issues.
   */
  'region'?: (number);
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
  /**
   * The ID that `leafmint init` printed. A client that is told its fleet's ID takes nothing from any other.
   */
  'fleetId': (string);
  /**
   * Set only for a regional key. Its IDs from two `store_id`s may be mixed if this is equal and `region` differs.
   */
  'keyDefinition': (string);
  /**
   * The region whose share of a regional key this server issues.
   */
  'region': (number);
}
