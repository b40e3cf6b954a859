import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Violation } from './checks.js';
import { Races } from './races.js';
import { type Plan, pickPlan, Run } from './run.js';
import { World } from './world.js';

export interface Outcome {
  /** The arguments of main.ts that tell its story. */
  replay: string;
  story: string[];
  violations: Violation[];
}

/** One run, which the seed decides entirely: a fleet with the parts of its plan that are given, or the close-up. */
export async function simulate(seed: number, where: Partial<Plan> | 'races' = {}): Promise<Outcome> {
  const world = new World(seed);
  const { stackTraceLimit } = Error;
  await yieldToEventLoop(); // A run never returns to the event loop.
  Error.stackTraceLimit = 0; // Failures are routine here, and their stacks are costly.
  try {
    await (where === 'races' ? new Races(world) : new Run(world, { ...pickPlan(world.dice), ...where })).run();
  } catch (error) {
    world.violate('internal error', String(error));
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
  return {
    replay: where === 'races' ? `races ${seed}` : String(seed),
    story: world.story,
    violations: world.violations,
  };
}

export function describeFailure({ replay, violations }: Outcome): string {
  return `seed ${replay}: ${violations[0]?.message}\nReplay it with: npx tsx test/simulation/main.ts ${replay}`;
}
