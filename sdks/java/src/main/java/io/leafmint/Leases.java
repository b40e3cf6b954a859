package io.leafmint;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.grpc.Status.Code;
import io.leafmint.v1.DescribeRequest;
import io.leafmint.v1.IdServiceGrpc;
import io.leafmint.v1.LeaseRequest;
import io.leafmint.v1.Mode;
import io.leafmint.v1.Origin;
import java.util.concurrent.CompletableFuture;

/** Makes the calls behind one source. No reply is used before its origin has been checked. */
final class Leases {
  private final Servers servers;
  private final Tally tally;
  private final DescribeRequest subject;

  /** All keys of a mode that are not regional stand or fall together. */
  private final Origins ofMode;

  private final Origins ofKey;
  private volatile boolean described;
  private volatile boolean strict;

  Leases(Servers servers, Origins ofMode, Tally tally) {
    this.servers = servers;
    this.tally = tally;
    this.ofMode = ofMode;
    ofKey = new Origins("IDs of \"" + tally.key + "\"");
    Mode mode = tally.mode.equals(LeafmintClient.SNOWFLAKE) ? Mode.MODE_SNOWFLAKE : Mode.MODE_SEGMENT;
    subject = DescribeRequest.newBuilder().setMode(mode).setAppkey(tally.key).build();
  }

  /**
   * Gives at most {@code count} IDs. {@code immediate} promises that none will be kept, and without it a strict key
   * gives none. A conflict of origins closes the {@code user}.
   */
  CompletableFuture<Lease> lease(long count, boolean immediate, Supply user) {
    LeaseRequest request = LeaseRequest.newBuilder()
        .setMode(subject.getMode())
        .setAppkey(subject.getAppkey())
        .setCount(count)
        .setImmediate(immediate)
        .setAcceptPacked(true)
        .setWithText(true)
        .build();
    // All servers are asked first, so that a conflict between them shows before any ID is used.
    CompletableFuture<Void> checked =
        described ? completedFuture(null) : servers.askAll(counted(server -> describe(server, user)));
    return checked.thenCompose(answered -> {
      described = true;
      return strict && !immediate
          ? completedFuture(Lease.NOTHING)
          : servers.askAny(counted(server -> leaseFrom(server, request, user)));
    });
  }

  private CompletableFuture<Void> describe(Server server, Supply user) {
    return server.call(IdServiceGrpc.getDescribeMethod(), subject).thenAccept(reply -> {
      check(server, reply.getOrigin(), user);
      strict = reply.getStrict();
    });
  }

  private CompletableFuture<Lease> leaseFrom(Server server, LeaseRequest request, Supply user) {
    long askedAt = Clock.now();
    return server.call(IdServiceGrpc.getLeaseMethod(), request).thenApply(reply -> {
      check(server, reply.getOrigin(), user);
      Lease lease = Lease.of(reply, strict, server.address);
      tally.leased(askedAt, server.address, lease.count());
      return lease;
    });
  }

  private void check(Server server, Origin origin, Supply user) {
    servers.checkFleet(server, origin);
    if (origin.getKeyDefinition().isEmpty()) {
      ofMode.check(user, server.address, origin);
    }
    ofKey.check(user, server.address, origin);
  }

  /** Makes sure of the server first, and records a failure. */
  private <T> Servers.Call<T> counted(Servers.Call<T> call) {
    return server -> servers.admit(server).thenCompose(admitted -> call.on(server)).whenComplete((reply, thrown) -> {
      if (thrown != null && LeafmintException.from(thrown).getCode() != Code.CANCELLED) {
        tally.failed(server.address, LeafmintException.from(thrown));
      }
    });
  }
}
