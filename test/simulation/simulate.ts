import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { Violation } from './checks.js';
import { SegmentRun } from './segment-run.js';
import { SnowflakeRun } from './snowflake-run.js';
import type { Tampering } from './tampering.js';
import { World } from './world.js';

export interface Outcome {
  seed: number;
  story: string[];
  violation: Violation | undefined;
}

/** One run, which the seed decides entirely. Even seeds serve segments, and odd ones Snowflake. */
export async function simulate(seed: number, tampering: Tampering = {}): Promise<Outcome> {
  const world = new World(seed);
  const { stackTraceLimit } = Error;
  await yieldToEventLoop(); // A run never returns to the event loop.
  Error.stackTraceLimit = 0; // Failures are routine here, and their stacks are costly.
  try {
    await new (seed % 2 === 0 ? SegmentRun : SnowflakeRun)(world, tampering).run();
    return { seed, story: world.story, violation: undefined };
  } catch (error) {
    const violation = error instanceof Violation ? error : new Violation('internal error', String(error));
    return { seed, story: world.story, violation };
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

export function describeFailure({ seed, violation }: Outcome): string {
  return `seed ${seed}: ${violation?.message}\nReplay it with: npx tsx test/simulation/main.ts ${seed}`;
}
