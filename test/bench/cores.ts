import { execFileSync } from 'node:child_process';
import { run } from '../support/child.js';
import { ensureProgram } from '../support/programs.js';

/** The server under test has one core. The load, the stores and this process share the other. */
export const SERVER_CORE = '0';
export const LOAD_CORE = '1';
export const BOTH_CORES = '0,1';

/** Pins every thread of a process, and so whatever it starts from now on. */
export function pin(pid: number, core: string): void {
  execFileSync(ensureProgram('taskset', 'util-linux'), ['--all-tasks', '--cpu-list', '--pid', core, String(pid)]);
}

/** Whatever `action` starts runs on these cores from birth, which matters since V8 sizes itself by the cores it sees. */
export async function onCores<Result>(cores: string, action: () => Promise<Result>): Promise<Result> {
  pin(process.pid, cores);
  return action().finally(() => pin(process.pid, LOAD_CORE));
}

export function onServerCore<Result>(action: () => Promise<Result>): Promise<Result> {
  return onCores(SERVER_CORE, action);
}

export async function outputOf(command: string, args: string[]): Promise<string> {
  const { code, stdout, stderr } = await run(command, args);
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} failed:\n${stderr}${stdout}`);
  return stdout;
}

export function program(name: string): string {
  return `${import.meta.dirname}/programs/${name}`;
}
