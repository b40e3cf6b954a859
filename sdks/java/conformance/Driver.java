import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.Status.Code;
import io.grpc.TlsChannelCredentials;
import io.leafmint.ClientBuilder;
import io.leafmint.FakeClient;
import io.leafmint.IdSource;
import io.leafmint.LeafmintClient;
import io.leafmint.LeafmintException;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Lets the conformance suite use the SDK. test/sdks/driver.ts describes its lines. */
public final class Driver {
  private static final Map<String, LeafmintClient> CLIENTS = new ConcurrentHashMap<>();
  private static final Map<String, Queue<String>> EVENTS = new ConcurrentHashMap<>();
  private static final PrintStream OUT = new PrintStream(System.out, true, UTF_8);

  private final Map<String, String> args = new HashMap<>();
  private final List<Object> results = new ArrayList<>();

  private Driver() {}

  /** Answers each line on a thread of its own. */
  public static void main(String[] unused) {
    new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines()
        .forEach(line -> new Thread(() -> new Driver().answer(line.split("\t"))).start());
  }

  private void answer(String[] fields) {
    Stream.of(fields).skip(2).map(field -> field.split("=", 2)).forEach(pair -> args.put(pair[0], pair[1]));
    String code = "OK";
    String message = "";
    try {
      obey(fields[1]);
    } catch (LeafmintException failure) {
      code = failure.getCode().name();
      message = failure.getMessage();
    } catch (IOException | RuntimeException crash) {
      code = "CRASH";
      message = crash.toString();
    }
    OUT.println(join("\t", fields[0], code, join(" ", results.toArray()), message));
  }

  private void obey(String command) throws IOException {
    String name = args.get("client");
    LeafmintClient client = CLIENTS.get(name);
    switch (command) {
      case "open":
        CLIENTS.put(name, open(EVENTS.computeIfAbsent(name, absent -> new ConcurrentLinkedQueue<>())));
        break;
      case "events":
        results.addAll(EVENTS.get(name));
        break;
      case "stats":
        client.stats().forEach(one ->
            results.add(join(",", one.key(), one.stock(), one.leases(), one.leased(), one.waits(), one.failures())));
        break;
      case "dropStock":
        client.dropStock();
        break;
      case "close":
        client.close();
        break;
      case "failWith":
        ((FakeClient) client).failWith(Code.valueOf(args.get("code")));
        break;
      default:
        draw(args.containsKey("key") ? client.segment(args.get("key")) : client.snowflake(), command);
    }
  }

  private void draw(IdSource source, String command) {
    int count = Integer.parseInt(args.get("count"));
    Duration timeout = timeout();
    if (args.containsKey("cancel")) {
      CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS).execute(Thread.currentThread()::interrupt);
    }
    if (command.equals("warm")) {
      source.warm(count, timeout);
    } else if (command.equals("take")) {
      LongStream.of(source.take(count, timeout)).forEach(results::add);
    } else if (command.equals("takeStrings")) {
      results.addAll(source.takeStrings(count, timeout));
    } else {
      Supplier<Object> one = Map.<String, Supplier<Object>>of(
          "next", () -> timeout == null ? source.getAsLong() : source.next(timeout),
          "nextString", () -> source.nextString(timeout),
          "nextNow", source::nextNow,
          "nextStringNow", source::nextStringNow).get(command);
      Stream.generate(one).limit(count).forEach(results::add);
    }
  }

  private LeafmintClient open(Queue<String> events) throws IOException {
    if (args.containsKey("fake")) {
      return new FakeClient().key("order", 500, id -> "ORD-" + id);
    }
    ClientBuilder builder = LeafmintClient.builder(args.get("addresses").split(",")).token(args.get("token"));
    if (args.containsKey("fleet")) {
      builder.fleet(args.get("fleet").split(","));
    }
    if (timeout() != null) {
      builder.timeout(timeout());
    }
    if (args.containsKey("ca")) {
      TlsChannelCredentials.Builder tls = TlsChannelCredentials.newBuilder().trustManager(new File(args.get("ca")));
      if (args.containsKey("cert")) {
        tls.keyManager(new File(args.get("cert")), new File(args.get("certKey")));
      }
      builder.tls(tls.build()).serverName(args.get("serverName"));
    }
    return builder.onEvent(event -> {
      if (args.containsKey("faultyListener")) {
        throw new IllegalStateException("a fault in the listener");
      }
      String type = event.type().name().toLowerCase(Locale.ROOT);
      Code code = event.error().map(LeafmintException::getCode).orElse(Code.OK);
      events.add(join(",", type, event.key(), event.address(), event.count(), code));
    }).build();
  }

  private Duration timeout() {
    return args.containsKey("timeoutMs") ? Duration.ofMillis(Long.parseLong(args.get("timeoutMs"))) : null;
  }

  private static String join(String separator, Object... parts) {
    return Stream.of(parts).map(String::valueOf).collect(Collectors.joining(separator));
  }
}
