import { performance } from 'node:perf_hooks';

/** Time and chance, passed in so that a simulation can replay them. */
export interface Clock {
  /** Milliseconds since 1970. It may step either way. */
  wallMs(): number;
  /** Milliseconds since some fixed moment. It never steps back. */
  monotonicMs(): number;
  /** Runs `action` after the delay, and returns a function that cancels it. A delay of 0 only lets others in. */
  after(delayMs: number, action: () => void): () => void;
  /** A number from 0 up to, but not including, 1. */
  random(): number;
}

export const systemClock: Clock = {
  wallMs: () => Date.now(),
  monotonicMs: () => performance.now(),
  after(delayMs, action) {
    if (delayMs === 0) {
      // A timer would take a millisecond.
      const immediate = setImmediate(action);
      return () => clearImmediate(immediate);
    }
    const timer = setTimeout(action, delayMs);
    return () => clearTimeout(timer);
  },
  random: () => Math.random(),
};

export function sleep(clock: Clock, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(delayMs, resolve));
}
