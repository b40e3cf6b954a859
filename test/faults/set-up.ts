import { expect } from 'vitest';
import type { Outcome } from '../support/child.js';
import { eventually } from '../support/eventually.js';
import { type LeafmintServer, runCli } from '../support/leafmint.js';
import { LOOPBACK } from '../support/ports.js';
import { tempDir } from '../support/temp.js';
import type { Scene } from './scene.js';
import { directoryStore, type RemoteStore, type TestStore } from './test-stores.js';

export const NO_WITNESS = ['--witness', 'none'];

/** The directories of one host. */
export class Host {
  readonly dataDir = tempDir('data');
  readonly stateDir = tempDir('state');
}

/** The flags that name these stores. `via` gives each a proxy's port. */
export function flagsFor([first, witness]: RemoteStore[], via: number[] = []): string[] {
  const url = (first as RemoteStore).url(via[0]);
  return [`--${url.split(':')[0]}`, url, ...(witness ? ['--witness', witness.url(via[1])] : [])];
}

/** Store flags on one host, and what an operator does with them. */
export class SetUp {
  /** Flags that only `serve` and `doctor` take. */
  serveFlags: string[] = [];

  constructor(
    private readonly scene: Scene,
    readonly flags: string[],
    readonly host = new Host(),
  ) {}

  /** Other flags on the same host. */
  with(flags: string[]): SetUp {
    return new SetUp(this.scene, flags, this.host);
  }

  serve(env: NodeJS.ProcessEnv = {}): Promise<LeafmintServer> {
    const options = { dataDir: this.host.dataDir, env: { XDG_STATE_HOME: this.host.stateDir, ...env } };
    return this.scene.server([...this.flags, ...this.serveFlags], options);
  }

  /** Runs a command with these store flags. Its own flags come last, so they win. */
  attempt(command: string, ...rest: string[]): Promise<Outcome> {
    const { dataDir, stateDir } = this.host;
    return runCli([command, '--data-dir', dataDir, ...this.flags, ...rest], { env: { XDG_STATE_HOME: stateDir } });
  }

  /** The same, for one that must succeed. Gives its output. */
  async run(command: string, ...rest: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.attempt(command, ...rest);
    expect(code, `${command}: ${stderr}`).toBe(0);
    return stdout;
  }

  /** Founds a fleet, and gives its ID. */
  async init(...rest: string[]): Promise<string> {
    return JSON.parse(await this.run('init', '--json', ...rest)).fleet;
  }

  /** Runs the first command that the message names and that starts with `start`, exactly as it is written there. */
  follow(message: string, start: string): Promise<string> {
    const steps = Array.from(message.matchAll(/`leafmint ([^`]+)`/g), ([, step]) => step as string);
    const [command, ...rest] = steps.find((step) => step.startsWith(start))?.split(' ') ?? [];
    expect(command, `a step "${start}" in: ${message}`).toBeDefined();
    return this.run(command as string, ...rest);
  }

  /** The doctor's findings, as `level: message`. */
  async doctor(): Promise<string[]> {
    const { code, stdout, stderr } = await this.attempt('doctor', '--json', ...this.serveFlags);
    expect([0, 2], stderr).toContain(code);
    return JSON.parse(stdout).map(({ level, message }) => `${level}: ${message}`);
  }

  /** Waits until the doctor finds every key alike in both stores, and nothing that fails. */
  async healed(): Promise<void> {
    const problems = async () => (await this.doctor()).filter((line) => /^fail|not alike/.test(line));
    await eventually(async () => expect(await problems()).toEqual([]), { timeoutMs: 90_000, intervalMs: 1_000 });
  }

  /**
   * Expects `serve` to end with this reason and the doctor to fail in the same words, and gives them.
   * Neither may change the stores that are named, nor the doctor this host's files.
   */
  async refusal(reason: RegExp, ...untouched: TestStore[]): Promise<string> {
    const stores = [...untouched, directoryStore(this.host.dataDir), directoryStore(this.host.stateDir)];
    const contents = () => Promise.all(stores.map((store) => store.contents()));
    const before = await contents();
    const findings = await this.doctor();
    expect(await contents()).toEqual(before);
    const anyPort = ['--listen', `${LOOPBACK}:0`, '--http', 'off'];
    const { code, stderr } = await this.attempt('serve', ...anyPort, ...this.serveFlags);
    const message = /^leafmint: (.*)$/m.exec(stderr)?.[1] ?? stderr;
    expect({ code, message }).toEqual({ code: 1, message: expect.stringMatching(reason) });
    expect(findings).toContain(`fail: ${message}`);
    expect((await contents()).slice(0, untouched.length)).toEqual(before.slice(0, untouched.length));
    return message;
  }
}

/** The worker ID that a server has taken. */
export function workerTakenBy(server: LeafmintServer): Promise<number> {
  return eventually(() => {
    const line = server.logs.findLast(({ message }) => message === 'took a worker ID');
    expect(line, server.output).toBeDefined();
    return line?.worker as number;
  });
}
