import { Redis } from 'ioredis';
import { Daemon } from './daemon.js';
import { ask, freePort, LOOPBACK } from './ports.js';
import { ensureProgram } from './programs.js';
import { tempDir } from './temp.js';

const DURABLE = ['--appendonly', 'yes', '--appendfsync', 'always', '--save', ''];

export class RedisServer extends Daemon {
  readonly url: string;

  constructor(
    readonly port: number,
    readonly dataDir: string,
    args: string[],
  ) {
    super({
      command: ensureProgram('redis-server'),
      args: ['--bind', LOOPBACK, '--port', String(port), '--dir', dataDir, ...DURABLE, ...args],
      isReady: async () => /^(\+PONG|-NOAUTH)/.test(await ask(port, 'PING\r\n')),
    });
    this.url = `redis://${LOOPBACK}:${port}`;
  }

  /** Runs one command on a new connection, so it works across restarts. */
  async command(name: string, ...args: (string | number)[]): Promise<unknown> {
    const client = new Redis(this.url, { retryStrategy: () => null, stringNumbers: true });
    try {
      return await client.call(name, ...args);
    } finally {
      client.disconnect();
    }
  }
}

/** A private Redis that syncs every write, unless `args` say otherwise: `['--appendonly', 'no']`. */
export async function startRedis({ args = [] }: { args?: string[] } = {}): Promise<RedisServer> {
  return new RedisServer(await freePort(), tempDir('redis'), args).start();
}
