package io.leafmint;

/** Measures how fast IDs are used. */
final class Demand {
  /** A lease should last this long at the rate seen since the lease before. */
  private static final long COVER = 10 * Clock.SECOND;

  /** It looks ahead by at most this many times what was used, so that one burst does not pass for a rate. */
  private static final int MAX_GROWTH = 4;

  private long used;
  private long since = Clock.now();

  /** A negative count takes back IDs that turned out to be unused. */
  void add(long count) {
    used += count;
  }

  /** Returns the number of IDs to lease beyond those that callers wait for, and starts a new measurement. */
  long ahead(long keep) {
    double span = (double) Math.min(COVER, keep / 4) / Math.max(Clock.now() - since, Clock.MILLISECOND);
    long count = (long) Math.ceil(Math.max(used, 0) * Math.min(MAX_GROWTH, span));
    reset();
    return count;
  }

  void reset() {
    used = 0;
    since = Clock.now();
  }
}
