import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock } from '../../client/core/clock.js';

/** A clock that moves only when told to. */
export class ManualClock implements Clock {
  readonly timers = new Set<{ atMs: number; action: () => void }>();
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
      await nextTurn();
      const [due] = [...this.timers].filter(({ atMs }) => atMs <= endMs).sort((a, b) => a.atMs - b.atMs);
      if (!due) break;
      this.timers.delete(due);
      this.nowMs = due.atMs;
      due.action();
    }
    this.nowMs = endMs;
  }
}
