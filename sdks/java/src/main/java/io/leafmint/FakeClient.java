package io.leafmint;

import io.grpc.Status.Code;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/** A client for unit tests, with no server. Every key exists and counts up in memory, so two fakes repeat IDs. */
public final class FakeClient extends LeafmintClient {
  /** Too large for a double, as real Snowflake IDs are, so that code which rounds them fails its tests. */
  private static final long FIRST_SNOWFLAKE_ID = (1L << 60) + 1;

  private final AtomicReference<Code> failure;

  /** Makes a fake whose keys all start at 1. */
  public FakeClient() {
    this(new AtomicReference<>(Code.OK));
  }

  private FakeClient(AtomicReference<Code> failure) {
    super(
        source -> new Counter(source.tally.mode.equals(SNOWFLAKE) ? FIRST_SNOWFLAKE_ID : 1, failure),
        event -> {},
        () -> {});
    this.failure = failure;
  }

  /** Sets a key's next ID, and unless it is null what stands in for a formatted key's template. */
  public FakeClient key(String key, long start, LongFunction<String> format) {
    ((Counter) segment(key).supply).define(start, format);
    return this;
  }

  /** Makes every draw fail with this code, until it is called with OK. */
  public void failWith(Code code) {
    failure.set(code);
  }

  /** Makes each ID as it is drawn, so it has no stock. */
  private static final class Counter implements Supply {
    private final AtomicReference<Code> failure;
    private long last;
    private LongFunction<String> format;
    private LeafmintException closedWith;

    Counter(long start, AtomicReference<Code> failure) {
      this.failure = failure;
      define(start, null);
    }

    synchronized void define(long start, LongFunction<String> template) {
      last = start - 1;
      format = template;
    }

    @Override
    public synchronized List<Run> take(int count, Duration timeout) {
      warm(count, timeout);
      long[] ids = LongStream.rangeClosed(last + 1, last + count).toArray();
      String[] texts = format == null ? null : LongStream.of(ids).mapToObj(format).toArray(String[]::new);
      last += count;
      return List.of(new Run(0, count, ids, texts, Clock.FOREVER));
    }

    @Override
    public synchronized Run tryTake() {
      return has(1) ? take(1, null).get(0) : null;
    }

    @Override
    public synchronized LeafmintException whyEmpty() {
      if (closedWith != null) {
        return closedWith.copy();
      }
      Code code = failure.get();
      return code == Code.OK
          ? new LeafmintException(Code.OUT_OF_RANGE, "the key has too few IDs left")
          : new LeafmintException(code, "the fake client was told to fail with " + code);
    }

    @Override
    public synchronized void warm(int level, Duration timeout) {
      if (!has(level)) {
        throw whyEmpty();
      }
    }

    @Override
    public long size() {
      return 0;
    }

    @Override
    public void drop() {}

    @Override
    public synchronized void close(LeafmintException cause) {
      closedWith = cause;
    }

    private boolean has(int count) {
      return closedWith == null && failure.get() == Code.OK && count <= Long.MAX_VALUE - last;
    }
  }
}
