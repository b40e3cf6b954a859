// Original file: proto/leafmint/v1/ids.proto

/**
 * The scheme that an ID is drawn from.
 */
export const Mode = {
  /**
   * The same as MODE_SEGMENT.
   */
  MODE_UNSPECIFIED: 0,
  /**
   * The next values of the counter that `appkey` names. IDs are unique within that key.
   */
  MODE_SEGMENT: 1,
  /**
   * Time, worker and sequence. `appkey` is ignored, and IDs are unique across all callers.
   */
  MODE_SNOWFLAKE: 2,
} as const;

/**
 * The scheme that an ID is drawn from.
 */
export type Mode =
  /**
   * The same as MODE_SEGMENT.
   */
  | 'MODE_UNSPECIFIED'
  | 0
  /**
   * The next values of the counter that `appkey` names. IDs are unique within that key.
   */
  | 'MODE_SEGMENT'
  | 1
  /**
   * Time, worker and sequence. `appkey` is ignored, and IDs are unique across all callers.
   */
  | 'MODE_SNOWFLAKE'
  | 2

/**
 * The scheme that an ID is drawn from.
 */
export type Mode__Output = typeof Mode[keyof typeof Mode]
