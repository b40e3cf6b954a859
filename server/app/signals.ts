import { processNumber } from './processes/number.js';

/** A terminal and npm both pass Ctrl-C on, so two signals that come this close together count as one. */
const TOGETHER_MS = 100;
const PARENT_POLL_MS = 200;

/** Calls `stop` at the first SIGTERM or SIGINT. A second ends the process at once, which only ever leaves a gap. */
export function onStopSignal(stop: (signal: NodeJS.Signals) => void): void {
  let firstMs: number | undefined;
  const begin = (signal: NodeJS.Signals): number => {
    if (firstMs === undefined) stop(signal);
    firstMs ??= performance.now();
    return firstMs;
  };
  for (const signal of ['SIGTERM', 'SIGINT'] as const) {
    process.on(signal, () => {
      const sinceMs = begin(signal);
      // One of several processes may get each signal twice, so it leaves this to its supervisor and ends with it.
      if (!processNumber && performance.now() - sinceMs > TOGETHER_MS) process.exit(1);
    });
  }
  // `npm start` passes SIGTERM on to its shell, and some shells then end without passing it further.
  if (!process.env.npm_lifecycle_script?.startsWith('node dist/server/cli/main.js serve')) return;
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && begin('SIGTERM'), PARENT_POLL_MS).unref();
}
