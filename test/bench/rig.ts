import { Connection, type CreateKeyRequest } from '../../client/index.js';
import { Daemon } from '../support/daemon.js';
import { type LeafmintServer, startServer } from '../support/leafmint.js';
import { type Mariadb, startMariadb, type TestDatabase } from '../support/mariadb.js';
import { freePort, LOOPBACK } from '../support/ports.js';
import { startZooKeeper } from '../support/zookeeper.js';
import { onCores, onServerCore, program, SERVER_CORE } from './cores.js';
import type { Target } from './drivers.js';

/** The stores, which the rigs of all suites share. */
export async function startStores() {
  const [mariadb, zookeeper] = await Promise.all([startMariadb(), startZooKeeper()]);
  let trees = 0;
  const witness = () => ['--zookeeper', `${zookeeper.connectString}/bench-${++trees}`];
  const rigs: Rig[] = [];
  return {
    rig(): Rig {
      rigs.push(rigOn(mariadb, witness));
      return rigs.at(-1);
    },
    stop: () => Promise.all([mariadb.kill(), zookeeper.kill(), ...rigs.map((rig) => rig.clear())]),
  };
}

/** The servers of one suite. */
function rigOn(mariadb: Mariadb, witness: () => string[]) {
  const running: Daemon[] = [];
  const keep = <Started extends Daemon>(daemon: Started) => {
    running.push(daemon);
    return daemon;
  };

  return {
    mariadb,
    keep,
    witness,

    async fleet(): Promise<{ database: TestDatabase; args: string[] }> {
      const database = await mariadb.createDatabase();
      return { database, args: ['--mysql', database.url, ...witness()] };
    },

    async server(
      args: string[],
      keys: CreateKeyRequest[] = [],
      token?: string,
      cores = SERVER_CORE,
    ): Promise<LeafmintServer> {
      const server = keep(await onCores(cores, () => startServer({ args })));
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
  };
}

export type Rig = ReturnType<typeof rigOn>;

export function startProgram(file: string, args: string[]): Promise<Daemon> {
  const isReady = (output: string) => output.includes('ready');
  // Idling would slow a baseline down for good, and so flatter what is compared with it.
  return new Daemon({
    command: process.execPath,
    args: ['--no-memory-reducer', program(file), ...args],
    isReady,
  }).start();
}

export async function createKeys({ address }: Target, keys: CreateKeyRequest[], token?: string): Promise<void> {
  const connection = new Connection(address, { token });
  for (const key of keys) await connection.call(connection.admin, 'createKey', key);
  connection.close();
}
