/** Why a call failed. The names are those of gRPC's statuses. */
export type ErrorCode =
  | 'ALREADY_EXISTS'
  | 'CANCELLED'
  | 'DEADLINE_EXCEEDED'
  | 'FAILED_PRECONDITION'
  | 'INTERNAL'
  | 'INVALID_ARGUMENT'
  | 'NOT_FOUND'
  | 'OUT_OF_RANGE'
  | 'PERMISSION_DENIED'
  | 'RESOURCE_EXHAUSTED'
  | 'UNAUTHENTICATED'
  | 'UNAVAILABLE';

/** Every failure that Leafmint reports. The message is safe to show: it holds no secret. */
export class LeafmintError extends Error {
  override readonly name = 'LeafmintError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: { cause?: unknown },
  ) {
    super(message, options);
  }

  /** Whether the same call may succeed later with nobody stepping in. */
  get retryable(): boolean {
    return this.code === 'UNAVAILABLE' || this.code === 'RESOURCE_EXHAUSTED' || this.code === 'DEADLINE_EXCEEDED';
  }

  /** Any other error is a bug, and its message is kept from callers. */
  static from(error: unknown): LeafmintError {
    return error instanceof LeafmintError ? error : new LeafmintError('INTERNAL', 'internal error', { cause: error });
  }
}
