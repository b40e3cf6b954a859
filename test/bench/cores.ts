import { execFileSync } from 'node:child_process';
import { run } from '../support/child.js';
import { ensureProgram } from '../support/programs.js';

/** The server under test has one core. The load, the stores and this process share the other. */
const SERVER_CORE = '0';
export const LOAD_CORE = '1';

/** Pins every thread of a process, and so whatever it starts from now on. */
export function pin(pid: number, core: string): void {
  execFileSync(ensureProgram('taskset', 'util-linux'), ['--all-tasks', '--cpu-list', '--pid', core, String(pid)]);
}

/** Starts a process on the server's core. It must be there from birth, since V8 sizes itself by the cores it sees. */
export async function onServerCore<Started>(start: () => Promise<Started>): Promise<Started> {
  pin(process.pid, SERVER_CORE);
  return start().finally(() => pin(process.pid, LOAD_CORE));
}

export async function outputOf(command: string, args: string[]): Promise<string> {
  const { code, stdout, stderr } = await run(command, args);
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} failed:\n${stderr}${stdout}`);
  return stdout;
}

export function program(name: string): string {
  return `${import.meta.dirname}/programs/${name}`;
}
