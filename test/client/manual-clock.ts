import type { Clock } from '../../core/clock.js';

interface Timer {
  atMs: number;
  action: () => void;
}

/** A clock that moves only when told to. */
export class ManualClock implements Clock {
  readonly timers = new Set<Timer>();
  private nowMs = 0;

  wallMs = () => this.nowMs;
  monotonicMs = () => this.nowMs;
  random = () => 0;

  after(delayMs: number, action: () => void): () => void {
    const timer = { atMs: this.nowMs + delayMs, action };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  /** Runs the timers that fall due, in order, and lets promises settle around each. */
  async advance(ms = 0): Promise<void> {
    const endMs = this.nowMs + ms;
    for (;;) {
      // A tick queued from a promise's callback runs once no other callback is left.
      await undefined;
      await new Promise((resolve) => process.nextTick(resolve));
      let due: Timer | undefined;
      for (const timer of this.timers) if (timer.atMs <= endMs && (!due || timer.atMs < due.atMs)) due = timer;
      if (!due) break;
      this.timers.delete(due);
      this.nowMs = due.atMs;
      due.action();
    }
    this.nowMs = endMs;
  }
}
