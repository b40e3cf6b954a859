// The suite reaches each SDK through a small program, its driver, which holds any number of clients.
//
//   a request:  NUMBER <tab> COMMAND <tab> NAME=VALUE <tab> ...
//   its reply:  NUMBER <tab> OK or an error's code <tab> RESULTS, with spaces between <tab> the error's message
//
// Each request runs in a thread or task of its own. A draw that fails still reports the IDs that it had got.
// The driver ends when its input does, without closing its clients.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { spawnChild } from '../support/child.js';
import { cleanEnv } from '../support/leafmint.js';
import { goProgram, javaProgram, type Program, pythonProgram } from '../support/sdks.js';

const PYTHON_DRIVER = 'sdks/python/conformance/driver.py';

const PROGRAMS = {
  TypeScript: async (): Promise<Program> => ({
    command: process.execPath,
    args: ['--import', import.meta.resolve('tsx'), fileURLToPath(new URL('typescript-driver.ts', import.meta.url))],
  }),
  Java: async () => withArgs(await javaProgram('sdks/java/conformance/Driver.java'), ['-XX:+UseSerialGC'], []),
  Go: () => goProgram('leafmint/internal/driver'),
  Python: async () => withArgs(await pythonProgram(PYTHON_DRIVER, 'Debian'), [], ['threads']),
  asyncio: async () => withArgs(await pythonProgram(PYTHON_DRIVER, 'conda-forge'), [], ['asyncio']),
};

/** Python is here twice: with threads on Debian's gRPC, and with asyncio on conda-forge's. */
export type Sdk = keyof typeof PROGRAMS;
export const SDKS = Object.keys(PROGRAMS) as Sdk[];

/** The key that stands for Snowflake IDs. */
export const SNOWFLAKE = undefined;

export interface ClientOptions {
  addresses?: string[];
  fleet?: string[];
  token?: string;
  timeoutMs?: number;
  /** The paths of PEM files. */
  ca?: string;
  cert?: string;
  certKey?: string;
  serverName?: string;
  /** A fake client, whose key `order` starts at 500 and has the format `ORD-{id}`. */
  fake?: true;
  /** Its listener throws at every event. */
  faultyListener?: true;
}

/** `take` and `takeStrings` are one call for `count` IDs, and the others are `count` calls. */
export type Way = 'next' | 'nextString' | 'nextNow' | 'nextStringNow' | 'take' | 'takeStrings';

export class SdkError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly results: string[],
  ) {
    super(`${code}: ${message}`);
  }
}

export class Driver {
  stderr = '';
  private readonly pending = new Map<string, (fields: string[]) => void>();
  private readonly exited: Promise<unknown[]>;
  private numbers = 0;

  private constructor(
    readonly sdk: Sdk,
    private readonly child: ChildProcessWithoutNullStreams,
  ) {
    child.stderr.on('data', (text) => {
      this.stderr = (this.stderr + text).slice(-10_000);
    });
    createInterface(child.stdout).on('line', (line) => {
      const [number, ...fields] = line.split('\t');
      this.pending.get(number)(fields);
    });
    this.exited = once(child, 'close').finally(() => {
      for (const settle of this.pending.values()) settle(['CRASH', '', `the driver ended:\n${this.stderr}`]);
    });
  }

  static async start(sdk: Sdk): Promise<Driver> {
    return Driver.run(sdk, await driverProgram(sdk));
  }

  static run(sdk: Sdk, { command, args, env }: Program): Driver {
    return new Driver(sdk, spawnChild(command, args, { env: cleanEnv(env) }));
  }

  async open(options: ClientOptions): Promise<DrivenClient> {
    const client = ++this.numbers;
    await this.send('open', { client, ...options });
    return new DrivenClient(this.sdk, (command, args) => this.send(command, { client, ...args }));
  }

  /** Ends its input, and gives its exit code. */
  async end(): Promise<unknown> {
    this.child.stdin.end();
    return (await this.exited)[0];
  }

  async kill(): Promise<void> {
    this.child.kill('SIGKILL');
    await this.exited;
  }

  private async send(command: string, args: object): Promise<string[]> {
    if (this.child.exitCode !== null || this.child.signalCode) throw new SdkError('CRASH', this.stderr, []);
    const number = String(++this.numbers);
    const given = Object.entries(args).filter(([, value]) => value !== undefined);
    this.child.stdin.write(`${[number, command, ...given.map(([name, value]) => `${name}=${value}`)].join('\t')}\n`);
    const [code, text, message] = await new Promise<string[]>((resolve) => this.pending.set(number, resolve));
    this.pending.delete(number);
    const results = text ? text.split(' ') : [];
    if (code !== 'OK') throw new SdkError(code, `${this.sdk}: ${message}`, results);
    return results;
  }
}

/** One client in a driver. */
export class DrivenClient {
  constructor(
    readonly sdk: Sdk,
    private readonly send: (command: string, args?: object) => Promise<string[]>,
  ) {}

  texts(way: Way, key: string | undefined, count = 1, timeoutMs?: number): Promise<string[]> {
    return this.send(way, { key, count, timeoutMs });
  }

  async ids(way: Way, key: string | undefined, count = 1, timeoutMs?: number): Promise<bigint[]> {
    return (await this.texts(way, key, count, timeoutMs)).map(BigInt);
  }

  /** Cancels a `take` after 200 ms, in the language's own way. Python's threads have none. */
  async cancelledTake(key: string, count: number): Promise<void> {
    await this.send('take', { key, count, cancel: true });
  }

  async warm(key: string | undefined, count: number, timeoutMs?: number): Promise<void> {
    await this.send('warm', { key, count, timeoutMs });
  }

  async stats(key = '') {
    const rows = (await this.send('stats')).map((row) => row.split(','));
    const [, stock, leases, leased, waits, failures] = rows.find(([name]) => name === key).map(Number);
    return { stock, leases, leased, waits, failures };
  }

  async events(ofType: 'lease' | 'wait' | 'failure') {
    return (await this.send('events'))
      .map((row) => row.split(','))
      .filter(([type]) => type === ofType)
      .map(([, key, address, count, code]) => ({ key, address, count: Number(count), code }));
  }

  async failWith(code: string): Promise<void> {
    await this.send('failWith', { code });
  }

  async dropStock(): Promise<void> {
    await this.send('dropStock');
  }

  async close(): Promise<void> {
    await this.send('close');
  }
}

export function driverProgram(sdk: Sdk): Promise<Program> {
  return PROGRAMS[sdk]();
}

function withArgs(program: Program, before: string[], after: string[]): Program {
  return { ...program, args: [...before, ...program.args, ...after] };
}
