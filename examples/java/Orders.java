import io.leafmint.IdSource;
import io.leafmint.LeafmintClient;

/** Prints three IDs of the key "order". */
public final class Orders {
  private Orders() {}

  /** Takes the servers' addresses. */
  public static void main(String[] addresses) {
    try (LeafmintClient client = LeafmintClient.builder(addresses).build()) {
      IdSource orders = client.segment("order");
      for (int i = 0; i < 3; i++) {
        System.out.println(orders.next());
      }
    }
  }
}
