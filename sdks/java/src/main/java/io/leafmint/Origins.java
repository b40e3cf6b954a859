package io.leafmint;

import io.grpc.Status.Code;
import io.leafmint.v1.Origin;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks that the servers behind some IDs cannot repeat each other.
 *
 * <p>A conflict is final. Going on with either server would not be safe: another process might choose the other.
 */
final class Origins {
  private final String subject;

  /** The latest address and origin seen of each store in each datacenter. */
  private final Map<List<?>, Map.Entry<String, Origin>> seen = new HashMap<>();

  private final Set<Supply> users = new HashSet<>();
  private LeafmintException conflict;

  /** The subject is the IDs, as a message names them. */
  Origins(String subject) {
    this.subject = subject;
  }

  /** Throws unless this origin, and every one before it, can be mixed. A conflict closes every user so far. */
  synchronized void check(Supply user, String address, Origin origin) {
    users.add(user);
    for (Map.Entry<String, Origin> known : seen.values()) {
      String what = clash(known.getValue(), origin);
      if (what != null && conflict == null) {
        String finding = known.getKey().equals(address)
            ? address + " has answered from two different " + what
            : known.getKey() + " and " + address + " use different " + what;
        conflict = new LeafmintException(Code.FAILED_PRECONDITION,
            finding + ", so their " + subject + " can repeat; this client takes no more from any server");
      }
    }
    if (conflict != null) {
      users.forEach(each -> each.close(conflict));
      users.clear();
      throw conflict;
    }
    seen.put(List.of(origin.getStoreId(), origin.getDatacenter()), Map.entry(address, origin));
  }

  /** Returns what differs between two origins if that lets them give the same ID, and otherwise null. */
  private static String clash(Origin one, Origin other) {
    if (!one.getLayout().equals(other.getLayout())) {
      return "Snowflake layouts";
    }
    if (one.getStoreId().equals(other.getStoreId()) || one.getDatacenter() != other.getDatacenter()) {
      return null;
    }
    if (!one.getKeyDefinition().equals(other.getKeyDefinition())) {
      return "definitions of a key";
    }
    if (one.getKeyDefinition().isEmpty()) {
      return "stores";
    }
    return one.getRegion() == other.getRegion() ? "stores for region " + one.getRegion() : null;
  }
}
