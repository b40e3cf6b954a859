package io.leafmint;

import io.grpc.Status.Code;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;

/** A call that needs {@code missing} more IDs, or else a stock of {@code level}. Its stock's lock guards it. */
final class Waiter {
  final int level;
  final List<Run> runs = new ArrayList<>(1);
  int missing;

  /** It was waiting when the lease under way was asked for, so it may have that lease however old. */
  boolean early;

  private final Condition settled;
  private long servedAt = Clock.now();
  private boolean done;
  private LeafmintException failure;

  Waiter(int count, int level, Condition settled) {
    this.missing = count;
    this.level = level;
    this.settled = settled;
  }

  void give(List<Run> more) {
    for (Run run : more) {
      runs.add(run);
      missing -= run.count;
      servedAt = Clock.now();
    }
  }

  void forgetRuns() {
    runs.forEach(run -> missing += run.count);
    runs.clear();
  }

  /** Ends the wait, with a failure unless that is null. */
  void settle(LeafmintException cause) {
    done = true;
    failure = cause;
    settled.signal();
  }

  /** Returns false if the time runs out. A timeout that {@code restarts} does so whenever some IDs come. */
  boolean await(Duration timeout, boolean restarts) {
    long began = Clock.now();
    long length = TimeUnit.NANOSECONDS.convert(timeout);
    while (!done) {
      long left = length - (Clock.now() - (restarts ? servedAt : began));
      if (left <= 0) {
        return false;
      }
      try {
        settled.awaitNanos(left);
      } catch (InterruptedException interruption) {
        Thread.currentThread().interrupt();
        throw new LeafmintException(Code.CANCELLED, "the call was interrupted", interruption);
      }
    }
    if (failure != null) {
      throw failure.copy();
    }
    return true;
  }
}
