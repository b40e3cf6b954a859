package io.leafmint;

import io.grpc.Status.Code;
import io.leafmint.v1.LeaseResponse;
import io.leafmint.v1.Range;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** What a server gave, and how long after asking it may be kept. */
final class Lease {
  /** What a strict key gives for stock. */
  static final Lease NOTHING = new Lease(List.of(), 0, true);

  final List<Run> runs;
  final long keep;

  /** None of this key's IDs may be kept. */
  final boolean strict;

  private Lease(List<Run> runs, long keep, boolean strict) {
    this.runs = runs;
    this.keep = keep;
    this.strict = strict;
  }

  static Lease of(LeaseResponse reply, boolean strict, String address) {
    List<Run> runs = new ArrayList<>();
    long[] packed = new long[reply.getPackedIds().size() / Long.BYTES];
    boolean sound = reply.getPackedIds().size() % Long.BYTES == 0;
    if (packed.length > 0) {
      reply.getPackedIds().asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(packed);
      runs.add(new Run(0, packed.length, packed, null, Clock.FOREVER));
    }
    for (Range range : reply.getRangesList()) {
      long count = range.getCount();
      sound &= count > 0 && count <= IdSource.MAX_COUNT && count - 1 <= Long.MAX_VALUE - range.getStart();
      runs.add(new Run(range.getStart(), (int) count, null, null, Clock.FOREVER));
    }
    if (sound && !reply.getTextLines().isEmpty()) {
      long[] ids = runs.stream().flatMapToLong(run -> LongStream.range(0, run.count).map(run::id)).toArray();
      String[] texts = reply.getTextLines().split("\n");
      sound = texts.length == ids.length;
      runs = List.of(new Run(0, ids.length, ids, texts, Clock.FOREVER));
    }
    if (!sound || runs.isEmpty()) {
      throw new LeafmintException(Code.INTERNAL, address + " sent a lease that makes no sense");
    }
    long keep = reply.hasKeepMs() ? TimeUnit.MILLISECONDS.toNanos(reply.getKeepMs()) : Clock.FOREVER;
    return new Lease(runs, keep, strict);
  }

  long count() {
    return runs.stream().mapToLong(run -> run.count).sum();
  }
}
