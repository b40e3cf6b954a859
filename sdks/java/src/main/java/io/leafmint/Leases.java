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
  private static final long STANDBY_CHECK_TIME = 5 * Clock.SECOND;

  private final Servers servers;
  private final Tally tally;
  private final DescribeRequest subject;

  /** All keys of a mode that are not regional stand or fall together. */
  private final Origins ofMode;

  private final Origins ofKey;
  private volatile long describedAt;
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
    return compareServers(user).thenCompose(compared -> strict && !immediate
        ? completedFuture(Lease.NOTHING)
        : servers.askAny(counted(server -> leaseFrom(server, request, user))));
  }

  /** All servers are asked before the first lease, so that a conflict between them shows before any ID is used. */
  private CompletableFuture<Void> compareServers(Supply user) {
    Servers.Call<Void> describe = counted(server -> describe(server, user));
    if (describedAt == 0) {
      return servers.askAll(describe).thenRun(() -> describedAt = Clock.now());
    }
    // No lease would show a conflict with another region, though another process may be drawing from it.
    if (Clock.now() - describedAt >= STANDBY_CHECK_TIME && servers.hasStandby()) {
      describedAt = Clock.now();
      servers.askAll(describe);
    }
    return completedFuture(null);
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
