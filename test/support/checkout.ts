import { cpSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type RunOptions, run } from './child.js';
import { tempDir } from './temp.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const SLOWEST_STEP_MS = 600_000;

/** A copy of the working tree as a fresh clone would hold it, so that building there disturbs no other test. */
export function copyCheckout(): string {
  const copy = tempDir('checkout');
  const filter = (path: string) => path === ROOT || !/^(node_modules|dist|\.git|.*\.tgz)$/.test(basename(path));
  cpSync(ROOT, copy, { recursive: true, filter });
  return copy;
}

/** Runs one step of a build or an install, and gives its output. A failure throws, with all that it printed. */
export async function step([command = '', ...args]: string[], options: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await run(command, args, { timeoutMs: SLOWEST_STEP_MS, ...options });
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} ended with ${code}:\n${stdout}${stderr}`);
  return stdout;
}
