/** A young process's heap grows to its working size, so a short run can only show a gross leak. */
const SETTLED_AFTER_MS = 300_000;
const MOST_GROWTH = { settling: 1.3, settled: 1.05 };

export type Thirds = [number, number, number];

/**
 * The usual high of the first, the middle and the last third of evenly spaced samples. A median would follow the faults:
 * V8 gives up to 40 MB back whenever a server is frozen or cut off, and takes it again over some minutes.
 */
export function thirdsOf(samples: number[]): Thirds {
  const high = (third: number): number => {
    const part = samples.slice((third * samples.length) / 3, ((third + 1) * samples.length) / 3);
    return part.toSorted((a, b) => a - b)[Math.floor(part.length * 0.95)] ?? Number.NaN;
  };
  return [high(0), high(1), high(2)];
}

/** The last third is held against the higher of the two before it. */
export function isFlat([first, middle, last]: Thirds, durationMs: number): boolean {
  return last <= Math.max(first, middle) * MOST_GROWTH[durationMs < SETTLED_AFTER_MS ? 'settling' : 'settled'];
}
