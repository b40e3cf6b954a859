import { type ChildProcess, execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ChildOptions, spawnChild } from './child.js';

const START_TIMEOUT_MS = 90_000;
const STOP_TIMEOUT_MS = 30_000;
const MAX_OUTPUT_CHARS = 4_000_000;

export interface DaemonOptions extends ChildOptions {
  command: string;
  args: string[];
  /** Polled after each start, with what the process has printed so far. Throwing counts as false. */
  isReady(output: string): boolean | Promise<boolean>;
}

/** A server process that can be stopped, killed, frozen and started again with the same arguments. */
export class Daemon {
  /** What the latest process printed, on both streams. */
  output = '';
  /** The latest process's exit code, once it has ended; null if a signal ended it. */
  exited: Promise<number | null> = Promise.resolve(null);
  #child: ChildProcess | undefined;

  constructor(private readonly options: DaemonOptions) {}

  get pid(): number {
    if (this.#child?.pid === undefined) throw new Error(`${this.options.command} was never started`);
    return this.#child.pid;
  }

  get running(): boolean {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }

  /** Resolves once the server is ready, and rejects with its output if it exits first. */
  async start(): Promise<this> {
    const { command, args, isReady, env, cwd } = this.options;
    if (this.running) throw new Error(`${command} is already running`);
    const child = spawnChild(command, args, { env, cwd });
    this.#child = child;
    this.output = '';
    this.exited = new Promise((resolve) => child.on('close', resolve));
    child.on('error', (error) => this.#record(error.message));
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', this.#record);

    const ready = async () => isReady(this.output);
    const deadlineMs = performance.now() + START_TIMEOUT_MS;
    while (!(await ready().catch(() => false))) {
      if (!this.running || performance.now() > deadlineMs) {
        await this.kill();
        throw new Error(`${command} did not start (exit code ${await this.exited}):\n${this.output}`);
      }
      await sleep(10);
    }
    return this;
  }

  /** SIGTERM, and SIGKILL if that is ignored. Gives the exit code. The data stays, for `restart`. */
  async stop(): Promise<number | null> {
    this.#child?.kill('SIGTERM');
    this.thaw();
    const timer = setTimeout(() => this.kill(), STOP_TIMEOUT_MS);
    return this.exited.finally(() => clearTimeout(timer));
  }

  async kill(): Promise<void> {
    this.#child?.kill('SIGKILL');
    await this.exited;
  }

  /** Stops the process if it is running, then starts another on the same ports and data. */
  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  freeze(): void {
    this.#child?.kill('SIGSTOP');
  }

  thaw(): void {
    this.#child?.kill('SIGCONT');
  }

  rssMb(): number {
    return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(this.pid)], { encoding: 'utf8' })) / 1024;
  }

  readonly #record = (text: string): void => {
    this.output += text;
    if (this.output.length > MAX_OUTPUT_CHARS) this.output = this.output.slice(-MAX_OUTPUT_CHARS / 2);
  };
}
