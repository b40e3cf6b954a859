package io.leafmint;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ChannelCredentials;
import io.grpc.ClientInterceptors;
import io.grpc.ConnectivityState;
import io.grpc.Grpc;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The channel to one address, and what is known of the server there. */
final class Server {
  /** One try on one server. A frozen server costs this long, once. */
  static final long ATTEMPT = 3 * Clock.SECOND;

  /** A lease of 100,000 long texts passes the usual 4 MB. */
  private static final int MAX_REPLY_BYTES = 64 << 20;

  private static final long LONGEST_HANDSHAKE = 10 * Clock.SECOND;
  private static final int DEFAULT_PORT = 7410;
  private static final Pattern HOST_PORT =
      Pattern.compile("(\\[[\\da-f:.]+]|[\\w.-]*[a-z._-][\\w.-]*)(?::(\\d{1,5}))?");
  private static final Set<Code> REFUSALS = EnumSet.of(Code.INVALID_ARGUMENT, Code.NOT_FOUND, Code.OUT_OF_RANGE,
      Code.FAILED_PRECONDITION, Code.RESOURCE_EXHAUSTED, Code.UNAUTHENTICATED, Code.PERMISSION_DENIED);

  final String address;

  /** As it last told us. Each region is a fleet of its own. */
  volatile String fleet = "";

  /** Set while the server is resting: it is asked last, until a probe after this time is answered. */
  volatile long probeAt;

  private final ManagedChannel channel;
  private final Channel withToken;
  private volatile long redialAt = Clock.FOREVER;

  Server(String address, ChannelCredentials credentials, String serverName, Metadata headers) {
    this.address = address;
    ManagedChannelBuilder<?> builder = Grpc.newChannelBuilder("dns:///" + address, credentials)
        .defaultLoadBalancingPolicy("round_robin")
        .disableServiceConfigLookUp()
        .maxInboundMessageSize(MAX_REPLY_BYTES)
        .keepAliveTime(10, TimeUnit.SECONDS)
        .keepAliveTimeout(5, TimeUnit.SECONDS);
    channel = (serverName == null ? builder : builder.overrideAuthority(serverName)).build();
    withToken = ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers));
  }

  /** Returns host:port in one spelling. */
  static String parseAddress(String text) {
    Matcher parts = HOST_PORT.matcher(text.strip().toLowerCase(Locale.ROOT));
    int port = !parts.matches() ? 0 : parts.group(2) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(2));
    if (port < 1 || port > 65_535) {
      String shown = text.replaceAll("[^/]*@", "…@");
      throw LeafmintException.invalid("an address is host:port, such as 127.0.0.1:7410 (got \"" + shown + "\")");
    }
    return parts.group(1) + ":" + port;
  }

  <T, R> CompletableFuture<R> call(MethodDescriptor<T, R> method, T request) {
    hurryConnection();
    CompletableFuture<R> result = new CompletableFuture<>();
    CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(ATTEMPT, TimeUnit.NANOSECONDS);
    ClientCalls.asyncUnaryCall(withToken.newCall(method, options), request, new StreamObserver<R>() {
      private R reply;

      @Override
      public void onNext(R value) {
        reply = value;
      }

      @Override
      public void onError(Throwable thrown) {
        result.completeExceptionally(explain(thrown));
      }

      @Override
      public void onCompleted() {
        result.complete(reply);
      }
    });
    return result;
  }

  void close() {
    channel.shutdownNow();
  }

  /** Left alone, gRPC would wait up to two minutes between dials, and for ever on a handshake that gets no answer. */
  private void hurryConnection() {
    if (channel.getState(false) == ConnectivityState.READY) {
      redialAt = Clock.FOREVER;
    } else if (Clock.now() < redialAt) {
      redialAt = Math.min(redialAt, Clock.now() + LONGEST_HANDSHAKE);
      channel.resetConnectBackoff();
    } else {
      redialAt = Clock.FOREVER;
      channel.enterIdle();
    }
  }

  private LeafmintException explain(Throwable thrown) {
    Status status = Status.fromThrowable(thrown);
    String cause = status.getCause() == null ? "" : ": " + status.getCause().getMessage();
    String details = (Objects.toString(status.getDescription(), "failed") + cause).replaceAll("\\s+", " ");
    if (channel.isShutdown()) {
      return LeafmintException.closed();
    }
    if (REFUSALS.contains(status.getCode())) {
      return new LeafmintException(status.getCode(), details, thrown);
    }
    if (status.getCode() == Code.UNIMPLEMENTED) {
      return new LeafmintException(Code.INTERNAL, address + " is not a Leafmint server: " + details, thrown);
    }
    if (channel.getState(false) != ConnectivityState.READY) {
      return new LeafmintException(Code.UNAVAILABLE, "cannot reach " + address + ": " + details, thrown);
    }
    if (status.getCode() == Code.DEADLINE_EXCEEDED) {
      return new LeafmintException(Code.DEADLINE_EXCEEDED, address + " did not answer within 3 s", thrown);
    }
    // gRPC reports a broken connection under several codes, so all the rest may pass.
    return new LeafmintException(Code.UNAVAILABLE, address + ": " + details, thrown);
  }
}
