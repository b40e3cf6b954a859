import { performance } from 'node:perf_hooks';

/** About this many calls are timed between two calls of `retune`. */
const TIMED_PER_PERIOD = 16;

/** Counts a transport's calls, and times every n-th. Under load n is large, so timing costs next to nothing. */
export class CallTimer {
  calls = 0;
  onTimed: (seconds: number) => void = () => {};
  private stride = 1;
  private untilNext = 1;
  private timed = 0;
  private callsBefore = 0;

  /** For a call that is to be timed, it gives the function to call at its end. */
  start(): (() => void) | undefined {
    this.calls++;
    return --this.untilNext > 0 ? undefined : this.time();
  }

  /** To be called every second, so that n follows the load. */
  retune(): void {
    this.stride = Math.ceil((this.calls - this.callsBefore + 1) / TIMED_PER_PERIOD);
    this.untilNext = Math.min(this.untilNext, this.stride);
    this.callsBefore = this.calls;
    this.timed = 0;
  }

  private time(): () => void {
    if (++this.timed % TIMED_PER_PERIOD === 0) this.stride *= 2;
    this.untilNext = this.stride;
    let startedMs: number | undefined = performance.now();
    return () => {
      if (startedMs !== undefined) this.onTimed((performance.now() - startedMs) / 1_000);
      startedMs = undefined;
    };
  }
}
