/** A young process's heap grows to its working size, so a short run can only show a gross leak. */
const SETTLED_AFTER_MS = 300_000;
const MOST_GROWTH = { settling: 1.3, settled: 1.05 };

export type Thirds = [number, number, number];

/** The median of the first, the middle and the last third of evenly spaced samples. */
export function thirdsOf(samples: number[]): Thirds {
  const median = (third: number): number => {
    const part = samples.slice((third * samples.length) / 3, ((third + 1) * samples.length) / 3);
    return part.toSorted((a, b) => a - b)[part.length >> 1] ?? Number.NaN;
  };
  return [median(0), median(1), median(2)];
}

/** The first third is warm-up, so the last is held against the middle. */
export function isFlat([, middle, last]: Thirds, durationMs: number): boolean {
  return last <= middle * MOST_GROWTH[durationMs < SETTLED_AFTER_MS ? 'settling' : 'settled'];
}
