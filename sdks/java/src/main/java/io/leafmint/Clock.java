package io.leafmint;

/** Monotonic time in nanoseconds. It starts near 0, so moments can be compared as plain numbers. */
final class Clock {
  static final long MILLISECOND = 1_000_000;
  static final long SECOND = 1_000 * MILLISECOND;

  /** Both a length of time and a moment that never comes. */
  static final long FOREVER = Long.MAX_VALUE;

  private static final long EPOCH = System.nanoTime();

  private Clock() {}

  static long now() {
    return System.nanoTime() - EPOCH;
  }

  static long after(long moment, long length) {
    return moment + Math.min(length, FOREVER - moment);
  }
}
