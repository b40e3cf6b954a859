import { executionAsyncResource } from 'node:async_hooks';
import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** Node 20 stops here by itself. Node 24 goes on to four times as much, and is no faster for it. */
const YOUNG_GENERATION_BYTES = 32 * 2 ** 20;

const keptAlive: object[] = [];

/** Sets V8 up for a server that lives long, with the settings that still work once a process runs. */
export function tuneV8(): void {
  // V8 would let garbage grow to four times the live heap.
  setFlagsFromString('--heap-growing-percent=80');

  // After one burst of calls V8 would decide that calls live long, and make all later ones among the old objects, which
  // only a full collection frees.
  setFlagsFromString('--no-allocation-site-pretenuring');

  // After 100 s of idleness V8 forgets the shape of every object of which none is alive. It then builds the entries of
  // `process.nextTick`, several to a request, by its slow path for good. One live entry keeps their shape.
  process.nextTick(() => keptAlive.push(executionAsyncResource()));

  limitYoungGeneration();
}

/** Its largest size is fixed when a process starts, but its growth can be turned off, and on again once it has shrunk. */
function limitYoungGeneration(): void {
  let growing = true;
  new PerformanceObserver(() => {
    const bytes = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space')?.space_size ?? 0;
    const mayGrow = bytes <= YOUNG_GENERATION_BYTES / 2;
    if (mayGrow !== growing) setFlagsFromString(`--semi-space-growth-factor=${mayGrow ? 2 : 1}`);
    growing = mayGrow;
  }).observe({ type: 'gc' });
}
