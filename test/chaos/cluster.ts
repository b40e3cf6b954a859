import { join } from 'node:path';
import { Connection } from '../../client/index.js';
import { eventually } from '../support/eventually.js';
import { type Mariadb, startMariadb, type TestDatabase } from '../support/mariadb.js';
import { type Ensemble, startEnsemble } from '../support/zookeeper.js';
import { Host } from './host.js';
import { SERIES } from './series.js';

export interface Cluster {
  mariadb: Mariadb;
  counters: Counters;
  ensemble: Ensemble;
  /** The first is never restarted. */
  hosts: [Host, ...Host[]];
  close(): Promise<void>;
}

export async function startCluster(directory: string): Promise<Cluster> {
  const [mariadb, ensemble] = await Promise.all([startMariadb(), startEnsemble()]);
  const database = await mariadb.createDatabase();
  const startHost = (number: number) =>
    Host.start({
      name: `server ${number}`,
      logFile: join(directory, `server-${number}.log`),
      mysqlPort: mariadb.port,
      mysqlUrlVia: database.urlVia,
      zookeeperPorts: ensemble.servers.map(({ port }) => port),
    });
  const hosts = await Promise.all([startHost(1), startHost(2), startHost(3)]);

  const admin = new Connection(hosts[0].server.address);
  for (const { name, key } of SERIES) {
    if (key) await eventually(() => admin.call(admin.admin, 'createKey', { appkey: name, ifMissing: true, ...key }));
  }
  admin.close();
  const counters = new Counters(database);
  await counters.prepare();
  return {
    mariadb,
    counters,
    ensemble,
    hosts,
    async close() {
      await Promise.all([mariadb.kill(), ensemble.stop(), ...hosts.map((host) => host.close())]);
    },
  };
}

type Backup = 'first' | 'latest';

/** The `sequence` table, as a database administrator sees it. */
export class Counters {
  constructor(private readonly database: TestDatabase) {}

  async prepare(): Promise<void> {
    await this.query(`CREATE TABLE first_backup LIKE sequence; CREATE TABLE latest_backup LIKE sequence;
      CREATE TABLE undone AS SELECT appkey, assigned_index FROM sequence LIMIT 0`);
    await this.backUp('first');
  }

  async backUp(backup: Backup): Promise<void> {
    await this.query(`REPLACE INTO ${backup}_backup SELECT * FROM sequence`);
  }

  /** Puts every counter back, and notes in the same transaction how far it had come. */
  async restore(backup: Backup): Promise<void> {
    await this.query(`BEGIN; INSERT INTO undone SELECT appkey, assigned_index FROM sequence FOR UPDATE;
      UPDATE sequence JOIN ${backup}_backup AS old USING (appkey) SET sequence.assigned_index = old.assigned_index;
      COMMIT`);
  }

  /** The highest value that the key's counter has ever had. */
  async peakOf(key: string): Promise<bigint> {
    const [row] = await this.query(
      `SELECT MAX(assigned_index) AS peak FROM
        (SELECT appkey, assigned_index FROM sequence UNION ALL SELECT * FROM undone) AS history WHERE appkey = ?`,
      [key],
    );
    return BigInt(row?.peak);
  }

  /** MariaDB may be down by another fault. */
  private query(sql: string, values?: unknown[]) {
    return eventually(() => this.database.query(sql, values), { timeoutMs: 60_000, intervalMs: 250 });
  }
}
