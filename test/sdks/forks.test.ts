import { describe, expect, test } from 'vitest';
import { step } from '../support/checkout.js';
import { cleanEnv } from '../support/leafmint.js';
import { type Python, pythonProgram } from '../support/sdks.js';
import { createKey, repeatsIn, serve } from './rig.js';

/** What each process drew, by its place in the family. */
async function drawsOf(python: Python, way: 'os' | 'c') {
  const { command, args, env } = await pythonProgram('sdks/python/conformance/forks.py', python);
  const server = await serve();
  const key = await createKey(server);
  await createKey(server, { appkey: `${key}-strict`, strict: true });
  const output = await step([command, ...args, server.address, key, way], { env: cleanEnv(env), timeoutMs: 60_000 });
  return output
    .trim()
    .split('\n')
    .map((line) => line.split(' '))
    .map(([name, ...results]) => ({ name, results }));
}

describe.each(['Debian', 'conda-forge'] as const)('Python on the gRPC of %s', (python) => {
  test('gives a parent, its children and their children IDs of their own, though it forks in the middle of a lease', async () => {
    const draws = await drawsOf(python, 'os');
    expect(draws.map(({ results }) => results.length)).toEqual(Array(4 + 3 + 3).fill(300));
    expect(repeatsIn(draws.flatMap(({ results }) => results))).toBe(0);
  });

  test("gives none of its parent's stock to a child that C code forked without telling Python", async () => {
    expect(await drawsOf(python, 'c')).toEqual([
      { name: 'child', results: ['None'] },
      { name: 'parent', results: ['2'] },
    ]);
  });
});
