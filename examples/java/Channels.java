import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import io.grpc.EquivalentAddressGroup;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.NameResolver;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;

public final class Channels {
  private Channels() {}

  /** Returns a channel that balances and retries over servers given as host:port. */
  @SuppressWarnings("deprecation")
  public static ManagedChannel connect(List<String> addresses) throws IOException {
    ManagedChannelBuilder<?> builder = ManagedChannelBuilder.forTarget("dns:///" + addresses.get(0));
    if (addresses.size() > 1) {
      builder = ManagedChannelBuilder.forTarget("list:///").nameResolverFactory(new ServerList(addresses));
    }
    return builder.defaultServiceConfig(serviceConfig()).enableRetry().usePlaintext().build();
  }

  @SuppressWarnings("unchecked")
  private static Map<String, ?> serviceConfig() throws IOException {
    try (var json = new InputStreamReader(Channels.class.getResourceAsStream("/service-config.json"), UTF_8)) {
      return new Gson().fromJson(json, Map.class);
    }
  }

  /** gRPC for Java has no resolver for a fixed list. One DNS name for all the servers needs none of this. */
  private static final class ServerList extends NameResolver.Factory {
    private final List<EquivalentAddressGroup> servers;

    ServerList(List<String> addresses) {
      servers = addresses.stream()
          .map(address -> URI.create("//" + address))
          .map(uri -> new EquivalentAddressGroup(new InetSocketAddress(uri.getHost(), uri.getPort())))
          .toList();
    }

    @Override
    public String getDefaultScheme() {
      return "list";
    }

    @Override
    public NameResolver newNameResolver(URI target, NameResolver.Args args) {
      return new NameResolver() {
        @Override
        public void start(Listener2 listener) {
          listener.onResult(ResolutionResult.newBuilder().setAddresses(servers).build());
        }

        @Override
        public String getServiceAuthority() {
          return "leafmint";
        }

        @Override
        public void shutdown() {}
      };
    }
  }
}
