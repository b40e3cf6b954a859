import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats `attempt` until it neither throws nor returns false, and gives its result. */
export async function eventually<T>(
  attempt: () => T | Promise<T>,
  { timeoutMs = 30_000, intervalMs = 50 } = {},
): Promise<T> {
  const deadlineMs = performance.now() + timeoutMs;
  for (;;) {
    try {
      const result = await attempt();
      if (result === false) throw new Error(`still false after ${timeoutMs} ms: ${attempt}`);
      return result;
    } catch (error) {
      if (performance.now() >= deadlineMs) throw error;
    }
    await sleep(intervalMs);
  }
}
