package io.leafmint;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.stream.Collectors.joining;

import io.grpc.Status.Code;
import io.leafmint.v1.DescribeRequest;
import io.leafmint.v1.IdServiceGrpc;
import io.leafmint.v1.Origin;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;

/** Spreads calls over the servers of the first region, and moves on to the next server when one fails. */
final class Servers {
  /** How long the other servers have to answer a question to all, once the first has. */
  private static final long STRAGGLER_TIME = 500 * Clock.MILLISECOND;

  /** A failing server rests this many times as long as its failure took, which bounds the time that it wastes. */
  private static final int REST_FACTOR = 5;

  private static final long SHORTEST_REST = Clock.SECOND;

  /** One try on one server. */
  interface Call<T> {
    CompletableFuture<T> on(Server server);
  }

  private final List<Server> all;
  private final Set<String> pinned;

  /** A random start, so that many short-lived clients do not all pick the first. */
  private int rotation = ThreadLocalRandom.current().nextInt();

  Servers(List<Server> all, Set<String> pinned) {
    this.all = all;
    this.pinned = pinned;
  }

  /** Tries each server at most once. Even a refusal is passed on, since another may have stock or be sound. */
  <T> CompletableFuture<T> askAny(Call<T> call) {
    return askNext(inTurn().iterator(), call, new ArrayList<>());
  }

  /** Asks every server at once. It succeeds when one has, and the others have had a short time to answer too. */
  CompletableFuture<Void> askAll(Call<Void> call) {
    CompletableFuture<Void> first = new CompletableFuture<>();
    List<LeafmintException> failures = new ArrayList<>();
    List<CompletableFuture<?>> awaited = new ArrayList<>();
    for (Server server : all) {
      boolean resting = server.probeAt != 0;
      CompletableFuture<?> ended = attempt(server, call).handle((reply, thrown) -> {
        if (thrown == null) {
          return first.complete(null);
        }
        synchronized (failures) {
          failures.add(LeafmintException.from(thrown));
          return failures.size() == all.size() && first.completeExceptionally(verdict(failures));
        }
      });
      awaited.add(resting ? first : ended);
    }
    return first.thenCompose(reply -> CompletableFuture.allOf(awaited.toArray(new CompletableFuture<?>[0]))
        .completeOnTimeout(null, STRAGGLER_TIME, TimeUnit.NANOSECONDS));
  }

  /** Notes which fleet a server has answered from, and throws if that is not one to use. */
  void checkFleet(Server server, Origin origin) {
    if (origin.getStoreId().isEmpty() && origin.getFleetId().isEmpty()) {
      throw new LeafmintException(Code.INTERNAL, server.address + " did not say where its IDs come from");
    }
    String fleet = origin.getFleetId().toLowerCase(Locale.ROOT);
    server.fleet = fleet;
    if (!allows(fleet)) {
      throw new LeafmintException(Code.FAILED_PRECONDITION,
          server.address + " belongs to fleet \"" + fleet + "\", not to one that this client was given");
    }
  }

  /** Fails unless the server is of a fleet to use. Nothing else is asked of one that may not be. */
  CompletableFuture<Void> admit(Server server) {
    return allows(server.fleet) ? completedFuture(null) : identify(server);
  }

  /** Returns whether some servers are of another region, and so get no calls while the first is well. */
  boolean hasStandby() {
    return knownFleets().distinct().count() > 1;
  }

  void close() {
    all.forEach(Server::close);
  }

  private CompletableFuture<Void> identify(Server server) {
    return server.call(IdServiceGrpc.getDescribeMethod(), DescribeRequest.getDefaultInstance())
        .thenAccept(reply -> checkFleet(server, reply.getOrigin()));
  }

  private Stream<String> knownFleets() {
    return all.stream().map(server -> server.fleet).filter(fleet -> !fleet.isEmpty() && allows(fleet));
  }

  private boolean allows(String fleet) {
    return pinned.isEmpty() || pinned.contains(fleet);
  }

  private <T> CompletableFuture<T> askNext(Iterator<Server> order, Call<T> call, List<LeafmintException> failures) {
    if (!order.hasNext()) {
      return failedFuture(verdict(failures));
    }
    Server server = order.next();
    return attempt(server, call)
        .<CompletableFuture<T>>handle((reply, thrown) -> {
          if (thrown == null) {
            return completedFuture(reply);
          }
          LeafmintException failure = LeafmintException.from(thrown);
          failures.add(failure);
          boolean hopeless = failure.getCode() == Code.INVALID_ARGUMENT || failure.getCode() == Code.CANCELLED;
          return hopeless ? failedFuture(failure) : askNext(order, call, failures);
        })
        .thenCompose(Function.identity());
  }

  /** Returns the servers of the first region, then those of the others, and then those that rest. */
  private synchronized List<Server> inTurn() {
    String home = knownFleets().findFirst().orElse("");
    List<Server> near = new ArrayList<>();
    List<Server> far = new ArrayList<>();
    List<Server> resting = new ArrayList<>();
    for (Server server : all) {
      boolean isNear = server.fleet.isEmpty() || server.fleet.equals(home);
      (server.probeAt != 0 ? resting : isNear ? near : far).add(server);
    }
    // A probe runs beside the calls, so none of them waits to learn that a server is still frozen.
    for (Server server : resting) {
      if (resting.size() < all.size() && server.probeAt <= Clock.now()) {
        server.probeAt = Clock.FOREVER;
        attempt(server, this::identify);
      }
    }
    rotation++;
    List<Server> order = new ArrayList<>();
    for (List<Server> tier : List.of(near, far, resting)) {
      Collections.rotate(tier, rotation);
      order.addAll(tier);
    }
    return order;
  }

  private <T> CompletableFuture<T> attempt(Server server, Call<T> call) {
    long began = Clock.now();
    return completedFuture(server).thenCompose(call::on).whenComplete((reply, thrown) -> {
      long rest = Math.max(SHORTEST_REST, REST_FACTOR * Math.min(Clock.now() - began, Server.ATTEMPT));
      server.probeAt = thrown != null && LeafmintException.from(thrown).isRetryable() ? Clock.now() + rest : 0;
    });
  }

  /**
   * Returns what the caller is told when every server failed. A refusal of the request itself outranks a passing
   * fault. A passing fault outranks one server's own trouble, since the server that is away may come back sound.
   */
  private static LeafmintException verdict(List<LeafmintException> failures) {
    LeafmintException chief = null;
    for (LeafmintException failure : failures) {
      boolean ownTrouble = failure.getCode() == Code.FAILED_PRECONDITION || failure.getCode() == Code.INTERNAL;
      if (!failure.isRetryable() && !ownTrouble) {
        return failure;
      }
      chief = chief == null || (failure.isRetryable() && !chief.isRetryable()) ? failure : chief;
    }
    String message = failures.stream().map(Throwable::getMessage).distinct().collect(joining("; "));
    return new LeafmintException(chief.getCode(), message, chief.getCause());
  }
}
