package io.leafmint;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/** The run that callers count through with no lock. Each index goes to the one caller that adds it. */
final class Hand extends Run {
  private static final AtomicLongFieldUpdater<Hand> TAKEN = AtomicLongFieldUpdater.newUpdater(Hand.class, "taken");

  // These keep the counter out of the run's cache line, so that counting does not slow down the reading of the run.
  long pad1;
  long pad2;
  long pad3;
  long pad4;
  long pad5;
  long pad6;
  long pad7;
  private volatile long taken;

  Hand(Run run) {
    super(run.start, run.count, run.ids, run.texts, run.staleAt);
  }

  /** Returns the index of an ID that is now the caller's alone, or -1. */
  long claim() {
    long index = TAKEN.getAndIncrement(this);
    return index < count && (staleAt == Clock.FOREVER || Clock.now() < staleAt) ? index : -1;
  }

  /** Claims all that is left. */
  Run seal() {
    return slice((int) Math.min(TAKEN.getAndSet(this, count), count), count);
  }
}
