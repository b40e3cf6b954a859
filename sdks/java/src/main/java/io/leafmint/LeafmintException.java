package io.leafmint;

import io.grpc.Status.Code;
import java.util.concurrent.CompletionException;

/** Every failure that the client reports. Its message is one line, and holds no secret. */
public final class LeafmintException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Code code;

  LeafmintException(Code code, String message) {
    this(code, message, null);
  }

  LeafmintException(Code code, String message, Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  static LeafmintException closed() {
    return new LeafmintException(Code.CANCELLED, "the client is closed");
  }

  static LeafmintException invalid(String message) {
    return new LeafmintException(Code.INVALID_ARGUMENT, message);
  }

  /** Unwraps what a future failed with. Anything but a LeafmintException is a bug. */
  static LeafmintException from(Throwable thrown) {
    Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
    return cause instanceof LeafmintException
        ? (LeafmintException) cause
        : new LeafmintException(Code.INTERNAL, "internal error: " + cause, cause);
  }

  /** Returns why the call failed. */
  public Code getCode() {
    return code;
  }

  /** Returns whether the same call may succeed later with nobody stepping in. */
  public boolean isRetryable() {
    return code == Code.UNAVAILABLE || code == Code.RESOURCE_EXHAUSTED || code == Code.DEADLINE_EXCEEDED;
  }

  /** Many callers may share one failure, and each gets a copy with its own stack trace. */
  LeafmintException copy() {
    return new LeafmintException(code, getMessage(), getCause());
  }
}
