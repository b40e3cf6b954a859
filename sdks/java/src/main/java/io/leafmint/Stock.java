package io.leafmint;

import io.grpc.Status.Code;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * The double buffer of one source, with the calls that wait for it. One lease at a time is under way.
 *
 * <p>An ID enters when its lease has returned. It leaves under the lock, either to one call or into the source's hand.
 */
final class Stock implements Supply {
  private static final int SMALLEST_LEASE = 32;
  private static final int MAX_WAITERS = 1_000_000;

  /** A hand counts as used once it is dealt, so it is kept small enough not to blur the rate. */
  private static final int HANDS_PER_LEASE = 32;

  /** A warm source replaces perishable IDs this long before they go stale. */
  private static final long RENEWAL_LEAD = 500 * Clock.MILLISECOND;

  /** IDs that may be kept for less than this would go stale while a large call gathered them on the shelf. */
  private static final long LONGEST_GATHERING = 60 * Clock.SECOND;

  private final IdSource source;
  private final Leases leases;
  private final Duration defaultTimeout;
  private final ScheduledExecutorService scheduler;

  private final Lock lock = new ReentrantLock();
  private final Shelf shelf = new Shelf();
  private final Set<Waiter> waiters = new LinkedHashSet<>();
  private final Demand demand = new Demand();
  private final Backoff backoff = new Backoff();

  /** The size of the latest lease, and below how long it could be kept. */
  private long leaseSize;

  private long keep = Clock.FOREVER;
  private boolean strict;
  private int warmLevel;
  private boolean leasing;

  /** The lease under way was asked for before the stock was dropped. */
  private boolean spoiled;

  private Future<?> timer;
  private LeafmintException closedWith;

  Stock(IdSource source, Leases leases, Duration defaultTimeout, ScheduledExecutorService scheduler) {
    this.source = source;
    this.leases = leases;
    this.defaultTimeout = defaultTimeout;
    this.scheduler = scheduler;
  }

  @Override
  public List<Run> take(int count, Duration timeout) {
    List<Run> ready = locked(() -> draw(count, false));
    if (ready != null) {
      return ready;
    }
    long began = Clock.now();
    LeafmintException failure = null;
    try {
      // A lease may have come while the lock was free.
      return locked(() -> {
        List<Run> runs = draw(count, false);
        return runs != null ? runs : await(new Waiter(count, 0, lock.newCondition()), timeout);
      });
    } catch (LeafmintException thrown) {
      failure = thrown;
      throw thrown;
    } finally {
      source.tally.waited(began, failure);
    }
  }

  @Override
  public Run tryTake() {
    List<Run> runs = locked(() -> draw(1, true));
    return runs == null ? null : runs.get(0);
  }

  @Override
  public LeafmintException whyEmpty() {
    return locked(() -> {
      if (closedWith == null && strict) {
        return unstockable();
      }
      LeafmintException cause = closedWith != null ? closedWith : backoff.failure;
      String advice = "no ID is in stock; warm the source to the largest burst that it must serve";
      return cause != null ? cause.copy() : new LeafmintException(Code.UNAVAILABLE, advice);
    });
  }

  @Override
  public void warm(int level, Duration timeout) {
    runLocked(() -> {
      if (strict) {
        throw whyEmpty();
      }
      warmLevel = level;
      tidy();
      if (shelf.size() < level) {
        await(new Waiter(0, level, lock.newCondition()), timeout);
      }
      refill(false);
    });
  }

  @Override
  public long size() {
    return locked(() -> {
      tidy();
      return shelf.size();
    });
  }

  @Override
  public void drop() {
    runLocked(() -> {
      tidy();
      shelf.clear();
      demand.reset();
      waiters.forEach(Waiter::forgetRuns);
      leaseSize = 0;
      warmLevel = 0;
      spoiled = true;
    });
  }

  @Override
  public void close(LeafmintException cause) {
    runLocked(() -> {
      closedWith = cause;
      drop();
      rejectAll(cause);
    });
  }

  private <T> T locked(Supplier<T> action) {
    lock.lock();
    try {
      return action.get();
    } finally {
      lock.unlock();
    }
  }

  private void runLocked(Runnable action) {
    locked(() -> {
      action.run();
      return null;
    });
  }

  // Every method from here on needs the lock.

  /** Returns null if there are too few. A caller that goes on to wait then asks for a lease as a waiter. */
  private List<Run> draw(int count, boolean impatient) {
    // Another caller may just have dealt a hand. Taking it back would send all the others here again.
    int index = count == 1 ? (int) source.hand.claim() : -1;
    if (index >= 0) {
      return List.of(source.hand.slice(index, index + 1));
    }
    tidy();
    List<Run> runs = shelf.size() < count ? null : remove(count);
    if (count == 1 && shelf.size() > 0) {
      source.hand = new Hand(shelf.cut(1 + leaseSize / HANDS_PER_LEASE));
      demand.add(source.hand.count);
    }
    if (runs != null || impatient) {
      refill(true);
    }
    return runs;
  }

  /** Leaves all usable IDs on the shelf, in order, and no others. */
  private void tidy() {
    putBack(source.hand.seal());
    shelf.dropStale();
  }

  private void putBack(Run run) {
    if (run.count > 0) {
      shelf.putBack(run);
      demand.add(-run.count);
    }
  }

  private List<Run> remove(long count) {
    List<Run> runs = new ArrayList<>(1);
    for (long end = shelf.size() - count; shelf.size() > end; ) {
      runs.add(shelf.cut(shelf.size() - end));
    }
    demand.add(count);
    return runs;
  }

  private List<Run> await(Waiter waiter, Duration timeout) {
    if (closedWith != null || backoff.refuses()) {
      throw (closedWith != null ? closedWith : backoff.failure).copy();
    }
    if (waiters.size() >= MAX_WAITERS) {
      throw new LeafmintException(Code.RESOURCE_EXHAUSTED, MAX_WAITERS + " calls are already waiting for IDs");
    }
    // The client's timeout is for an outage, so it starts again while a large call makes progress.
    Duration limit = timeout == null ? defaultTimeout : timeout;
    waiters.add(waiter);
    try {
      refill(false);
      if (waiter.await(limit, timeout == null)) {
        return waiter.runs;
      }
    } finally {
      if (waiters.remove(waiter)) {
        takeBack(waiter);
      }
    }
    throw backoff.failure != null
        ? backoff.failure.copy()
        : new LeafmintException(Code.DEADLINE_EXCEEDED, "no ID came within " + limit.toMillis() + " ms");
  }

  /**
   * Asks for a lease if one is needed, or sets the timer for when one will be. After a caller drew, it also does so
   * once a tenth of the latest lease is used.
   */
  private void refill(boolean drew) {
    if (leasing || closedWith != null) {
      return;
    }
    backoff.forgetIfOutdated();
    long now = Clock.now();
    long dueAt = waiters.isEmpty() ? renewalTime() : 0;
    boolean low = drew && !strict && shelf.size() <= leaseSize - leaseSize / 10;
    if (now >= backoff.retryAt && (low || now >= dueAt)) {
      ask();
    } else if (dueAt != Clock.FOREVER) {
      wakeAfter(Math.max(dueAt, backoff.retryAt) - now);
    }
  }

  private long renewalTime() {
    long until = warmLevel == 0 || strict ? Clock.FOREVER : shelf.lastsUntil(warmLevel);
    return until == Clock.FOREVER ? until : until - Math.min(RENEWAL_LEAD, keep / 2);
  }

  private void wakeAfter(long delay) {
    if (timer != null) {
      timer.cancel(false);
    }
    Runnable wake = () -> {
      tidy();
      refill(false);
    };
    timer = scheduler.schedule(() -> runLocked(wake), delay, TimeUnit.NANOSECONDS);
  }

  private void ask() {
    leasing = true;
    spoiled = false;
    boolean immediate = strict;
    long count = Math.min(Math.max(wanted(), 1), IdSource.MAX_COUNT);
    long askedAt = Clock.now();
    waiters.forEach(waiter -> waiter.early = true);
    // Another thread makes the call, so that it has neither this lock nor the caller's gRPC context.
    scheduler.execute(() ->
        leases.lease(count, immediate, this).whenComplete((lease, thrown) -> runLocked(() -> {
          leasing = false;
          if (thrown != null) {
            fail(LeafmintException.from(thrown));
          } else if (!spoiled) {
            receive(lease, askedAt);
          }
          refill(false);
        })));
  }

  private long wanted() {
    long missing = waiters.stream().mapToLong(waiter -> waiter.missing).sum();
    if (strict) {
      return missing;
    }
    // A lease that fails may still use up its IDs, so after a failure none are asked for ahead.
    long ahead = backoff.failure == null ? demand.ahead(keep) : 0;
    return Math.max(Math.max(0, missing - shelf.size()) + ahead, Math.max(SMALLEST_LEASE, warmLevel));
  }

  private void receive(Lease lease, long askedAt) {
    tidy();
    backoff.reset();
    keep = lease.keep;
    strict = lease.strict;
    leaseSize = lease.count();
    lease.runs.forEach(run -> shelf.add(run.until(Clock.after(askedAt, keep))));
    waiters.removeIf(this::serve);
    shelf.dropStale();
  }

  /** Returns whether the wait is over. */
  private boolean serve(Waiter waiter) {
    if (!waiter.early) {
      shelf.dropStale();
    }
    if (waiter.level > 0 && strict) {
      waiter.settle(unstockable());
      return true;
    }
    // A call that cannot be served yet gets half of a lease, so that it and the smaller calls both make progress.
    long share = shelf.size() >= waiter.missing || keep < LONGEST_GATHERING ? waiter.missing : leaseSize / 2;
    waiter.give(remove(Math.min(share, shelf.size())));
    boolean over = waiter.level > 0 ? shelf.lastsUntil(waiter.level) > Clock.now() : waiter.missing == 0;
    if (over) {
      waiter.settle(null);
    }
    return over;
  }

  private void fail(LeafmintException cause) {
    backoff.fail(cause);
    if (!cause.isRetryable()) {
      rejectAll(cause);
    }
  }

  private void rejectAll(LeafmintException cause) {
    for (Waiter waiter : waiters) {
      takeBack(waiter);
      waiter.settle(cause);
    }
    waiters.clear();
  }

  /** A call that fails takes no IDs. */
  private void takeBack(Waiter waiter) {
    tidy();
    Collections.reverse(waiter.runs);
    waiter.runs.forEach(this::putBack);
  }

  private static LeafmintException unstockable() {
    return new LeafmintException(Code.FAILED_PRECONDITION, "a strict key's IDs cannot be kept in stock");
  }
}
