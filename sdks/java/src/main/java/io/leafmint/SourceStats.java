package io.leafmint;

/** One source's figures at one moment. All but the stock count up from the client's start. */
public final class SourceStats {
  private final Tally source;
  private final long stock;
  private final long leases;
  private final long leased;
  private final long waits;
  private final long failures;

  SourceStats(Tally source, long stock) {
    this.source = source;
    this.stock = stock;
    leases = source.leases.get();
    leased = source.leased.get();
    waits = source.waits.get();
    failures = source.failures.get();
  }

  /** Returns "segment" or "snowflake". */
  public String mode() {
    return source.mode;
  }

  /** Returns the key, which is empty for Snowflake IDs. */
  public String key() {
    return source.key;
  }

  /** Returns how many IDs can be drawn without a wait. */
  public long stock() {
    return stock;
  }

  /** Returns how many leases have come. */
  public long leases() {
    return leases;
  }

  /** Returns how many IDs those leases held. */
  public long leased() {
    return leased;
  }

  /** Returns how many calls found no stock and waited. */
  public long waits() {
    return waits;
  }

  /** Returns how many tries on a server failed. */
  public long failures() {
    return failures;
  }
}
