import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { LeafmintError } from '../../core/errors.js';
import { nonEmpty, readFileOf, readSecret } from '../cli/secrets.js';
import type { StoreFlags } from '../cli/store-flags.js';
import type { WorkerRange } from '../ids/snowflake/choose-slot.js';
import { Layout, PRESETS } from '../ids/snowflake/layout.js';
import { parseAddress, type ZooKeeperAddress } from '../stores/zookeeper/address.js';
import { type FixedWorker, fixedWorker } from './fixed-worker.js';

export type CounterSettings =
  { kind: 'embedded' } | { kind: 'mysql'; url: string; tlsCa: string | undefined } | { kind: 'redis'; url: string };

export interface WorkerSettings {
  kind: 'embedded' | 'zookeeper' | 'mysql' | 'fixed';
  range: WorkerRange;
  fixed?: FixedWorker;
}

/** The store flags, read and checked against each other. */
export interface StoreSettings {
  dataDir: string;
  /** Absent when segments are off. */
  counters: CounterSettings | undefined;
  zookeeper: { address: ZooKeeperAddress; auth: string | undefined } | undefined;
  /** Absent when Snowflake is off. */
  workers: WorkerSettings | undefined;
  layout: Layout;
  datacenter: number;
}

export function readStoreSettings(flags: StoreFlags): StoreSettings {
  const zookeeper = readZooKeeper(flags);
  // The embedded store never stands in for a shared one: two hosts would then repeat each other.
  const counters = readSharedCounters(flags) ?? (zookeeper ? undefined : { kind: 'embedded' as const });
  const layout = readLayout(flags);
  return {
    dataDir: resolve(nonEmpty('--data-dir', flags.dataDir) ?? envPaths('leafmint', { suffix: '' }).data),
    counters,
    zookeeper,
    workers: readWorkers(flags, layout, counters?.kind, zookeeper !== undefined),
    layout,
    datacenter: readDatacenter(flags, layout),
  };
}

function readSharedCounters(flags: StoreFlags): CounterSettings | undefined {
  const mysql = readSecret('mysql', flags.mysql, flags.mysqlFile);
  const redis = readSecret('redis', flags.redis, flags.redisFile);
  if (mysql && redis) throw invalid('give --mysql or --redis, not both');
  if (mysql) return { kind: 'mysql', url: mysql, tlsCa: readFileOf('mysql-tls-ca', flags.mysqlTlsCa) };
  if (flags.mysqlTlsCa !== undefined) throw invalid('--mysql-tls-ca needs --mysql');
  return redis ? { kind: 'redis', url: redis } : undefined;
}

function readZooKeeper(flags: StoreFlags): StoreSettings['zookeeper'] {
  const address = nonEmpty('--zookeeper', flags.zookeeper);
  const auth = readSecret('zookeeper-auth', flags.zookeeperAuth, flags.zookeeperAuthFile);
  if (auth && !address) throw invalid('--zookeeper-auth needs --zookeeper');
  if (auth && !/^[^:]+:.+$/.test(auth)) throw invalid('--zookeeper-auth must be user:password');
  return address ? { address: parseAddress(address), auth } : undefined;
}

function readLayout({ layout, epoch, timeUnit, bits, datacenterBits = 0 }: StoreFlags): Layout {
  const preset = PRESETS[layout];
  const spec = {
    ...preset,
    ...bits,
    datacenterBits,
    epochMs: epoch ?? preset.epochMs,
    tickMs: timeUnit ?? preset.tickMs,
  };
  if (spec.epochMs > Date.now()) throw invalid("the layout's epoch is later than this host's clock");
  return new Layout(spec);
}

function readDatacenter({ datacenter }: StoreFlags, layout: Layout): number {
  if (layout.datacenters === 1) {
    if (datacenter !== undefined) throw invalid('--datacenter needs --datacenter-bits, such as 3 for eight regions');
    return 0;
  }
  if (datacenter !== undefined && datacenter < layout.datacenters) return datacenter;
  throw invalid(`with these --datacenter-bits, --datacenter must be given, from 0 to ${layout.datacenters - 1}`);
}

function readWorkers(
  { workerId, workerRange }: StoreFlags,
  layout: Layout,
  counters: CounterSettings['kind'] | undefined,
  hasZooKeeper: boolean,
): WorkerSettings | undefined {
  const range = workerRange ?? { first: 0, last: layout.workers - 1 };
  if (range.last >= layout.workers) throw invalid(`--worker-range must lie within 0-${layout.workers - 1}`);
  if (workerId === 'zookeeper' && !hasZooKeeper) throw invalid('--worker-id zookeeper needs --zookeeper');
  if (workerId === 'mysql' && counters !== 'mysql') throw invalid('--worker-id mysql needs --mysql');
  if (workerId === 'zookeeper' || workerId === 'mysql') return { kind: workerId, range };
  if (workerId === undefined) {
    if (hasZooKeeper) return { kind: 'zookeeper', range };
    return counters === 'embedded' ? { kind: 'embedded', range } : undefined;
  }

  if (hasZooKeeper && !counters) throw invalid('with a fixed --worker-id and no counter store, --zookeeper has no use');
  const fixed = fixedWorker(workerId, layout.workers);
  if (fixed.id < range.first || fixed.id > range.last) {
    throw invalid(`--worker-id ${workerId} gives worker ${fixed.id}, which is outside ${range.first}-${range.last}`);
  }
  return { kind: 'fixed', range: { first: fixed.id, last: fixed.id }, fixed };
}

function invalid(message: string): LeafmintError {
  return new LeafmintError('INVALID_ARGUMENT', message);
}
