import { fileURLToPath } from 'node:url';
import { type Outcome, type RunOptions, run } from './child.js';
import { Daemon } from './daemon.js';
import { freePort, LOOPBACK } from './ports.js';
import { tempDir } from './temp.js';

/** The built `leafmint` command. */
export const CLI_PATH = fileURLToPath(new URL('../../dist/server/cli/main.js', import.meta.url));

/** One for all processes of a test file, as on one host: the witness of each embedded store lies here. */
const STATE_HOME = tempDir('state');

export interface LogLine {
  level: string;
  message: string;
  [field: string]: unknown;
}

export interface ServerOptions {
  /** Further flags of `serve`. They come last, so they win. */
  args?: string[];
  env?: NodeJS.ProcessEnv;
  dataDir?: string;
  port?: number;
  httpPort?: number;
}

/** A real `leafmint serve` process. */
export class LeafmintServer extends Daemon {
  readonly port: number;
  readonly httpPort: number;
  readonly dataDir: string;
  /** The gRPC address, `host:port`. */
  readonly address: string;
  readonly httpUrl: string;

  constructor({ args, env, dataDir, port, httpPort }: Required<ServerOptions>) {
    const address = `${LOOPBACK}:${port}`;
    const httpAddress = `${LOOPBACK}:${httpPort}`;
    super({
      command: process.execPath,
      args: [CLI_PATH, 'serve', '--listen', address, '--http', httpAddress, '--data-dir', dataDir, ...args],
      env: cleanEnv(env),
      isReady: (output) => parseLogs(output).some((line) => line.message === 'listening'),
    });
    this.port = port;
    this.httpPort = httpPort;
    this.dataDir = dataDir;
    this.address = address;
    this.httpUrl = `http://${httpAddress}`;
  }

  /** The JSON log lines of the latest process. `output` has its raw text. */
  get logs(): LogLine[] {
    return parseLogs(this.output);
  }
}

/** Resolves once the server listens, and rejects with its log if it exits instead. */
export async function startServer(options: ServerOptions = {}): Promise<LeafmintServer> {
  const { args = [], env = {}, dataDir = tempDir('data') } = options;
  const { port = await freePort(), httpPort = await freePort() } = options;
  return new LeafmintServer({ args, env, dataDir, port, httpPort }).start();
}

export function runCli(args: string[], options: RunOptions = {}): Promise<Outcome> {
  return run(process.execPath, [CLI_PATH, ...args], { ...options, env: cleanEnv(options.env) });
}

/** This process's environment without the developer's own Leafmint settings and data, plus `extra`. */
export function cleanEnv(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('LEAFMINT_'));
  return { ...Object.fromEntries(inherited), XDG_DATA_HOME: tempDir('home'), XDG_STATE_HOME: STATE_HOME, ...extra };
}

function parseLogs(output: string): LogLine[] {
  const wholeLines = output.split('\n').slice(0, -1);
  return wholeLines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
}
