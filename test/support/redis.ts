import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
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

/** A sentinel that knows `primary` as "ids", and by itself promotes a replica soon after that dies. */
export async function startSentinel(primary: RedisServer, password: string): Promise<Daemon & { port: number }> {
  const [config, port] = [join(tempDir('sentinel'), 'sentinel.conf'), await freePort()];
  const watch = [
    `monitor ids ${LOOPBACK} ${primary.port} 1`,
    'down-after-milliseconds ids 1500',
    'failover-timeout ids 5000',
  ];
  const lines = [
    `bind ${LOOPBACK}`,
    `port ${port}`,
    `requirepass ${password}`,
    ...watch.map((line) => `sentinel ${line}`),
  ];
  writeFileSync(config, lines.join('\n'));
  const isReady = (output: string) => output.includes('+slave');
  const daemon = new Daemon({ command: ensureProgram('redis-server'), args: [config, '--sentinel'], isReady });
  return Object.assign(await daemon.start(), { port });
}
