package io.leafmint;

/** Some IDs of one lease: the places from {@code start} in a list, or with no list those numbers themselves. */
class Run {
  final long start;
  final int count;
  final long[] ids;
  final String[] texts;
  final long staleAt;

  Run(long start, int count, long[] ids, String[] texts, long staleAt) {
    this.start = start;
    this.count = count;
    this.ids = ids;
    this.texts = texts;
    this.staleAt = staleAt;
  }

  final long id(long index) {
    return ids == null ? start + index : ids[(int) (start + index)];
  }

  final String text(long index) {
    return texts == null ? Long.toString(id(index)) : texts[(int) (start + index)];
  }

  final Run slice(int from, int to) {
    return new Run(start + from, to - from, ids, texts, staleAt);
  }

  final Run until(long moment) {
    return new Run(start, count, ids, texts, moment);
  }
}
