import io.grpc.ManagedChannel;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Prints IDs of a key, drawn by several threads from one source. */
public final class Main {
  private static final int THREADS = 4;

  public static void main(String[] args) throws IOException {
    if (args.length != 2) {
      fail("usage: Main KEY COUNT");
    }
    long count = Long.parseLong(args[1]);
    String addresses = System.getenv().getOrDefault("LEAFMINT_ADDR", "127.0.0.1:7410");
    ManagedChannel channel = Channels.connect(List.of(addresses.strip().split("[,\\s]+")));
    var source = new IdSource(channel, args[0], System.getenv().getOrDefault("LEAFMINT_TOKEN", "").strip());

    var pool = Executors.newFixedThreadPool(THREADS);
    var draws = IntStream.range(0, THREADS)
        .mapToObj(first -> CompletableFuture.runAsync(() -> draw(source, first, count), pool))
        .toArray(CompletableFuture[]::new);
    try {
      CompletableFuture.allOf(draws).join();
    } catch (CompletionException failure) {
      fail(failure.getCause().getMessage());
    } finally {
      pool.shutdown();
      channel.shutdownNow();
    }
  }

  private static void draw(IdSource source, long first, long count) {
    for (long i = first; i < count; i += THREADS) {
      System.out.println(source.next());
    }
  }

  private static void fail(String message) {
    System.err.println(message);
    System.exit(1);
  }
}
