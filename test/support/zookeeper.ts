import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Daemon } from './daemon.js';
import { eventually } from './eventually.js';
import { ask, freePort, LOOPBACK } from './ports.js';
import { ensureProgram } from './programs.js';
import { tempDir } from './temp.js';

const QUICK_SMALL_JVM = ['-Xmx128m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:-UsePerfData'];

const SETTINGS = [
  `clientPortAddress=${LOOPBACK}`,
  'admin.enableServer=false',
  '4lw.commands.whitelist=*',
  'maxClientCnxns=0',
  'tickTime=500',
  'maxSessionTimeout=60000',
  'initLimit=20',
  'syncLimit=10',
  'preAllocSize=1024',
];

/** Away from Debian, set TEST_ZOOKEEPER_CLASSPATH to ZooKeeper's jars, such as `/opt/zookeeper/lib/*`. */
function classpath(): string {
  return process.env.TEST_ZOOKEEPER_CLASSPATH ?? ensureProgram('/usr/share/java/zookeeper.jar', 'zookeeper');
}

export class ZooKeeperServer extends Daemon {
  /** `host:port`. Add a path to give a test a tree of its own. */
  readonly connectString: string;
  readonly dataDir: string;
  readonly #state: string;

  /** `peers` are the `server.N=` lines of an ensemble, in which this server is number `id`. */
  constructor(
    readonly port: number,
    peers: string[] = [],
    id = 1,
  ) {
    const dataDir = tempDir('zookeeper');
    const config = join(dataDir, 'zoo.cfg');
    writeFileSync(config, [...SETTINGS, `dataDir=${dataDir}`, `clientPort=${port}`, ...peers].join('\n'));
    writeFileSync(join(dataDir, 'myid'), String(id));
    const main = `org.apache.zookeeper.server.${peers.length > 0 ? 'quorum.QuorumPeerMain' : 'ZooKeeperServerMain'}`;
    const jars = classpath();
    super({
      command: ensureProgram('java', 'default-jre-headless'),
      args: [...QUICK_SMALL_JVM, '-Dzookeeper.jmx.log4j.disable=true', '-cp', jars, main, config],
      // A member of an ensemble cannot serve until it has a quorum, so it only has to be up.
      isReady: async () => (peers.length > 0 ? (await ask(port, 'ruok')) === 'imok' : !!(await modeOf(port))),
    });
    this.connectString = `${LOOPBACK}:${port}`;
    this.dataDir = dataDir;
    this.#state = join(dataDir, 'version-2');
  }

  /** `standalone`, `leader` or `follower`; undefined while it is not serving. */
  mode(): Promise<string | undefined> {
    return modeOf(this.port);
  }

  /** A copy of the data as it is now, for `restore`. */
  snapshot(): string {
    const copy = tempDir('zookeeper-copy');
    cpSync(this.#state, copy, { recursive: true });
    return copy;
  }

  /** Kills the server and starts it again on the data of a `snapshot`. */
  async restore(snapshot: string): Promise<void> {
    await this.kill();
    rmSync(this.#state, { recursive: true, force: true });
    mkdirSync(this.#state);
    cpSync(snapshot, this.#state, { recursive: true });
    await this.start();
  }

  /** Kills the server and starts it again with no data. */
  wipe(): Promise<void> {
    return this.restore(tempDir('empty'));
  }
}

export interface Ensemble {
  servers: ZooKeeperServer[];
  connectString: string;
  /** Waits until one is elected. */
  leader(): Promise<ZooKeeperServer>;
  /** Kills every server and starts them again with no data. */
  wipe(): Promise<void>;
  stop(): Promise<void>;
}

export async function startZooKeeper(): Promise<ZooKeeperServer> {
  return new ZooKeeperServer(await freePort()).start();
}

export async function startEnsemble(size = 3): Promise<Ensemble> {
  const ids = Array.from({ length: size }, (_, index) => index + 1);
  const peers = await Promise.all(
    ids.map(async (id) => `server.${id}=${LOOPBACK}:${await freePort()}:${await freePort()}`),
  );
  const servers = await Promise.all(ids.map(async (id) => new ZooKeeperServer(await freePort(), peers, id).start()));
  const modes = () => Promise.all(servers.map((server) => server.mode()));
  const serving = () => eventually(async () => (await modes()).every(Boolean), { timeoutMs: 90_000 });
  const stop = async () => void (await Promise.all(servers.map((server) => server.kill())));
  await serving();
  return {
    servers,
    connectString: servers.map((server) => server.connectString).join(','),
    stop,
    leader: () =>
      eventually(async () => {
        const leader = servers[(await modes()).indexOf('leader')];
        if (!leader) throw new Error('the ensemble has no leader');
        return leader;
      }),
    async wipe() {
      await stop();
      await Promise.all(servers.map((server) => server.wipe()));
      await serving();
    },
  };
}

async function modeOf(port: number): Promise<string | undefined> {
  return /^Mode: (\w+)/m.exec(await ask(port, 'srvr'))?.[1];
}
