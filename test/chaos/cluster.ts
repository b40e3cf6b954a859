import { join } from 'node:path';
import { Connection } from '../../client/index.js';
import { eventually } from '../support/eventually.js';
import { BACKENDS, type BackendName } from './backends.js';
import { Disks } from './disks.js';
import { Host } from './host.js';
import { Operator } from './operator.js';
import { SERIES } from './series.js';

export interface Cluster {
  /** The first store's, then the witness's. */
  disks: Disks[];
  operator: Operator;
  /** The first is never restarted. */
  hosts: [Host, ...Host[]];
  close(): Promise<void>;
}

export async function startCluster(directory: string, stores: BackendName[]): Promise<Cluster> {
  const backends = await Promise.all(stores.map((name, at) => BACKENDS[name](at === 0 ? 'first' : 'witness')));
  const disks = backends.map((backend) => new Disks(backend));
  await Promise.all(disks.map((each) => each.backUp('blank')));
  const operator = await Operator.at(backends.map(({ daemons, urlVia }) => urlVia(daemons.map(({ port }) => port))));
  await operator.run('init');
  const startHost = (number: number) =>
    Host.start({ name: `server ${number}`, logFile: join(directory, `server-${number}.log`), backends });
  const hosts = await Promise.all([startHost(1), startHost(2), startHost(3)]);

  const admin = new Connection(hosts[0].server.address);
  for (const { name, key } of SERIES) {
    if (key) await eventually(() => admin.call(admin.admin, 'createKey', { appkey: name, ifMissing: true, ...key }));
  }
  admin.close();
  await operator.backUpSecrets();
  await Promise.all(disks.map((each) => each.backUp('first')));
  return {
    disks,
    operator,
    hosts,
    async close() {
      const daemons = backends.flatMap((backend) => backend.daemons);
      await Promise.all([
        operator.close(),
        ...daemons.map((daemon) => daemon.kill()),
        ...hosts.map((host) => host.close()),
      ]);
    },
  };
}
