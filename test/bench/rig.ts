import { Connection, type CreateKeyRequest } from '../../client/index.js';
import { Daemon } from '../support/daemon.js';
import { type LeafmintServer, startServer } from '../support/leafmint.js';
import { startMariadb, type TestDatabase } from '../support/mariadb.js';
import { freePort, LOOPBACK } from '../support/ports.js';
import { startZooKeeper } from '../support/zookeeper.js';
import { onServerCore, program } from './cores.js';
import type { Target } from './drivers.js';

/** The stores, and the servers of the current suite. */
export async function startRig() {
  const [mariadb, zookeeper] = await Promise.all([startMariadb(), startZooKeeper()]);
  const running: Daemon[] = [];
  const keep = <Started extends Daemon>(daemon: Started) => {
    running.push(daemon);
    return daemon;
  };
  let trees = 0;
  const witness = () => ['--zookeeper', `${zookeeper.connectString}/bench-${++trees}`];

  return {
    mariadb,
    keep,
    witness,

    async fleet(): Promise<{ database: TestDatabase; args: string[] }> {
      const database = await mariadb.createDatabase();
      return { database, args: ['--mysql', database.url, ...witness()] };
    },

    async server(args: string[], keys: CreateKeyRequest[] = [], token?: string): Promise<LeafmintServer> {
      const server = keep(await onServerCore(() => startServer({ args })));
      await createKeys(server, keys, token);
      return server;
    },

    async bare(kind: 'http' | 'grpc'): Promise<Target> {
      const port = await freePort();
      const daemon = keep(await onServerCore(() => startProgram('bare-server.js', [kind, String(port)])));
      return Object.assign(daemon, { address: `${LOOPBACK}:${port}`, httpUrl: `http://${LOOPBACK}:${port}` });
    },

    async clear(): Promise<void> {
      await Promise.all(running.splice(0).map((daemon) => daemon.kill()));
    },

    async stop(): Promise<void> {
      await Promise.all([mariadb, zookeeper, ...running].map((daemon) => daemon.kill()));
    },
  };
}

export type Rig = Awaited<ReturnType<typeof startRig>>;

export function startProgram(file: string, args: string[]): Promise<Daemon> {
  const isReady = (output: string) => output.includes('ready');
  return new Daemon({ command: process.execPath, args: [program(file), ...args], isReady }).start();
}

export async function createKeys({ address }: Target, keys: CreateKeyRequest[], token?: string): Promise<void> {
  const connection = new Connection(address, { token });
  for (const key of keys) await connection.call(connection.admin, 'createKey', key);
  connection.close();
}
