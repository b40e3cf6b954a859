import io.grpc.Channel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.stub.MetadataUtils;
import io.leafmint.v1.IdServiceGrpc;
import io.leafmint.v1.LeaseRequest;
import io.leafmint.v1.LeaseResponse;
import io.leafmint.v1.Origin;
import io.leafmint.v1.Range;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Hands out one key's IDs from memory, and keeps the next lease on its way. Safe to share among threads. */
public final class IdSource {
  // Aim at about ten seconds of demand. What is unused when the process ends leaves a gap.
  private static final long LEASE_SIZE = 10_000;

  private final IdServiceGrpc.IdServiceBlockingStub stub;
  private final LeaseRequest request;
  private Origin origin;
  private Iterator<Range> stock = Collections.emptyIterator();
  private Range range = Range.getDefaultInstance();
  private long used;
  private CompletableFuture<LeaseResponse> ahead;

  /** The token may be empty. */
  public IdSource(Channel channel, String key, String token) {
    var headers = new Metadata();
    if (!token.isEmpty()) {
      headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + token);
    }
    stub = IdServiceGrpc.newBlockingStub(channel).withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers));
    request = LeaseRequest.newBuilder().setAppkey(key).setCount(LEASE_SIZE).build();
    leaseAhead();
  }

  /** Returns an ID, or throws a StatusRuntimeException. It waits only when the stock is empty. */
  public synchronized long next() {
    // Compare counts, because start + count can be 2^63, which overflows.
    if (used == range.getCount()) {
      if (!stock.hasNext()) {
        refill();
      }
      range = stock.next();
      used = 0;
    }
    return range.getStart() + used++;
  }

  private void refill() {
    // A lease that failed while nobody waited for it says nothing about now.
    if (ahead.isCompletedExceptionally()) {
      leaseAhead();
    }
    LeaseResponse lease;
    try {
      lease = ahead.join();
    } catch (CompletionException failure) {
      throw Status.fromThrowable(failure).asRuntimeException();
    }
    if (origin == null) {
      origin = lease.getOrigin();
    }
    // The refused lease stays where it is, so every later call is refused too.
    if (!lease.getOrigin().equals(origin)) {
      throw Status.FAILED_PRECONDITION
          .withDescription("the servers use different stores, so their IDs can repeat")
          .asRuntimeException();
    }
    stock = lease.getRangesList().iterator();
    leaseAhead();
  }

  private void leaseAhead() {
    // A thread of its own keeps the lease clear of the deadline of whichever call happened to start it.
    ahead = CompletableFuture.supplyAsync(() -> stub.lease(request), task -> new Thread(task).start());
  }
}
