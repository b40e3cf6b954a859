import { executionAsyncResource } from 'node:async_hooks';
import { setFlagsFromString } from 'node:v8';

const keptAlive: object[] = [];

/** Sets V8 up for a server that lives long. docs/performance.md says what each setting is worth. */
export function tuneV8(): void {
  // V8 would let garbage grow to four times the live heap.
  setFlagsFromString('--heap-growing-percent=80');

  // After 100 s of idleness V8 forgets the shape of every object of which none is alive. For the entries of
  // `process.nextTick`, several to a request, it then builds each by its slow path for good. One entry keeps the shape.
  process.nextTick(() => keptAlive.push(executionAsyncResource()));
}
