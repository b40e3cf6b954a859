import { beforeAll, expect, test as plainTest, vi } from 'vitest';
import { Connection, type CreateKeyRequest, LeafmintClient, Mode as WireMode } from '../../client/index.js';
import { countOf, type IdRange } from '../../core/ranges.js';
import type { Mode } from '../../core/requests.js';
import { Layout, PRESETS } from '../../server/ids/snowflake/layout.js';
import type { Daemon } from '../support/daemon.js';
import { eventually } from '../support/eventually.js';
import { type FaultProxy, startFaultProxy } from '../support/fault-proxy.js';
import { type LeafmintServer, type ServerOptions, startServer } from '../support/leafmint.js';
import { type Mariadb, startMariadb, type TestDatabase } from '../support/mariadb.js';
import { startZooKeeper, type ZooKeeperServer } from '../support/zookeeper.js';
import { Load, repeatsAmong, single } from './load.js';

export const LAYOUT = new Layout(PRESETS.default);
export const MODES = ['segment', 'snowflake'] as const;
/** The key that loads draw from. */
export const KEY = 'order';
/** A key that has to be fetched again every few calls. */
export const TIGHT = { step: 200, maxStep: 200 };

/** With few worker IDs to spare, a server reserves only 30 s at its start, which a test can wait out. */
export const FEW_WORKERS = ['--worker-range', '0-9'];

/** Snowflake leases cover most of the time that passes, so two nodes with one worker ID could not miss each other. */
const LEASE_SIZE = { segment: 100, snowflake: 200_000 };
const WIRE_MODE = { segment: WireMode.MODE_SEGMENT, snowflake: WireMode.MODE_SNOWFLAKE };
const FEWEST_ANSWERS = 20;
const DRAW_SIZE = 5_000;

type Addressed = { address: string };

const sourceOf = (mode: Mode): string => (mode === 'segment' ? KEY : mode);

/** The processes and callers of one test. They end with it. */
export class Scene {
  readonly #loads: Record<Mode, Load[]> = { segment: [], snowflake: [] };
  /** By key, or under `snowflake`. */
  readonly #recorded = new Map<string, IdRange[][]>();
  readonly #endings: (() => unknown)[] = [];

  constructor(private readonly annotate: (message: string) => Promise<unknown>) {}

  atEnd(ending: () => unknown): void {
    this.#endings.push(ending);
  }

  async own<Process extends Daemon>(starting: Promise<Process>): Promise<Process> {
    const daemon = await starting;
    this.atEnd(() => daemon.kill());
    return daemon;
  }

  server(args: string[] = [], options: ServerOptions = {}): Promise<LeafmintServer> {
    return this.own(startServer({ ...options, args }));
  }

  async proxy({ port }: { port: number }): Promise<FaultProxy> {
    const proxy = await startFaultProxy(port);
    this.atEnd(() => proxy.stop());
    return proxy;
  }

  connect({ address }: Addressed): Connection {
    const connection = new Connection(address);
    this.atEnd(() => connection.close());
    return connection;
  }

  client(servers: Addressed[]): LeafmintClient {
    const client = new LeafmintClient({ addresses: servers.map(({ address }) => address) });
    this.atEnd(() => client.close());
    return client;
  }

  async createKey(server: Addressed, settings: CreateKeyRequest = {}): Promise<void> {
    const connection = this.connect(server);
    const create = (ifMissing: boolean) =>
      connection.call(connection.admin, 'createKey', { appkey: KEY, ifMissing, ...settings });
    // On a loaded machine a store can miss its deadline, and the key may exist all the same.
    await create(false).catch((error) => (error.retryable ? eventually(() => create(true)) : Promise.reject(error)));
  }

  async workers(server: Addressed) {
    const connection = this.connect(server);
    const { workers } = await connection.call(connection.admin, 'listWorkers', {});
    return workers.map((worker) => ({ ...worker, reservedUntilMs: Number(worker.reservedUntilMs) }));
  }

  /** Leases and single IDs in turn, straight from one server: no stock or retry hides what it does. */
  load(server: Addressed, mode: Mode): Load {
    const connection = this.connect(server);
    const request = { mode: WIRE_MODE[mode], appkey: KEY };
    return this.loadOf(mode, async (turn) => {
      if (turn % 2 === 1) return [single((await connection.call(connection.ids, 'nextId', request)).id)];
      const { ranges } = await connection.call(connection.ids, 'lease', { ...request, count: LEASE_SIZE[mode] });
      return ranges.map(({ start, count }) => ({ start: BigInt(start), count: Number(count) }));
    });
  }

  bothLoads(server: Addressed): [segment: Load, snowflake: Load] {
    return [this.load(server, 'segment'), this.load(server, 'snowflake')];
  }

  sdkLoad(client: LeafmintClient, mode: Mode): Load {
    const source = mode === 'segment' ? client.segment(KEY) : client.snowflake();
    return this.loadOf(mode, async () => Array.from(await source.take(50), single));
  }

  loadOf(mode: Mode, draw: (turn: number) => Promise<IdRange[]>): Load {
    const load = new Load(draw);
    this.#loads[mode].push(load);
    return load;
  }

  /** Adds IDs that came by no load to those that are checked. */
  record(mode: Mode, ranges: IdRange[]): void {
    this.#keep(sourceOf(mode), ranges);
  }

  /** Takes 5,000 IDs of each key, or of `snowflake`, as soon as the server gives them. They are checked too. */
  async draw({ httpUrl }: LeafmintServer, ...sources: string[]): Promise<bigint[]> {
    const drawn: bigint[] = [];
    for (const source of sources) {
      const url = `${httpUrl}/api/${source === 'snowflake' ? source : 'segment'}/get/${source}?count=${DRAW_SIZE}`;
      const lines = async () => (await (await fetch(url)).text()).trim().split('\n');
      const ids = await eventually(async () => (await lines()).map(BigInt), { timeoutMs: 75_000, intervalMs: 200 });
      expect(ids).toHaveLength(DRAW_SIZE);
      this.#keep(source, ids.map(single));
      drawn.push(...ids);
    }
    return drawn;
  }

  #keep(source: string, ranges: IdRange[]): void {
    this.#recorded.set(source, [...(this.#recorded.get(source) ?? []), ranges]);
  }

  /** Stops the loads, and checks every ID of the test. `--reporter=verbose` shows the figures. */
  async expectNoRepeat(figures: object = {}): Promise<void> {
    const loads = Object.values(this.#loads).flat();
    await stopAll(loads);
    const [ids, repeats]: Record<string, number>[] = [{}, {}];
    for (const mode of MODES) for (const { ranges } of this.#loads[mode]) this.#keep(sourceOf(mode), ranges);
    for (const [source, parts] of this.#recorded) {
      [ids[source], repeats[source]] = [countOf(parts.flat()), repeatsAmong(parts.flat())];
    }
    const errors = loads.flatMap(({ failures }) => failures).length;
    await this.annotate(JSON.stringify({ ids, errors, ...figures }));
    expect(
      Object.entries(repeats).filter(([, count]) => count > 0),
      'repeats',
    ).toEqual([]);
    if (loads.length === 0) expect(Math.max(...Object.values(ids))).toBeGreaterThanOrEqual(DRAW_SIZE);
    else expect(Math.max(...loads.map(({ answers }) => answers))).toBeGreaterThanOrEqual(FEWEST_ANSWERS);
  }

  async end(): Promise<void> {
    const stopped = stopAll(Object.values(this.#loads).flat());
    for (const ending of this.#endings.toReversed()) await ending();
    await stopped;
  }
}

export const test = plainTest.extend<{ scene: Scene }>({
  scene: async ({ annotate }, use) => {
    const scene = new Scene(annotate);
    await use(scene);
    await scene.end();
  },
});

/** Waits until every load has had further answers, and gives the longest wait for a first one. */
export async function allServe(loads: Load[], count?: number): Promise<number> {
  return Math.max(...(await Promise.all(loads.map((load) => load.serves(count)))));
}

export async function stopAll(loads: Load[]): Promise<void> {
  await Promise.all(loads.map((load) => load.stop()));
}

/** The distinct statuses that the loads have failed with. */
export function statusesOf(...loads: Load[]): string[] {
  return [...new Set(loads.flatMap(({ failures }) => failures.map(({ code }) => code)))].sort();
}

export function workerOf(load: Load): number {
  return LAYOUT.decode(load.lastId).worker;
}

export function expectNoError(...loads: Load[]): void {
  expect(loads.flatMap(({ failures }) => failures).slice(0, 3)).toEqual([]);
}

export async function counterOf(database: TestDatabase): Promise<bigint> {
  const [row] = await database.query('SELECT assigned_index FROM `sequence` WHERE appkey = ?', [KEY]);
  return BigInt(row?.assigned_index);
}

/** One MariaDB and one ZooKeeper for the tests of a file, in which each fleet gets a database and a tree. */
export class SharedStores {
  mariadb!: Mariadb;
  zookeeper!: ZooKeeperServer;
  #trees = 0;

  /** Tests that start many processes would starve each other, and stores would miss their deadlines. */
  constructor({ testsAtOnce = 12 } = {}) {
    vi.setConfig({ testTimeout: 480_000, maxConcurrency: testsAtOnce });
    beforeAll(async () => {
      [this.mariadb, this.zookeeper] = await Promise.all([startMariadb(), startZooKeeper()]);
      return () => Promise.all([this.mariadb.kill(), this.zookeeper.kill()]);
    });
  }

  /** The flags of a new fleet. A port puts a proxy, or another ZooKeeper, in the shared server's place. */
  async fleet(
    { mariadb = this.mariadb, mysqlPort = mariadb.port, zookeeperPort = this.zookeeper.port } = {} as Routes,
  ) {
    const number = ++this.#trees;
    const database = await mariadb.createDatabase(`fleet_${number}`);
    const flagsVia = (port: number) => ['--zookeeper', `127.0.0.1:${port}/fleet-${number}`];
    const [mysql, zookeeper] = [['--mysql', database.urlVia(mysqlPort)], flagsVia(zookeeperPort)];
    const direct = ['--mysql', database.url, ...flagsVia(this.zookeeper.port)];
    return {
      database,
      mysql,
      zookeeper,
      alone: [...mysql, '--witness', 'none'],
      both: [...mysql, ...zookeeper],
      direct,
    };
  }
}

interface Routes {
  mariadb?: Mariadb;
  mysqlPort?: number;
  zookeeperPort?: number;
}
