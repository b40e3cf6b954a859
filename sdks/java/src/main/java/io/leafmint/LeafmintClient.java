package io.leafmint;

import static java.util.stream.Collectors.toList;

import io.grpc.Status.Code;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A client of one Leafmint service. Make one for the process and keep it: it holds the stock. Any number of threads may
 * share it, and its own threads do not keep the JVM alive.
 *
 * <pre>{@code
 * try (LeafmintClient client = LeafmintClient.builder("127.0.0.1:7410").build()) {
 *   long id = client.segment("order").next();
 * }
 * }</pre>
 */
public class LeafmintClient implements AutoCloseable {
  static final String SEGMENT = "segment";
  static final String SNOWFLAKE = "snowflake";
  private static final int MAX_KEYS = 1_000_000;

  private final Function<IdSource, Supply> newSupply;
  private final Consumer<ClientEvent> listener;
  private final Runnable disconnect;
  private final Map<String, IdSource> segments = new ConcurrentHashMap<>();
  private final Map<String, IdSource> snowflakes = new ConcurrentHashMap<>();
  private boolean closed;

  LeafmintClient(Function<IdSource, Supply> newSupply, Consumer<ClientEvent> listener, Runnable disconnect) {
    this.newSupply = newSupply;
    this.listener = listener;
    this.disconnect = disconnect;
  }

  /** Begins a client of 1 to 1,000 servers, each as host:port. They share their stores, or are regions. */
  public static ClientBuilder builder(String... addresses) {
    return builder(List.of(addresses));
  }

  /** Begins a client of these servers. */
  public static ClientBuilder builder(Collection<String> addresses) {
    return new ClientBuilder(addresses);
  }

  /** Returns the source of a key's IDs. The same key gives the same source, which leases nothing until it is asked. */
  public IdSource segment(String key) {
    IdSource known = segments.get(key);
    return known != null ? known : add(segments, SEGMENT, key);
  }

  /** Returns the source of Snowflake IDs. */
  public IdSource snowflake() {
    IdSource known = snowflakes.get("");
    return known != null ? known : add(snowflakes, SNOWFLAKE, "");
  }

  /** Returns the figures of every source, for metrics. */
  public List<SourceStats> stats() {
    return sources().map(IdSource::stats).collect(toList());
  }

  /**
   * Drops all stock and any lease under way, and ends all warming. Nothing is leased until a source is asked again.
   * Call it just before a snapshot of the process, whose copies would otherwise give out the same IDs.
   */
  public void dropStock() {
    sources().forEach(source -> source.supply.drop());
  }

  /** Drops the stock and the connections. Waiting and later calls fail with CANCELLED. */
  @Override
  public synchronized void close() {
    closed = true;
    LeafmintException cause = LeafmintException.closed();
    sources().forEach(source -> source.supply.close(cause));
    disconnect.run();
  }

  private Stream<IdSource> sources() {
    return Stream.concat(segments.values().stream(), snowflakes.values().stream());
  }

  private synchronized IdSource add(Map<String, IdSource> sources, String mode, String key) {
    if (sources.size() >= MAX_KEYS) {
      throw new LeafmintException(Code.RESOURCE_EXHAUSTED, "one client serves at most " + MAX_KEYS + " keys");
    }
    return sources.computeIfAbsent(key, absent -> {
      IdSource source = new IdSource(new Tally(mode, key, listener), newSupply);
      if (closed) {
        source.supply.close(LeafmintException.closed());
      }
      return source;
    });
  }
}
