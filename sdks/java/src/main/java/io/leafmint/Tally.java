package io.leafmint;

import io.leafmint.ClientEvent.Type;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Counts one source's events, and passes them on to the user's listener. */
final class Tally {
  final String mode;
  final String key;
  final AtomicLong leases = new AtomicLong();
  final AtomicLong leased = new AtomicLong();
  final AtomicLong waits = new AtomicLong();
  final AtomicLong failures = new AtomicLong();
  private final Consumer<ClientEvent> listener;

  Tally(String mode, String key, Consumer<ClientEvent> listener) {
    this.mode = mode;
    this.key = key;
    this.listener = listener;
  }

  void leased(long began, String address, long count) {
    leases.incrementAndGet();
    leased.addAndGet(count);
    tell(new ClientEvent(this, Type.LEASE, address, count, Clock.now() - began, null));
  }

  void waited(long began, LeafmintException error) {
    waits.incrementAndGet();
    tell(new ClientEvent(this, Type.WAIT, "", 0, Clock.now() - began, error));
  }

  void failed(String address, LeafmintException error) {
    failures.incrementAndGet();
    tell(new ClientEvent(this, Type.FAILURE, address, 0, 0, error));
  }

  private void tell(ClientEvent event) {
    try {
      listener.accept(event);
    } catch (RuntimeException fault) {
      // A fault in someone's metrics must not cost them their IDs.
      System.getLogger("io.leafmint").log(Level.WARNING, "The onEvent listener threw", fault);
    }
  }
}
