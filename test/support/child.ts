import { type ChildProcess, type ChildProcessWithoutNullStreams, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { findProgram } from './programs.js';

const running = new Set<ChildProcess>();

process.prependListener('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});

// On Linux the kernel ends the child even if this process is killed. setpriv execs, so the pid is the program's own.
const TETHER = findProgram('setpriv') ? ['setpriv', '--pdeathsig', 'KILL'] : [];

export type ChildOptions = Pick<SpawnOptions, 'env' | 'cwd'>;

/** Like `spawn`, but the child never outlives this process. */
export function spawnChild(
  command: string,
  args: string[],
  options: ChildOptions = {},
): ChildProcessWithoutNullStreams {
  const [program = command, ...rest] = [...TETHER, command, ...args];
  const child = spawn(program, rest, options);
  running.add(child);
  child.on('exit', () => running.delete(child));
  // A child may exit without reading its input.
  child.stdin.on('error', () => {});
  return child;
}

export interface Outcome {
  /** Null when a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions extends ChildOptions {
  input?: string | Buffer;
  /** The program is killed after this long. */
  timeoutMs?: number;
}

/** Runs a program to its end. */
export async function run(command: string, args: string[], options: RunOptions = {}): Promise<Outcome> {
  const { input, timeoutMs = 120_000, ...childOptions } = options;
  const child = spawnChild(command, args, childOptions);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  child.stdin.end(input);
  const timer = setTimeout(() => child.kill('SIGKILL'), timeoutMs);
  const [code] = await once(child, 'close').finally(() => clearTimeout(timer));
  return { code, ...output };
}
