package io.leafmint;

import java.time.Duration;
import java.util.List;

/** What a source draws from: the servers, or in a user's unit test a counter. A null timeout is the client's. */
interface Supply {
  /** Returns exactly {@code count} IDs, and waits for them if it must. */
  List<Run> take(int count, Duration timeout);

  /** Returns one ID, or null if there is none in stock. */
  Run tryTake();

  /** Returns why there was none. */
  LeafmintException whyEmpty();

  void warm(int level, Duration timeout);

  long size();

  /** Forgets every ID that no call has returned yet, and the lease under way. It ends warming. */
  void drop();

  /** Drops the stock, and fails every waiting and later call. */
  void close(LeafmintException cause);
}
