import { processNumber } from './processes/number.js';

/** A terminal and npm both pass Ctrl-C on, so two signals that come this close together count as one. */
const TOGETHER_MS = 100;

/** Calls `stop` at the first SIGTERM or SIGINT. A second ends the process at once, which only ever leaves a gap. */
export function onStopSignal(stop: (signal: NodeJS.Signals) => void): void {
  let firstMs: number | undefined;
  for (const signal of ['SIGTERM', 'SIGINT'] as const) {
    process.on(signal, () => {
      if (firstMs === undefined) stop(signal);
      firstMs ??= performance.now();
      // One of several processes may get each signal twice, so it leaves this to its supervisor and ends with it.
      if (!processNumber && performance.now() - firstMs > TOGETHER_MS) process.exit(1);
    });
  }
}
