package io.leafmint;

import java.util.concurrent.ThreadLocalRandom;

/** Remembers a run of failures, and spaces the retries further apart the longer it lasts. */
final class Backoff {
  private static final long FIRST_DELAY = 50 * Clock.MILLISECOND;
  private static final long LONGEST_DELAY = 2 * Clock.SECOND;

  /** A failure that nobody has retried for this long says nothing about the present. */
  private static final long FAILURE_LIFE = 10 * Clock.SECOND;

  LeafmintException failure;
  long retryAt;
  private long delay;

  void fail(LeafmintException cause) {
    failure = cause;
    delay = Math.min(LONGEST_DELAY, Math.max(FIRST_DELAY, 2 * delay));
    retryAt = Clock.now() + delay - ThreadLocalRandom.current().nextLong(delay / 2);
  }

  void reset() {
    failure = null;
    retryAt = 0;
    delay = 0;
  }

  void forgetIfOutdated() {
    if (failure != null && Clock.now() > retryAt + FAILURE_LIFE) {
      reset();
    }
  }

  /** Returns whether callers get the failure at once, because waiting for it to pass is no use. */
  boolean refuses() {
    return failure != null && !failure.isRetryable() && Clock.now() < retryAt;
  }
}
