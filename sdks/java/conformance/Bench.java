import com.sun.management.ThreadMXBean;
import io.leafmint.LeafmintClient;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Draws IDs as fast as it can. test/bench/suites/sdks.ts describes its arguments and output. */
public final class Bench {
  private static final int BATCH = 10_000;
  private static final AtomicLong SINK = new AtomicLong();
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private Bench() {}

  /** Lets the compiler warm up, and then measures. */
  public static void main(String[] args) throws InterruptedException, ExecutionException {
    LongSupplier source = new AtomicLong()::incrementAndGet;
    if (!args[1].equals("@bare")) {
      LeafmintClient client = LeafmintClient.builder(args[0]).build();
      source = args[1].equals("@snowflake") ? client.snowflake() : client.segment(args[1]);
    }
    source.getAsLong();
    measure(source, Integer.parseInt(args[2]), 1);
    System.out.println(measure(source, Integer.parseInt(args[2]), Double.parseDouble(args[3])));
  }

  private static String measure(LongSupplier source, int threads, double seconds)
      throws InterruptedException, ExecutionException {
    AtomicLong bytes = new AtomicLong();
    long began = System.nanoTime();
    List<Callable<Long>> loops = new ArrayList<>();
    while (loops.size() < threads) {
      loops.add(() -> {
        long count = 0;
        for (; System.nanoTime() - began < seconds * 1e9; count += BATCH) {
          SINK.addAndGet(batch(source));
        }
        bytes.addAndGet(THREADS.getThreadAllocatedBytes(Thread.currentThread().getId()));
        return count;
      });
    }
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    double count = 0;
    try {
      for (Future<Long> loop : pool.invokeAll(loops)) {
        count += loop.get();
      }
    } finally {
      pool.shutdown();
    }
    return count * 1e9 / (System.nanoTime() - began) + " " + bytes.get() / count;
  }

  private static long batch(LongSupplier source) {
    long sum = 0;
    for (int at = 0; at < BATCH; at++) {
      sum += source.getAsLong();
    }
    return sum;
  }
}
