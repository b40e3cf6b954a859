package io.leafmint;

import java.time.Duration;
import java.util.Optional;

/** One thing that happened to a source, for metrics and logs. */
public final class ClientEvent {
  /** What happened. */
  public enum Type {
    /** A server gave a lease. */
    LEASE,
    /** A call found no stock, and has now ended, with an error if it failed. */
    WAIT,
    /** One try on one server failed. Callers notice only if the other servers fail too. */
    FAILURE
  }

  private final Tally source;
  private final Type type;
  private final String address;
  private final long count;
  private final Duration took;
  private final LeafmintException error;

  ClientEvent(Tally source, Type type, String address, long count, long tookNanos, LeafmintException error) {
    this.source = source;
    this.type = type;
    this.address = address;
    this.count = count;
    this.took = Duration.ofNanos(tookNanos);
    this.error = error;
  }

  /** Returns what happened. */
  public Type type() {
    return type;
  }

  /** Returns "segment" or "snowflake". */
  public String mode() {
    return source.mode;
  }

  /** Returns the key, which is empty for Snowflake IDs. */
  public String key() {
    return source.key;
  }

  /** Returns the server of a lease or a failure. It is empty for a wait. */
  public String address() {
    return address;
  }

  /** Returns how many IDs a lease held. */
  public long count() {
    return count;
  }

  /** Returns how long a lease or a wait took. */
  public Duration took() {
    return took;
  }

  /** Returns why a try or a wait failed. */
  public Optional<LeafmintException> error() {
    return Optional.ofNullable(error);
  }
}
