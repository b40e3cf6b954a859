package io.leafmint;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * The IDs of one key, or Snowflake IDs. Any number of threads may share it.
 *
 * <p>A call waits only when the stock is empty, for its own timeout or else the client's. It fails with a {@link
 * LeafmintException}. If it is interrupted, the code is CANCELLED and the thread stays interrupted.
 */
public final class IdSource implements LongSupplier {
  static final int MAX_COUNT = 100_000_000;

  /** Strings take many times the room of numbers, and have to fit in the heap. */
  private static final int MAX_STRINGS = 10_000_000;

  final Tally tally;
  final Supply supply;
  volatile Hand hand = new Hand(new Run(0, 0, null, null, 0));

  IdSource(Tally tally, Function<IdSource, Supply> newSupply) {
    this.tally = tally;
    supply = newSupply.apply(this);
  }

  /** Returns an ID. */
  public long next() {
    return next(null);
  }

  /** Returns an ID within the timeout. */
  public long next(Duration timeout) {
    Hand dealt = hand;
    long index = dealt.claim();
    return index >= 0 ? dealt.id(index) : supply.take(1, timeout).get(0).id(0);
  }

  @Override
  public long getAsLong() {
    return next();
  }

  /** Returns an ID as text: a formatted key's format, and for any other the decimal. */
  public String nextString() {
    return nextString(null);
  }

  /** Returns an ID as text within the timeout. */
  public String nextString(Duration timeout) {
    Hand dealt = hand;
    long index = dealt.claim();
    return index >= 0 ? dealt.text(index) : supply.take(1, timeout).get(0).text(0);
  }

  /** Returns an ID if one is in stock. It never waits, and a strict key has no stock. */
  public OptionalLong tryNext() {
    Hand dealt = hand;
    long index = dealt.claim();
    if (index >= 0) {
      return OptionalLong.of(dealt.id(index));
    }
    Run run = supply.tryTake();
    return run == null ? OptionalLong.empty() : OptionalLong.of(run.id(0));
  }

  /** Returns an ID from stock, and throws rather than wait. Call {@link #warm(int)} first. */
  public long nextNow() {
    return tryNext().orElseThrow(supply::whyEmpty);
  }

  /** Returns an ID from stock as text, and throws rather than wait. */
  public String nextStringNow() {
    Run run = supply.tryTake();
    if (run == null) {
      throw supply.whyEmpty();
    }
    return run.text(0);
  }

  /** Returns exactly {@code count} IDs, from 1 to 100,000,000. */
  public long[] take(int count) {
    return take(count, null);
  }

  /** Returns exactly {@code count} IDs within the timeout. */
  public long[] take(int count, Duration timeout) {
    List<Run> runs = supply.take(checked(count, MAX_COUNT), timeout);
    long[] ids = new long[count];
    int filled = 0;
    for (Run run : runs) {
      for (int index = 0; index < run.count; index++) {
        ids[filled++] = run.id(index);
      }
    }
    return ids;
  }

  /** Returns exactly {@code count} IDs as text, from 1 to 10,000,000. */
  public List<String> takeStrings(int count) {
    return takeStrings(count, null);
  }

  /** Returns exactly {@code count} IDs as text within the timeout. */
  public List<String> takeStrings(int count, Duration timeout) {
    List<String> texts = new ArrayList<>(checked(count, MAX_STRINGS));
    for (Run run : supply.take(count, timeout)) {
      for (int index = 0; index < run.count; index++) {
        texts.add(run.text(index));
      }
    }
    return texts;
  }

  /** Waits until {@code least} IDs are in stock, and from then on keeps that many, replacing any that go stale. */
  public IdSource warm(int least) {
    return warm(least, null);
  }

  /** Warms the source within the timeout. */
  public IdSource warm(int least, Duration timeout) {
    supply.warm(checked(least, MAX_COUNT), timeout);
    return this;
  }

  /** Returns this source's figures, for metrics. */
  public SourceStats stats() {
    return new SourceStats(tally, supply.size());
  }

  private static int checked(int count, int most) {
    if (count < 1 || count > most) {
      throw LeafmintException.invalid("count must be from 1 to " + most + " (got " + count + ")");
    }
    return count;
  }
}
