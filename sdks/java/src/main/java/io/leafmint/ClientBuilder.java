package io.leafmint;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Metadata;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The options of a {@link LeafmintClient}. All but the addresses have a default. */
public final class ClientBuilder {
  private static final int MAX_ADDRESSES = 1_000;

  private final List<String> addresses;
  private Set<String> fleets = Set.of();
  private String bearer;
  private ChannelCredentials credentials = InsecureChannelCredentials.create();
  private String serverName;
  private Duration timeout = Duration.ofSeconds(10);
  private Consumer<ClientEvent> listener = event -> {};

  ClientBuilder(Collection<String> addresses) {
    if (addresses.isEmpty() || addresses.size() > MAX_ADDRESSES) {
      throw LeafmintException.invalid("give 1 to " + MAX_ADDRESSES + " addresses, such as 127.0.0.1:7410");
    }
    this.addresses = addresses.stream().map(Server::parseAddress).distinct().collect(toList());
  }

  /** Sets the ID that {@code leafmint init} printed, or one for each region. No other fleet's server is used. */
  public ClientBuilder fleet(String... ids) {
    fleets = Stream.of(String.join(",", ids).split(",", -1))
        .map(id -> id.strip().toLowerCase(Locale.ROOT))
        .collect(toSet());
    if (fleets.contains("")) {
      throw LeafmintException.invalid("a fleet is the ID that `leafmint init` printed, and cannot be empty");
    }
    return this;
  }

  /** Sets a bearer token to send with every call. Null sends none. */
  public ClientBuilder token(String token) {
    if (token != null && !token.strip().matches("[!-~]+")) {
      throw LeafmintException.invalid("a token is printable ASCII with no spaces");
    }
    bearer = token == null ? null : "Bearer " + token.strip();
    return this;
  }

  /** Turns TLS on, with credentials from {@link io.grpc.TlsChannelCredentials}. */
  public ClientBuilder tls(ChannelCredentials tls) {
    credentials = Objects.requireNonNull(tls, "tls");
    return this;
  }

  /** Sets the name in the servers' certificates, when that is not each address's host. */
  public ClientBuilder serverName(String name) {
    serverName = name;
    return this;
  }

  /** Sets how long a call waits when it has no timeout of its own. It is 10 s by default. */
  public ClientBuilder timeout(Duration length) {
    if (length.isNegative()) {
      throw LeafmintException.invalid("the timeout must not be negative (got " + length + ")");
    }
    timeout = length;
    return this;
  }

  /** Sets who is told of each lease, wait and failure. It is called from many threads, and should return quickly. */
  public ClientBuilder onEvent(Consumer<ClientEvent> onEvent) {
    listener = Objects.requireNonNull(onEvent, "onEvent");
    return this;
  }

  /** Makes the client. It does not wait for any server. */
  public LeafmintClient build() {
    Metadata headers = new Metadata();
    if (bearer != null) {
      headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), bearer);
    }
    Servers servers = new Servers(
        addresses.stream().map(address -> new Server(address, credentials, serverName, headers)).collect(toList()),
        fleets);
    ScheduledThreadPoolExecutor scheduler = new ScheduledThreadPoolExecutor(1, task -> {
      Thread thread = new Thread(task, "leafmint");
      thread.setDaemon(true);
      return thread;
    });
    scheduler.setRemoveOnCancelPolicy(true);
    Map<String, Origins> byMode = Map.of(
        LeafmintClient.SEGMENT, new Origins("segment IDs"), LeafmintClient.SNOWFLAKE, new Origins("snowflake IDs"));
    Duration limit = timeout;
    return new LeafmintClient(
        source -> new Stock(source, new Leases(servers, byMode.get(source.tally.mode), source.tally), limit, scheduler),
        listener,
        () -> {
          scheduler.shutdownNow();
          servers.close();
        });
  }
}
