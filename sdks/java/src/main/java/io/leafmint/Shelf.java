package io.leafmint;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;

/** Holds runs, oldest first. */
final class Shelf {
  private Deque<Run> runs = new ArrayDeque<>(2);
  private long size;

  /** No run goes stale before this. */
  private long firstStaleAt = Clock.FOREVER;

  long size() {
    return size;
  }

  void add(Run run) {
    runs.addLast(run);
    size += run.count;
    firstStaleAt = Math.min(firstStaleAt, run.staleAt);
  }

  void putBack(Run run) {
    add(run);
    runs.addFirst(runs.removeLast());
  }

  /** Removes up to {@code most} IDs from the first run. */
  Run cut(long most) {
    Run first = runs.removeFirst();
    int count = (int) Math.min(most, first.count);
    if (count < first.count) {
      runs.addFirst(first.slice(count, first.count));
    }
    size -= count;
    return first.slice(0, count);
  }

  void dropStale() {
    if (firstStaleAt == Clock.FOREVER || Clock.now() < firstStaleAt) {
      return;
    }
    Deque<Run> before = runs;
    clear();
    long now = Clock.now();
    before.stream().filter(run -> now < run.staleAt).forEach(this::add);
  }

  void clear() {
    runs = new ArrayDeque<>(2);
    size = 0;
    firstStaleAt = Clock.FOREVER;
  }

  /** Returns the moment at which fewer than {@code count} IDs will be left, if none is taken. */
  long lastsUntil(long count) {
    if (count > size) {
      return 0;
    }
    Iterator<Run> newestFirst = runs.descendingIterator();
    Run run = newestFirst.next();
    for (long found = run.count; found < count; found += run.count) {
      run = newestFirst.next();
    }
    return run.staleAt;
  }
}
